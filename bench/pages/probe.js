// What the benchmark drives a peer by. It counts the animation frames in which the camera moved.

export const main = document.querySelector("main");
export const data = await (await fetch("data.json")).json();

const frame = () => new Promise(requestAnimationFrame);

export async function until(isSo) {
  while (!isSo()) await frame();
}

/** Reading a pixel waits for all that WebGL has queued. */
function drain() {
  for (const gl of contexts) gl.readPixels(0, 0, 1, 1, gl.RGBA, gl.UNSIGNED_BYTE, new Uint8Array(4));
}

export async function painted() {
  await frame();
  await frame();
  drain();
}

const contexts = new Set();
const { getContext } = HTMLCanvasElement.prototype;
HTMLCanvasElement.prototype.getContext = function (kind, options) {
  const context = getContext.call(this, kind, options);
  if (context && kind.startsWith("webgl")) contexts.add(context);
  return context;
};

/** `show` takes a point and a zoom, and `panX` says where the picture is. */
export async function offer({ show, panX }) {
  let run;
  const start = async (zoom) => {
    show(data.views[zoom]);
    await painted();
    const own = (run = { frames: 0, started: performance.now() });
    let x = panX();
    until(() => {
      own.frames += Number(Math.abs(x - (x = panX())) > 0.01);
      return run !== own;
    });
  };
  const stop = async () => {
    await frame();
    const { frames, started } = run;
    run = undefined;
    drain();
    return (frames * 1000) / (performance.now() - started);
  };
  window.probe = { isReady: true, start, stop };
}
