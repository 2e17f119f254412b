// Mirrors `Vertex` in `glyph.rs`.
struct Vertex {
    @location(0) anchor: vec2f,
    @location(1) travel: vec2f,
    // From the anchor to this corner, in device pixels.
    @location(2) offset: vec2f,
    @location(3) uv: vec2f,
    @location(4) slot_and_style: vec2u,
}

struct Fragment {
    @builtin(position) clip: vec4f,
    @location(0) uv: vec2f,
    @location(1) @interpolate(flat, either) colour: vec4f,
}

@vertex
fn vertex(in: Vertex) -> Fragment {
    let state = emphasis_of(in.slot_and_style.x);
    let style = in.slot_and_style.y;
    // On a whole pixel, so that at rest each texel of the atlas lands on exactly one.
    var screen = round(to_screen(in.anchor, in.travel)) + in.offset * globals.text_scale;
    if has(style, MINIMAP | WINDOW) {
        screen = select(globals.minimap, mix(globals.window.xy, globals.window.zw, in.anchor), has(style, WINDOW)) + in.offset;
    }
    var out: Fragment;
    out.clip = to_clip(screen);
    out.uv = in.uv;
    out.colour = vec4f(select(ink(style), vec3f(1.0), has(style, OWN_COLOUR)), 1.0) * opacity(style, state);
    out.colour *= select(1.0, select(0.14, 0.1, (style & 15u) == MUTED), has(style, TILED));
    return out;
}

@fragment
fn fragment(in: Fragment) -> @location(0) vec4f {
    return textureSample(atlas, atlas_sampler, in.uv) * in.colour;
}
