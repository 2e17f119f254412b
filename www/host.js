// What the element learns of the page around it. It listens to none of that page's keys, scrolling or history.

/** @import { Viewer } from "./loader.js" */

/**
 * Follows the element's size, the pixel ratio, the colour scheme and the theme's properties.
 * @type {(frame: HTMLElement, viewer: Viewer, ended: AbortSignal) => void}
 */
export function followSurroundings(frame, viewer, ended) {
  let wasHidden = true;
  const resize = () => {
    viewer.resize(frame.clientWidth, frame.clientHeight);
    // What is not displayed has no transitions.
    if (wasHidden) viewer.readTheme();
    wasHidden = frame.clientWidth === 0;
  };
  const followRatio = () => {
    const ratio = matchMedia(`(resolution: ${devicePixelRatio}dppx)`);
    ratio.addEventListener("change", followRatio, { signal: ended, once: true });
    resize();
  };
  followRatio();
  // The stylesheet gives the frame's ::after a shadow of each colour, and a transition.
  const recolour = (/** @type {Event} */ event) => event.target === event.currentTarget && viewer.readTheme();
  frame.addEventListener("transitionend", recolour, { signal: ended });
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", recolour, { signal: ended });
  const observer = new ResizeObserver(resize);
  observer.observe(frame);
  ended.addEventListener("abort", () => observer.disconnect());
}

/** Whether the wheel over an element would scroll anything. A frame cannot tell. @type {(element: Element) => boolean} */
export function isInScroller(element) {
  const parent = element.assignedSlot ?? element.parentElement ?? /** @type {ShadowRoot} */ (element.parentNode)?.host;
  if (!parent) return self !== top;
  const { overflowY } = getComputedStyle(parent);
  const mayScroll = parent === document.scrollingElement ? overflowY !== "hidden" : /auto|scroll/.test(overflowY);
  return (mayScroll && parent.scrollHeight > parent.clientHeight + 1) || isInScroller(parent);
}

/**
 * Fills in a link template. A name cannot change the link's shape, or make it anything but a web address.
 * @type {(template: string | null, asset: Record<string, string>) => string | undefined}
 */
export function hostLink(template, asset) {
  const filled = template?.replace(/\{(id|name|namespace|kind|platform)\}/g, (_, key) =>
    encodeURIComponent(asset[key]),
  );
  const url = filled ? URL.parse(filled, document.baseURI) : null;
  return url && (/^https?:$/.test(url.protocol) || url.protocol === location.protocol) ? url.href : undefined;
}
