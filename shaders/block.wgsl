// Mirrors `Vertex` in `block.rs`.
struct Vertex {
    @location(0) centre: vec2f,
    @location(1) travel: vec2f,
    // From the centre to this corner, in the world.
    @location(2) corner: vec2f,
    // How far in from there the vertex is, in CSS pixels.
    @location(3) inset: f32,
    @location(4) slot_and_style: vec2u,
}

struct Fragment {
    @builtin(position) clip: vec4f,
    @location(0) point: vec2f,
    // Half the size, the corners' radius and the border's width.
    @location(1) @interpolate(flat, either) shape: vec4f,
    @location(2) @interpolate(flat, either) fill: vec4f,
    @location(3) @interpolate(flat, either) border: vec4f,
}

@vertex
fn vertex(in: Vertex) -> Fragment {
    let state = emphasis_of(in.slot_and_style.x);
    let style = in.slot_and_style.y;
    let marked = has(state, HOVERED | SELECTED) || has(style, FOCUS);
    // However far out, a block stays visible, and one that needs attention more so.
    let least = select(0.8, 2.0, marked || has(style, ALARM)) * globals.pixel_ratio;
    var out: Fragment;
    var half_size = max(abs(in.corner) * globals.scale, vec2f(least));
    var centre = to_screen(in.centre, in.travel);
    if has(style, OUTLINE) {
        // Edges lie on whole pixels, which keeps a one-pixel line sharp.
        let top_left = round(centre - half_size);
        half_size = (round(centre + half_size) - top_left) / 2.0;
        centre = top_left + half_size;
    }
    out.shape = vec4f(half_size, min(half_size.y * 0.4, 5.0 * globals.pixel_ratio), globals.pixel_ratio);
    out.point = sign(in.corner) * max(half_size + 0.5 - in.inset * globals.pixel_ratio, vec2f(0.0));
    out.clip = to_clip(centre + out.point);

    let alpha = opacity(style, state);
    let tone = select(ink(style), ink(ACCENT), marked);
    out.border = vec4f(tone, 1.0) * alpha;
    out.fill = vec4f(select(tone, mix(ink(SURFACE), tone, 0.16), has(style, TINTED)), 1.0) * alpha;
    if has(style, OUTLINE) {
        // A frame's header is a wash, and a title's plate hides what is under it.
        let wash = vec4f(ink(MUTED), 1.0) * select(0.0, 0.09, has(style, TINTED));
        out.fill = select(wash, vec4f(ink(SURFACE), 1.0), has(style, TILED)) * alpha;
        out.border = select(out.border * select(0.7, 1.0, has(style, TILED)), out.fill, has(style, TINTED));
    }
    return out;
}

@fragment
fn fragment(in: Fragment) -> @location(0) vec4f {
    let distance = rounded_box(in.point, in.shape.xy, in.shape.z);
    return mix(in.border, in.fill, coverage(distance + in.shape.w)) * coverage(distance);
}
