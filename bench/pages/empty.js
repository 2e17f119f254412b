// Only clears a WebGPU canvas when the mouse moves: what the browser costs by itself.
const canvas = Object.assign(document.createElement("canvas"), { width: innerWidth, height: innerHeight });
document.querySelector("main").append(canvas);
const [context, device] = [canvas.getContext("webgpu"), await (await navigator.gpu.requestAdapter()).requestDevice()];
context.configure({ device, format: navigator.gpu.getPreferredCanvasFormat() });

let isDue = false;
function clear() {
  isDue = false;
  const [encoder, view] = [device.createCommandEncoder(), context.getCurrentTexture().createView()];
  encoder.beginRenderPass({ colorAttachments: [{ view, loadOp: "clear", storeOp: "store" }] }).end();
  device.queue.submit([encoder.finish()]);
}
canvas.onpointermove = () => (isDue ||= Boolean(requestAnimationFrame(clear)));
clear();
