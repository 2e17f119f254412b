export type Direction = "upstream" | "downstream";

export type Grouping = "platform" | "schema" | "owner" | "tag" | "job";

/** `expand`, `collapse` and `reveal` have an id and a direction; `open` and `close` an id; `depth` a direction and `from`. */
export interface Action {
  verb: "expand" | "collapse" | "reveal" | "open" | "close" | "depth" | "tidy";
  id?: string;
  direction?: Direction;
  /** The hops before the change. */
  from?: number;
}

export type Lens = "status" | "type" | "platform" | "owner" | "tag";

/** It goes by a card, so that it still shows that card when the data has changed. */
export interface Camera {
  card: string;
  /** From the card's centre to the middle of the element, at full size. */
  x: number;
  y: number;
  zoom: number;
  /** How fast widths shrink, far out. */
  rate: number;
}

/** The whole of a view, as plain data. */
export interface SavedView {
  version: 1;
  /** An id or an unambiguous name. With neither this nor `select`, the start screen shows. */
  focus: string | null;
  /** A selector in dbt's syntax. */
  select: string | null;
  up: number;
  down: number;
  /** An incident shows the focus's likely causes and what it harms, in place of so many hops. */
  mode: "incident" | null;
  at: string | null;
  /** Another moment, or `now`, whose differences from this one are listed. */
  compare: string | null;
  context: string | null;
  /** The id of the frozen view that is read in place of the estate. */
  frozen: string | null;
  /** Terms of a selector, such as `kind:job`. */
  hide: string[];
  only: string[];
  /** Null is status where there is any evidence, and otherwise type. */
  lens: Lens | null;
  fold: boolean;
  /** Outermost first. */
  group: Grouping[];
  actions: Action[];
  /** The id of the card whose panel is open. */
  selected: string | null;
  /** The list is shown in place of the picture. */
  list: boolean;
  /** Null while the picture is framed as it opens. */
  camera: Camera | null;
}

/** A field that is absent keeps its value, and one that is null goes back to its default. */
export type ViewPatch = { [Field in keyof SavedView]?: SavedView[Field] | null };

/** In CSS pixels from the element's top left corner. */
export interface Card {
  id: string;
  name: string;
  label: string;
  x: number;
  y: number;
  width: number;
  height: number;
  /** It stands for a hub's folded neighbours. */
  overflow: boolean;
  /** It is a closed group. */
  group: boolean;
  /** It is on a cycle of assets, or holds one that is. */
  cycle: boolean;
  /** The counts on its handles. Null if they are not known, and then a gap says why. */
  unshown: Record<Direction, number> | null;
  /** Why a side has neighbours that no expansion will show. */
  barriers: Record<Direction, "restricted" | "hidden" | null>;
}

export interface Group extends Pick<Card, "id" | "x" | "y" | "width" | "height"> {
  title: string;
  open: boolean;
  /** How many it holds at any depth, and the gravest status among them. */
  assets: number;
  status: "unknown" | "healthy" | "running" | "skipped" | "warning" | "failing";
  /** Those that enter it, and those that leave it. */
  edges: Record<Direction, number>;
}

export interface Inspection {
  /** Null until there is a graphics device. */
  backend: "webgpu" | "webgl2" | null;
  drawCalls: number;
  /** The worker's time to fold, group, lay out and route the last picture. */
  layoutMs: number;
  /** The same with reading the answer, fitting the labels and writing the scene. */
  workerMs: number;
  /** The main thread's time for the last frame. */
  frameMs: number;
  frames: number;
  geometryBuilds: number;
  zoom: number;
  error: string | null;
  /** How many the list and the exports hold: those with a card, and those folded away. Null without a view. */
  assets: number | null;
  gaps: string[];
  /** All that are laid out, in sight or not. */
  cards: Card[];
  /** All but those within a closed one. */
  groups: Group[];
}

/** A bearer token, or a callback that gives one. That is called again with `refresh` when its token is refused. */
export type Token = string | ((request: { refresh: boolean }) => Promise<string | null> | string | null);

