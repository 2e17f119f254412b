// A card is drawn in two parts: a flat inside, and a thin rim that has all its curves. Shading the whole as the rim is
// shaded would be most of a frame's cost in software. Handles and badges are small, and are all rim.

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
    @location(2) @interpolate(flat, either) fill: vec4f,
    // With how far the glow reaches, as its fourth part.
    @location(3) @interpolate(flat, either) border: vec4f,
    // A shadow or a halo.
    @location(4) @interpolate(flat, either) glow: vec4f,
}

struct Flat {
    @builtin(position) clip: vec4f,
    @location(0) @interpolate(flat, either) colour: vec4f,
}

// In the world: how far a shadow and a halo reach, and how much of a card shows under the one on top of it.
const SHADOW = 1.5;
const HALO = 4.0;
const PEEK = 4.0;

// Eighteen vertices: in turn on the outer and the inner edge, round eight corners.
@vertex
fn vertex(in: Instance, @builtin(vertex_index) index: u32) -> Fragment {
    return corner(in, index / 2u % 8u, index % 2u == 1u);
}

// Eight vertices, zigzagging over the same inner corners.
@vertex
fn inside(in: Instance, @builtin(vertex_index) index: u32) -> Flat {
    let out = corner(in, select(index / 2u, 7u - index / 2u, index % 2u == 1u), true);
    // It does not blend, so a card that fades in does so from the canvas.
    return Flat(out.clip, out.fill + vec4f(ink(CANVAS), 1.0) * (1.0 - out.fill.a));
}

fn corner(in: Instance, at: u32, is_inner: bool) -> Fragment {
    let state = emphasis_of(in.slot_and_style.x);
    let style = in.slot_and_style.y;
    let unit = globals.scale.y;
    let is_body = !has(style, OUTLINE);
    let is_chosen = is_body && (has(state, SELECTED) || has(style, FOCUS));
    let has_halo = is_body && has(state, SELECTED);

    var fill = ink(SURFACE);
    var border = ink(BORDER);
    if has(state, LIT) {
        border = mix(border, ink(ACCENT), select(0.5, 1.0, has(state, HOVERED)));
    }
    if has(style, ALARM) {
        fill = mix(fill, ink(style), 0.06);
        border = mix(fill, ink(style), 0.75);
    }
    border = select(border, ink(ACCENT), is_chosen);
    let glow = select(vec4f(0.0, 0.0, 0.0, 0.07), vec4f(ink(ACCENT), 1.0) * 0.2, has_halo);

    // Edges lie on whole pixels, which keeps a one-pixel border sharp.
    let top_left = round(to_screen(in.centre - in.size / 2.0, in.travel));
    let half_size = round(in.size * globals.scale) / 2.0;
    let radius = select(8.0 * unit, half_size.y, has(style, ROUND));
    let line = max(1.0, round(min(unit, globals.pixel_ratio * 1.4) * select(1.0, 1.6, is_chosen)));
    let reach = select(SHADOW, HALO, has_halo) * unit;
    // A faded card stays opaque, or the edges that end under it would show.
    let present = opacity(0u, state);
    let arrived = select(1.0, 1.0 - globals.remaining, has(style, NEW));

    var out: Fragment;
    out.shape = vec4f(half_size, radius, line);
    out.fill = vec4f(mix(ink(CANVAS), fill, present), 1.0) * arrived;
    out.border = vec4f(mix(ink(CANVAS), border, present) * arrived, select(reach, -reach, has_halo));
    out.glow = glow * present * arrived;

    let side = vec2f(select(1.0, -1.0, at >= 4u), select(-1.0, 1.0, (at + 6u) % 8u < 4u));
    let cut = select(vec2f(1.0, 0.0), vec2f(0.0, 1.0), (at + 1u) % 4u >= 2u);
    let inner = select(vec2f(0.0), max(half_size - line - cut * radius, vec2f(0.0)), is_body);
    out.point = side * select(half_size + reach, inner, is_inner);
    if has(style, UNDER) {
        out.point.y = max(out.point.y, half_size.y - round(PEEK * unit));
    }
    out.clip = to_clip(top_left + half_size + out.point);
    return out;
}

@fragment
fn fragment(in: Fragment) -> @location(0) vec4f {
    let distance = rounded_box(in.point, in.shape.xy, in.shape.z);
    let body = mix(vec4f(in.border.rgb, in.fill.a), in.fill, coverage(distance + in.shape.w));
    // A shadow fades, and lies mostly below. A halo, whose reach is negative, is even.
    let shadow = saturate(1.0 - distance / in.border.a) * (0.6 + 0.4 * in.point.y / in.shape.y);
    let glow = select(shadow, coverage(distance + in.border.a + 1.0), in.border.a < 0.0);
    return mix(in.glow * glow, body, coverage(distance));
}

@fragment
fn flat_colour(in: Flat) -> @location(0) vec4f {
    return in.colour;
}
