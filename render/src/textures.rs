//! Putting a mesh's textures on the device.

use image::{Rgba, RgbaImage, imageops};
use wgpu::{AddressMode, BindingResource, FilterMode, TextureUsages};

use crate::Renderer;

pub(crate) struct Textures {
    of_mesh: Vec<wgpu::BindGroup>,
    white: wgpu::BindGroup,
}

impl Textures {
    pub fn upload(renderer: &Renderer, images: &[RgbaImage]) -> Self {
        let sampler = renderer.device.create_sampler(&wgpu::SamplerDescriptor {
            address_mode_u: AddressMode::Repeat,
            address_mode_v: AddressMode::Repeat,
            mag_filter: FilterMode::Linear,
            min_filter: FilterMode::Linear,
            ..Default::default()
        });
        let bind = |image: &RgbaImage| {
            let view = with_mipmaps(renderer, image).create_view(&Default::default());
            renderer
                .device
                .create_bind_group(&wgpu::BindGroupDescriptor {
                    label: None,
                    layout: &renderer.pipelines.texture_layout,
                    entries: &[
                        wgpu::BindGroupEntry {
                            binding: 0,
                            resource: BindingResource::TextureView(&view),
                        },
                        wgpu::BindGroupEntry {
                            binding: 1,
                            resource: BindingResource::Sampler(&sampler),
                        },
                    ],
                })
        };
        Self {
            of_mesh: images.iter().map(bind).collect(),
            white: bind(&RgbaImage::from_pixel(1, 1, Rgba([255; 4]))),
        }
    }

    pub fn get(&self, index: Option<usize>) -> &wgpu::BindGroup {
        index
            .and_then(|index| self.of_mesh.get(index))
            .unwrap_or(&self.white)
    }
}

/// Without smaller copies, a tiled or detailed texture turns into noise in a small picture.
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