export type ExportFormat = "svg" | "png" | "csv" | "json" | "mermaid" | "html";

export interface ExportOptions {
  /** Exports a capped, unavailable or pending answer too, with a label. */
  partial?: boolean;
  /** For HTML: so many more hops each way go in the file, for its readers to expand into. */
  margin?: number;
}

type ViewField =
  | "select"
  | "up"
  | "down"
  | "mode"
  | "at"
  | "compare"
  | "context"
  | "fold"
  | "group"
  | "hide"
  | "only"
  | "lens"
  | "list"
  | "selected";

/** What a page or a framework can set. */
export interface Properties extends Pick<ViewPatch, ViewField> {
  src?: string | null;
  /** The id of a saved view to open. */
  view?: string | null;
  theme?: "light" | "dark" | null;
  compact?: boolean;
  /** The host's page for an asset, with `{id}`, `{name}`, `{namespace}`, `{kind}` or `{platform}` in it. */
  linkTemplate?: string | null;
  /** Sends the companion's cookies from another origin. */
  crossOrigin?: "use-credentials" | null;
  token?: Token | null;
  /** In place of a companion: a plain graph, OpenLineage events, a dbt manifest or an answer; parsed, or as a file. */
  data?: unknown;
}

export interface WatershedLineage extends HTMLElement, Properties {
  /** Called, it takes the keyboard, as on any element. Assigned to, it sets the view's focus. */
  get focus(): (options?: FocusOptions) => void;
  set focus(asset: string | null | ((options?: FocusOptions) => void));
  /** These seven resolve once settled, and reject if the change failed. */
  restore(patch: ViewPatch): Promise<void>;
  /** Opens a saved view by its id. */
  open(id: string): Promise<void>;
  expand(asset: string, direction: Direction): Promise<void>;
  collapse(asset: string, direction: Direction): Promise<void>;
  /** An id, a title that only one group has, or `*` for all. */
  openGroup(group: string): Promise<void>;
  closeGroup(group: string): Promise<void>;
  /** Lays the picture out afresh. */
  tidy(): Promise<void>;
  fit(): Promise<void>;
  save(): SavedView;
  /** The companion's page on this view. Null without a companion. */
  link(): string | null;
  /** Of the whole view, whatever is in sight. Rejects if the answer is incomplete, unless `partial`. */
  export(format: ExportFormat, options?: ExportOptions): Promise<Blob>;
  /** Resolves once the view is fetched, laid out and drawn, and animations are over. */
  settled(): Promise<void>;
  inspect(): Inspection;
}

export const WatershedLineage: { new (): WatershedLineage };

/** Makes the page's address a link to the element's view, with Back and Forward. For a page that is the viewer's own. */
export function followAddress(element: WatershedLineage, opening?: ViewPatch): void;

/** A view as a query string, and back. */
export function toLink(view: SavedView): string;
export function fromLink(search: string): ViewPatch;

type Module = "panels" | "viewer-webgpu" | "viewer-webgl";

export type BundleFile = "watershed.js" | `${Module | "worker" | "local"}${".js" | "_bg.wasm"}`;

export type Provided = { [File in BundleFile]?: BodyInit | (() => Promise<BodyInit>) } & {
  /** For a bundler, which imports these scripts itself. */
  modules?: Record<Module, () => Promise<unknown>>;
};

/** Hands in files of the bundle, which are then not fetched. Call it before an element is connected. */
export function provide(files: Provided): void;

/** All bubble. */
export interface WatershedEvents {
  "watershed-change": CustomEvent<SavedView>;
  "watershed-select": CustomEvent<{ id: string | null }>;
  "watershed-focus": CustomEvent<{ id: string | null }>;
  /** A link to the host's page for an asset is being followed. Cancel it to route it yourself. */
  "watershed-navigate": CustomEvent<{ id: string; url: string }>;
  "watershed-error": CustomEvent<{ message: string }>;
}

declare global {
  interface HTMLElementTagNameMap {
    "watershed-lineage": WatershedLineage;
  }
  interface HTMLElementEventMap extends WatershedEvents {}
}
