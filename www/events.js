// The element's events. Each is sent when what it would say differs from what it last said.

/** @import { Viewer } from "./loader.js" */

/** False if a listener cancelled it. @type {(element: HTMLElement, kind: string, detail: unknown) => boolean} */
export const emit = (element, kind, detail) =>
  element.dispatchEvent(
    new CustomEvent(`watershed-${kind}`, { detail, bubbles: true, cancelable: kind === "navigate" }),
  );

/** The detail of each kind of event, in JSON. @type {(viewer: Viewer) => Record<string, string>} */
export function newsOf(viewer) {
  const message = viewer.error();
  const [select, focus] = [viewer.selectedId(), viewer.focusId()].map((id) => ({ id: id ?? null }));
  const details = { change: viewer.save(), select, focus, error: message ? { message } : null };
  return Object.fromEntries(Object.entries(details).map(([kind, detail]) => [kind, JSON.stringify(detail)]));
}

/** @type {(element: HTMLElement, before: Record<string, string>, news: Record<string, string>) => void} */
export function announce(element, before, news) {
  for (const [kind, detail] of Object.entries(news))
    if (detail !== before[kind] && detail !== "null") emit(element, kind, JSON.parse(detail));
}

/**
 * The viewer reports no move of the camera, so this calls back once input has rested.
 * @type {(frame: HTMLElement, rested: () => void) => void}
 */
export function afterInput(frame, rested) {
  let timer = 0;
  for (const [type, restMs] of Object.entries({ pointerup: 0, click: 0, wheel: 200, keyup: 200 })) {
    const wait = () => {
      clearTimeout(timer);
      timer = setTimeout(rested, restMs);
    };
    frame.addEventListener(type, wait, { passive: true });
  }
}
