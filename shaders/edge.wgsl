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
    @location(0) colour: vec4f,
    // Across and half the width in device pixels, and the phase of the dashes.
    @location(1) stroke: vec3f,
}

// With anything lit the buffer is drawn twice, and the second instance puts the lit edges on top.
@vertex
fn vertex(in: Vertex, @builtin(instance_index) layer: u32) -> Fragment {
    let state = emphasis_of(in.slot_and_style.x);
    let style = in.slot_and_style.y;
    let lit = has(state, LIT);
    let half_width = (in.stroke.y + select(0.0, 0.3, lit)) * globals.pixel_ratio;
    let across = in.stroke.x * (half_width + 0.75);
    var out: Fragment;
    out.clip = select(NOWHERE, to_clip(to_screen(in.position, in.travel) + in.normal * across), lit == (layer == 1u));
    let colour = ink(select(style, ACCENT, lit && !has(style, TINTED)));
    out.colour = vec4f(colour, opacity(style, state) * select(in.stroke.w, sqrt(in.stroke.w), lit));
    out.stroke = vec3f(across, half_width, select(0.0, in.stroke.z / 8.0, has(style, DASHED)));
    return out;
}

@fragment
fn fragment(in: Fragment) -> @location(0) vec4f {
    let alpha = in.colour.a * coverage(abs(in.stroke.x) - in.stroke.y) * step(fract(in.stroke.z), 0.6);
    return vec4f(in.colour.rgb, 1.0) * alpha;
}
