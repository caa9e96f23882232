//! Gaussian splats, blended from the back to the front.

use std::cmp::Reverse;

use glam::{Mat3, Quat, Vec2, Vec3};
use shapeclip_mesh::{Geometry, Mesh};

use crate::{
    Error, Renderer,
    camera::{EYE_DISTANCE, Framing},
    pipelines::COLOR_FORMAT,
    targets::Targets,
};

/// If there are more splats, only those that cover the most are drawn. A picture has far fewer samples.
const MOST_SPLATS: usize = 1 << 20;
/// A batch covers about this many samples, and so draws in a moment.
const BATCH_SAMPLES: f32 = 2e7;
const BATCH_SPLATS: usize = 1 << 17;
/// Splats are trained with a blur of about this variance, in samples, and show gaps without it.
const BLUR: f32 = 0.3;
/// Where a splat is fainter than this, its drawing ends.
const FAINTEST: f32 = 1.0 / 128.0;

/// A splat in the picture, whose sides run from -1 to 1.
#[repr(C)]
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
struct Ellipse {
    centre: [f32; 2],
    /// In standard deviations.
    reach: f32,
    /// Each is one standard deviation long.
    axes: [[f32; 2]; 2],
    color: [u8; 4],
}

pub(crate) struct SplatList<'mesh> {
    mesh: &'mesh Mesh,
    colors: &'mesh [[u8; 4]],
    chosen: Vec<u32>,
}

impl<'mesh> SplatList<'mesh> {
    pub fn of(mesh: &'mesh Mesh) -> Option<Self> {
        let Geometry::Splats(splats) = mesh.geometry() else {
            return None;
        };
        let colors = mesh.colors().filter(|_| splats.cover_surface)?;
        let mut chosen = Vec::from_iter(0..colors.len() as u32);
        if chosen.len() > MOST_SPLATS {
            // Floats above zero sort as their bits do.
            chosen.select_nth_unstable_by_key(MOST_SPLATS, |&index| {
                let [x, y, z] = splats.shapes[index as usize].scale;
                let cover = (x * y + y * z + z * x) * f32::from(colors[index as usize][3]);
                Reverse(cover.to_bits())
            });
            chosen.truncate(MOST_SPLATS);
            chosen.shrink_to_fit();
        }
        Some(Self {
            mesh,
            colors,
            chosen,
        })
    }

    pub fn draw(
        &self,
        renderer: &Renderer,
        targets: &Targets,
        view_from_mesh: Mat3,
        framing: &Framing,
        should_stop: &dyn Fn() -> bool,
    ) -> Result<(), Error> {
        let samples_per_unit = targets.side as f32 / 2.0;
        let project =
            |&index: &u32| self.project(index as usize, view_from_mesh, framing, samples_per_unit);
        let mut ellipses = Vec::from_iter(self.chosen.iter().map(project));
        ellipses.sort_by(|a, b| b.0.total_cmp(&a.0));

        let (mut batch, mut samples, mut is_first) = (Vec::new(), 0.0, true);
        for (number, (_, ellipse)) in (1..).zip(&ellipses) {
            let side = |axis| (Vec2::from(axis).length() * ellipse.reach).min(1.5);
            samples +=
                side(ellipse.axes[0]) * side(ellipse.axes[1]) * (targets.side as f32).powi(2);
            batch.push(*ellipse);
            if samples > BATCH_SAMPLES || batch.len() == BATCH_SPLATS || number == ellipses.len() {
                if should_stop() {
                    return Err(Error::Stopped);
                }
                draw_batch(renderer, targets, &batch, is_first)?;
                batch.clear();
                (samples, is_first) = (0.0, false);
            }
        }
        Ok(())
    }

    /// Its depth, and the ellipse that it is seen as.
    fn project(
        &self,
        index: usize,
        view_from_mesh: Mat3,
        framing: &Framing,
        samples_per_unit: f32,
    ) -> (f32, Ellipse) {
        let (splat, color) = (self.mesh.splats()[index], self.colors[index]);
        let in_view = view_from_mesh * Vec3::from(self.mesh.positions()[index]);
        let depth = EYE_DISTANCE - in_view.z;
        let own_axes = view_from_mesh * Mat3::from_quat(Quat::from_array(splat.rotation));
        let (mut xx, mut xy) = (BLUR / samples_per_unit.powi(2), 0.0);
        let mut yy = xx;
        for (axis, side) in splat.scale.into_iter().enumerate() {
            // The projection is linearised at the centre, as in EWA splatting.
            let along = own_axes.col(axis) * side;
            let seen = (along.truncate() + in_view.truncate() * along.z / depth) / depth;
            let Vec2 { x, y } = seen * 2.0 / framing.side;
            (xx, xy, yy) = (xx + x * x, xy + x * y, yy + y * y);
        }
        let (mean, apart) = ((xx + yy) / 2.0, ((xx - yy) / 2.0).hypot(xy));
        let long = Vec2::from_angle((2.0 * xy).atan2(xx - yy) / 2.0);
        let short = long.perp() * (mean - apart).max(0.0).sqrt();
        let strength = f32::from(color[3]) / 255.0 / FAINTEST;
        let centre = framing.clip_from_view.project_point3(in_view).truncate();
        let ellipse = Ellipse {
            centre: centre.into(),
            reach: (2.0 * strength.ln()).max(0.0).sqrt(),
            axes: [(long * (mean + apart).sqrt()).into(), short.into()],
            color,
        };
        (depth, ellipse)
    }
}

fn draw_batch(
    renderer: &Renderer,
    targets: &Targets,
    ellipses: &[Ellipse],
    clear: bool,
) -> Result<(), Error> {
    let buffer = renderer.buffer(wgpu::BufferUsages::VERTEX, bytemuck::cast_slice(ellipses));
    let mut encoder = renderer.encoder();
    let mut commands = targets.begin_colors(&mut encoder, clear);
    let pipeline = &renderer.pipelines.splats;
    commands.set_pipeline(pipeline.get_or_init(|| compile(&renderer.device)));
    commands.set_vertex_buffer(0, buffer.slice(..));
    commands.draw(0..4, 0..ellipses.len() as u32);
    drop(commands);
    renderer.run(encoder)
}

fn compile(device: &wgpu::Device) -> wgpu::RenderPipeline {
    let shader = device.create_shader_module(wgpu::include_wgsl!("splats.wgsl"));
    device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: Some("splats"),
        layout: None,
        vertex: wgpu::VertexState {
            module: &shader,
            entry_point: Some("splat_vertex"),
            compilation_options: Default::default(),
            buffers: &[Some(wgpu::VertexBufferLayout {
                array_stride: size_of::<Ellipse>() as u64,
                step_mode: wgpu::VertexStepMode::Instance,
                attributes: &wgpu::vertex_attr_array![0 => Float32x3, 1 => Float32x4, 2 => Unorm8x4],
            })],
        },
        fragment: Some(wgpu::FragmentState {
            module: &shader,
            entry_point: Some("splat_fragment"),
            compilation_options: Default::default(),
            targets: &[Some(wgpu::ColorTargetState {
                blend: Some(wgpu::BlendState::ALPHA_BLENDING),
                ..COLOR_FORMAT.into()
            })],
        }),
        primitive: wgpu::PrimitiveState {
            topology: wgpu::PrimitiveTopology::TriangleStrip,
            ..Default::default()
        },
        depth_stencil: None,
        multisample: Default::default(),
        multiview_mask: None,
        cache: None,
    })
}
