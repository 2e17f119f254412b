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

/** The whole of a view, as plain data. */
export interface SavedView {
  version: 1;
  /** An id or an unambiguous name. With neither this nor `select`, the start screen shows. */
  focus: string | null;
  /** A selector in dbt's syntax. */
  select: string | null;
  up: number;
  down: number;
  at: string | null;
  context: string | null;
  fold: boolean;
  /** Outermost first. */
  group: Grouping[];
  actions: Action[];
  /** The id of the card whose panel is open. */
  selected: string | null;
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
  gaps: string[];
  /** All that are laid out, in sight or not. */
  cards: Card[];
  /** All but those within a closed one. */
  groups: Group[];
}

export interface WatershedLineage extends HTMLElement {
  /** These six resolve once settled, and reject if the change failed. */
  restore(patch: ViewPatch): Promise<void>;
  expand(asset: string, direction: Direction): Promise<void>;
  collapse(asset: string, direction: Direction): Promise<void>;
  /** An id, a title that only one group has, or `*` for all. */
  openGroup(group: string): Promise<void>;
  closeGroup(group: string): Promise<void>;
  /** Lays the picture out afresh. */
  tidy(): Promise<void>;
  fit(): Promise<void>;
  save(): SavedView;
  /** Resolves once the view is fetched, laid out and drawn, and animations are over. */
  settled(): Promise<void>;
  inspect(): Inspection;
}

export const WatershedLineage: { new (): WatershedLineage };

export type BundleFile = `${"worker" | "panels" | "viewer-webgpu" | "viewer-webgl"}${".js" | "_bg.wasm"}`;

/** Hands in files of the bundle, which are then not fetched. Call it before an element is connected. */
export function provide(files: Partial<Record<BundleFile, BodyInit>>): void;

declare global {
  interface HTMLElementTagNameMap {
    "watershed-lineage": WatershedLineage;
  }
  interface HTMLElementEventMap {
    "watershed-change": CustomEvent<SavedView>;
  }
}
