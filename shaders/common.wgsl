// Put before each of the other shaders. WebGL2 must run it too: no storage buffers, and no compute.

// Reading these in a fragment shader doubles its cost in software, so only vertex shaders do.
// Mirrors `Globals` in `globals.rs`. Lengths on the screen are in device pixels.
struct Globals {
    scale: vec2f,
    // Where the origin of the buffers' coordinates falls. They are relative to a point nearby, as an f32 a million
    // units out is too coarse.
    offset: vec2f,
    viewport: vec2f,
    pixel_ratio: f32,
    // The share of a move that is still to come.
    remaining: f32,
    // Of the present scale to the one that text was set at.
    text_scale: f32,
    // How far what is not lit fades into the canvas.
    dimming: f32,
    // The minimap's top left corner, and both corners of its window.
    minimap: vec2f,
    window: vec4f,
    inks: array<vec4f, 16>,
}

@group(0) @binding(0) var<uniform> globals: Globals;
// One byte of flags for each slot.
@group(0) @binding(1) var emphasis: texture_2d<u32>;
@group(0) @binding(2) var atlas: texture_2d<f32>;
@group(0) @binding(3) var atlas_sampler: sampler;

// Mirror `Ink`.
const CANVAS = 0u;
const SURFACE = 1u;
const BORDER = 2u;
const MUTED = 4u;
const ACCENT = 6u;

// Mirror `Emphasis`.
const LIT = 1u;
const HOVERED = 2u;
const SELECTED = 4u;

// Mirror `Style`: an ink in the low four bits, then flags.
const NEW = 16u;
const UNDER = 32u;
const TINTED = 64u;
const FOCUS = 128u;
const DASHED = 256u;
const OWN_COLOUR = 512u;
const ROUND = 1024u;
const TILED = 2048u;
const ALARM = 4096u;
const OUTLINE = 8192u;
const MINIMAP = 16384u;
const WINDOW = 32768u;

fn has(bits: u32, flags: u32) -> bool {
    return (bits & flags) != 0u;
}

fn ink(style: u32) -> vec3f {
    return globals.inks[style & 15u].rgb;
}

fn emphasis_of(slot: u32) -> u32 {
    return textureLoad(emphasis, vec2u(slot % 2048u, slot / 2048u), 0).r;
}

fn to_screen(position: vec2f, travel: vec2f) -> vec2f {
    return (position + travel * globals.remaining) * globals.scale + globals.offset;
}

fn to_clip(screen: vec2f) -> vec4f {
    return vec4f((screen / globals.viewport * 2.0 - 1.0) * vec2f(1.0, -1.0), 0.0, 1.0);
}

fn opacity(style: u32, state: u32) -> f32 {
    let arrived = select(1.0, 1.0 - globals.remaining, has(style, NEW));
    return arrived * select(1.0 - globals.dimming, 1.0, state != 0u);
}

// Negative inside.
fn rounded_box(point: vec2f, half_size: vec2f, radius: f32) -> f32 {
    let corner = abs(point) - half_size + radius;
    return length(max(corner, vec2f(0.0))) + min(max(corner.x, corner.y), 0.0) - radius;
}

fn coverage(distance: f32) -> f32 {
    return saturate(0.5 - distance);
}
