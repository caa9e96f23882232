//! Putting a mesh's textures on the device.

use std::collections::HashMap;

use image::{Rgba, RgbaImage, imageops};
use shapeclip_mesh::{Mesh, Part, Wrap};
use wgpu::BindingResource::{Sampler, TextureView};
use wgpu::{AddressMode, FilterMode, TextureUsages};

use crate::Renderer;

/// A texture of the mesh, as one part uses it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Sampling {
    texture: usize,
    wrap: [Wrap; 2],
}

impl Sampling {
    pub fn of(part: &Part) -> Option<Self> {
        Some(Self {
            texture: part.texture?,
            wrap: part.wrap,
        })
    }
}

pub(crate) struct Textures {
    of_mesh: HashMap<Sampling, wgpu::BindGroup>,
    white: wgpu::BindGroup,
}

impl Textures {
    pub fn upload(renderer: &Renderer, mesh: &Mesh) -> Self {
        let view =
            |image: &RgbaImage| with_mipmaps(renderer, image).create_view(&Default::default());
        let mut samplers = HashMap::new();
        let mut bind = |view: &wgpu::TextureView, wrap: [Wrap; 2]| {
            let sampler = samplers
                .entry(wrap)
                .or_insert_with(|| sampler(renderer, wrap));
            let resources = vec![TextureView(view), Sampler(sampler)];
            renderer.bind_group(&renderer.pipelines.texture_layout, resources)
        };
        let views: Vec<_> = mesh.textures().iter().map(view).collect();
        let mut of_mesh = HashMap::new();
        for used in mesh.parts().iter().filter_map(Sampling::of) {
            of_mesh
                .entry(used)
                .or_insert_with(|| bind(&views[used.texture], used.wrap));
        }
        let white = view(&RgbaImage::from_pixel(1, 1, Rgba([255; 4])));
        Self {
            of_mesh,
            white: bind(&white, Default::default()),
        }
    }

    pub fn get(&self, sampling: Option<Sampling>) -> &wgpu::BindGroup {
        sampling
            .and_then(|sampling| self.of_mesh.get(&sampling))
            .unwrap_or(&self.white)
    }
}

fn sampler(renderer: &Renderer, wrap: [Wrap; 2]) -> wgpu::Sampler {
    let [address_mode_u, address_mode_v] = wrap.map(|wrap| match wrap {
        Wrap::Clamp => AddressMode::ClampToEdge,
        Wrap::Mirror => AddressMode::MirrorRepeat,
        _ => AddressMode::Repeat,
    });
    renderer.device.create_sampler(&wgpu::SamplerDescriptor {
        address_mode_u,
        address_mode_v,
        mag_filter: FilterMode::Linear,
        min_filter: FilterMode::Linear,
        ..Default::default()
    })
}

/// Without mipmaps, a tiled or detailed texture turns into noise in a small picture.
fn with_mipmaps(renderer: &Renderer, image: &RgbaImage) -> wgpu::Texture {
    let levels = image.width().max(image.height()).max(1).ilog2() + 1;
    let usage = TextureUsages::TEXTURE_BINDING | TextureUsages::COPY_DST;
    let texture = renderer.texture(
        image.dimensions(),
        levels,
        wgpu::TextureFormat::Rgba8Unorm,
        usage,
    );
    let mut level = image.clone();
    for mip_level in 0..levels {
        let (width, height) = level.dimensions();
        renderer.queue.write_texture(
            wgpu::TexelCopyTextureInfo {
                mip_level,
                ..texture.as_image_copy()
            },
            &level,
            wgpu::TexelCopyBufferLayout {
                bytes_per_row: Some(4 * width),
                ..Default::default()
            },
            wgpu::Extent3d {
                width,
                height,
                depth_or_array_layers: 1,
            },
        );
        level = imageops::thumbnail(&level, (width / 2).max(1), (height / 2).max(1));
    }
    texture
}
