// Mirrors `Vertex` in `edge.rs`.
struct Vertex {
    @location(0) position: vec2f,
    @location(1) travel: vec2f,
    // A unit vector on the screen, across the line.
    @location(2) normal: vec2f,
    // Which side (-1 or 1), half the width and the distance along in CSS pixels, and the opacity.
    @location(3) stroke: vec4f,
    @location(4) slot_and_style: vec2u,
}

struct Fragment {
    @builtin(position) clip: vec4f,
    @location(0) @interpolate(flat, either) colour: vec3f,
    // Across and half the width in device pixels, the phase of the dashes, and the opacity.
    @location(1) stroke: vec4f,
}

@vertex
fn vertex(in: Vertex) -> Fragment {
    let state = emphasis_of(in.slot_and_style.x);
    let style = in.slot_and_style.y;
    let lit = has(state, LIT);
    let half_width = (in.stroke.y + select(0.0, 0.3, lit)) * globals.pixel_ratio;
    let across = in.stroke.x * (half_width + 0.5);
    var out: Fragment;
    out.clip = to_clip(to_screen(in.position, in.travel) + in.normal * across);
    out.colour = ink(select(style, ACCENT, lit && !has(style, TINTED)));
    let alpha = opacity(style, state) * select(in.stroke.w, sqrt(in.stroke.w), lit);
    out.stroke = vec4f(across, half_width, select(0.0, in.stroke.z / 8.0, has(style, DASHED)), alpha);
    return out;
}

@fragment
fn fragment(in: Fragment) -> @location(0) vec4f {
    let alpha = in.stroke.w * coverage(abs(in.stroke.x) - in.stroke.y) * step(fract(in.stroke.z), 0.6);
    return vec4f(in.colour, 1.0) * alpha;
}
