struct Ellipse {
    @builtin(position) clip: vec4<f32>,
    // In standard deviations from its centre.
    @location(0) offset: vec2<f32>,
    @location(1) @interpolate(flat) color: vec4<f32>,
}

// One instance a splat, which arrives projected: `reach` is how many of its two axes are drawn.
@vertex
fn splat_vertex(
    @builtin(vertex_index) corner: u32,
    @location(0) centre_and_reach: vec3<f32>,
    @location(1) axes: vec4<f32>,
    @location(2) color: vec4<f32>,
) -> Ellipse {
    let offset = (vec2(f32(corner & 1u), f32(corner >> 1u)) * 2.0 - 1.0) * centre_and_reach.z;
    let place = centre_and_reach.xy + offset.x * axes.xy + offset.y * axes.zw;
    return Ellipse(vec4(place, 0.5, 1.0), offset, color);
}

@fragment
fn splat_fragment(in: Ellipse) -> @location(0) vec4<f32> {
    // The light is part of a splat's colour. White is dimmed, to stand out from the background.
    return vec4(in.color.rgb * 0.92, in.color.a * exp(-0.5 * dot(in.offset, in.offset)));
}
