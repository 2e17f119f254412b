// Real Chromium, drawing in software, with or without WebGPU.
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { chromium } from "playwright-core";

const QUIET = [
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
  "--no-first-run",
  "--disable-quic",
];

// WebGPU on SwiftShader needs all four flags. Without the first, the adapter is null, as on a desktop that lacks one.
const FLAGS = {
  webgpu: ["--enable-unsafe-webgpu", "--enable-features=Vulkan", "--use-vulkan=swiftshader", "--use-angle=swiftshader"],
  webgl2: ["--use-angle=swiftshader", "--enable-unsafe-swiftshader"],
  softwareCompositing: [
    "--use-angle=swiftshader",
    "--enable-unsafe-swiftshader",
    "--disable-gpu-compositing",
    "--disable-gpu-rasterization",
    "--disable-accelerated-2d-canvas",
  ],
  none: ["--disable-3d-apis"],
};

export const BACKENDS = ["webgpu", "webgl2"];

function executable() {
  const names = ["chromium", "chromium-browser", "google-chrome"];
  const onPath = process.env.PATH.split(delimiter).flatMap((folder) => names.map((name) => join(folder, name)));
  const found = process.env.CHROMIUM ?? onPath.find(existsSync);
  if (!found) throw new Error("Chromium is not on the PATH; install it, or set CHROMIUM");
  return found;
}

/** `backend` is a key of FLAGS, or "hardware" for the machine's own GPU. */
export function launch(backend) {
  const flags = FLAGS[backend] ?? [
    "--enable-unsafe-webgpu",
    "--enable-features=Vulkan",
    "--enable-gpu",
    "--ignore-gpu-blocklist",
  ];
  return chromium.launch({ executablePath: executable(), args: [...QUIET, ...flags] });
}
