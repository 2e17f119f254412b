// Mirrors `Instance` in `card.rs`.
struct Instance {
    @location(0) centre: vec2f,
    @location(1) travel: vec2f,
    @location(2) size: vec2f,
    @location(3) slot_and_style: vec2u,
}

struct Fragment {
    @builtin(position) clip: vec4f,
    @location(0) point: vec2f,
    // Half the size, the corners' radius and the border's width.
    @location(1) @interpolate(flat, either) shape: vec4f,
    // Each colour comes with one more number: the opacity, the halo's strength and the fading.
    @location(2) @interpolate(flat, either) fill: vec4f,
    @location(3) @interpolate(flat, either) border: vec4f,
    @location(4) @interpolate(flat, either) tile: vec4f,
}

// For the shadow and the halo, in the world.
const MARGIN = 4.0;
// The square behind the mark: from the card's left edge to its centre, and half its size. Mirrors `card.rs`.
const TILE_CENTRE = 22.0;
const TILE_HALF = 14.0;

@vertex
fn vertex(in: Instance, @builtin(vertex_index) index: u32) -> Fragment {
    let state = emphasis_of(in.slot_and_style.x);
    let style = in.slot_and_style.y;
    // Edges lie on whole pixels, which keeps a one-pixel border sharp.
    let top_left = round(to_screen(in.centre - in.size / 2.0, in.travel));
    let half_size = round(in.size * globals.scale) / 2.0;
    let corner = vec2f(f32(index & 1u), f32(index >> 1u)) * 2.0 - 1.0;
    var out: Fragment;
    out.point = corner * (half_size + MARGIN * globals.scale);
    out.clip = select(to_clip(top_left + half_size + out.point), NOWHERE, is_hidden(style, state));

    let tone = ink(style);
    let chosen = has(state, SELECTED) || has(style, FOCUS);
    var fill = ink(SURFACE);
    var border = ink(BORDER);
    if has(state, LIT) {
        border = mix(border, ink(ACCENT), select(0.5, 1.0, has(state, HOVERED)));
    }
    if has(style, ALARM) {
        fill = mix(fill, tone, 0.06);
        border = mix(fill, tone, 0.75);
    }
    let is_body = !has(style, OUTLINE);
    if chosen && is_body {
        border = ink(ACCENT);
    }
    let line = max(1.0, round(min(globals.scale.y, globals.pixel_ratio * 1.4) * select(1.0, 1.6, chosen && is_body)));
    out.shape = vec4f(half_size, select(8.0 * globals.scale.y, half_size.y, has(style, ROUND)), line);
    let tile = select(mix(fill, ink(MUTED), 0.1), mix(fill, tone, 0.14), has(style, TINTED));
    // A faded card stays opaque, or the edges that end under it would show.
    let arrived = select(1.0, 1.0 - globals.remaining, has(style, NEW));
    out.fill = vec4f(fill, arrived);
    out.border = vec4f(border, select(0.0, 0.2, has(state, SELECTED) && is_body));
    out.tile = vec4f(select(fill, tile, has(style, TILED)), 1.0 - opacity(0u, state));
    return out;
}

@fragment
fn fragment(in: Fragment) -> @location(0) vec4f {
    let unit = globals.scale.y;
    let distance = rounded_box(in.point, in.shape.xy, in.shape.z);
    let tile = rounded_box(in.point + vec2f(in.shape.x - TILE_CENTRE * unit, 0.0), vec2f(TILE_HALF * unit), 6.0 * unit);
    let inside = mix(in.border.rgb, mix(in.fill.rgb, in.tile.rgb, coverage(tile)), coverage(distance + in.shape.w));
    let body = vec4f(mix(inside, ink(CANVAS), in.tile.a), 1.0);

    let shade = saturate(1.0 - rounded_box(in.point - vec2f(0.0, unit), in.shape.xy, in.shape.z) / (3.0 * unit));
    let shadow = vec4f(0.0, 0.0, 0.0, 0.06 * shade * shade * (1.0 - in.tile.a));
    let halo = vec4f(ink(ACCENT), 1.0) * in.border.a * coverage(distance - 3.0 * unit);
    return mix(shadow + halo, body, coverage(distance)) * in.fill.a;
}
