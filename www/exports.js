// Exports, which a worker of their own writes. Only turning an SVG into a PNG needs the page.
import { BUNDLE_FILES, load } from "./loader.js";
import { startLocal } from "./workers.js";

/** @import { ExportFormat, SavedView } from "./watershed" */

const MEDIA_TYPES = {
  svg: "image/svg+xml",
  poster: "image/svg+xml",
  csv: "text/csv",
  json: "application/json",
  mermaid: "text/plain",
  html: "text/html",
};
/** What every desktop browser can hold in a canvas. */
const MAX_SIDE = 16_000;
const MAX_PIXELS = 50e6;

/** @type {(format: ExportFormat | "poster", view: SavedView, answer: ArrayBuffer, partial: boolean) => Promise<Blob>} */
export async function exportView(format, view, answer, partial) {
  if (format === "png") return toPng(await exportView("poster", view, answer, partial));
  /** @type {(name: (typeof BUNDLE_FILES)[number]) => Promise<[string, ArrayBuffer]>} */
  const gzip = async (name) => {
    const stream = (await (await load(name)).blob()).stream().pipeThrough(new CompressionStream("gzip"));
    return [name, await new Response(stream).arrayBuffer()];
  };
  const life = new AbortController();
  try {
    const [ask, ...files] = await Promise.all([
      startLocal(life.signal),
      ...(format === "html" ? BUNDLE_FILES : []).map(gzip),
    ]);
    const { body } = await ask({ format, view: JSON.stringify(view), answer, partial, files });
    return new Blob([body], { type: MEDIA_TYPES[format] });
  } finally {
    life.abort();
  }
}

/** @type {(file: Blob, format: ExportFormat, { focus, select }: SavedView) => void} */
export function download(file, format, { focus, select }) {
  const subject = (focus?.split("/").at(-1) ?? select?.replace(/".*/, "") ?? "")
    .replace(/[^\p{L}\p{N}._]+/gu, "-")
    .slice(0, 80);
  const name = `lineage-${subject}`.replace(/-+/g, "-").replace(/-$/, "");
  const href = URL.createObjectURL(file);
  Object.assign(document.createElement("a"), {
    href,
    download: `${name}.${format === "mermaid" ? "mmd" : format}`,
  }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** Never cropped. One that is scaled down repeats its caption legibly, and says so. @type {(svg: Blob) => Promise<Blob>} */
async function toPng(svg) {
  const image = Object.assign(new Image(), { src: URL.createObjectURL(svg) });
  await image.decode().finally(() => URL.revokeObjectURL(image.src));
  const { naturalWidth: width, naturalHeight: height } = image;
  const scale = Math.min(2, MAX_SIDE / Math.max(width, height), Math.sqrt(MAX_PIXELS / width / height));
  const [, title, caption] = (await svg.slice(0, 1e5).text()).match(/<title>(.*)<\/title><desc>(.*)<\/desc>/) ?? [];
  const scaled = `Scaled down to ${Number((scale * 100).toPrecision(2))}% to fit. The SVG export has it at full size`;
  const lines = scale < 1 ? [title, ...caption.split("&#10;"), scaled] : [];
  const band = lines.length * 26 + (lines.length && 20);
  const canvas = new OffscreenCanvas(
    Math.max(Math.ceil(width * scale), band && 1_000),
    Math.ceil(height * scale) + band,
  );
  const context = /** @type {OffscreenCanvasRenderingContext2D} */ (canvas.getContext("2d"));
  Object.assign(context, { fillStyle: "#f6f7f9" }).fillRect(0, 0, canvas.width, canvas.height);
  context.drawImage(image, 0, band, width * scale, height * scale);
  Object.assign(context, { fillStyle: "#1b2230", font: "17px Inter, system-ui, sans-serif" });
  for (const [at, line] of lines.entries())
    context.fillText(
      line.replace(/&#(\d+);/g, (_, code) => String.fromCharCode(code)),
      24,
      34 + at * 26,
      canvas.width - 48,
    );
  return canvas.convertToBlob();
}
