//! Finding a graphics device, and turning its failures into errors.

use std::{
    env,
    panic::{self, AssertUnwindSafe},
    sync::{Arc, OnceLock},
};

use serde::Serialize;
use wgpu::{DeviceType, ErrorFilter};

use crate::{Error, pipelines::Pipelines};

/// What draws the pictures.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[non_exhaustive]
pub struct AdapterInfo {
    /// The adapter's own name.
    pub name: String,
    /// `vulkan`, `metal` or `dx12`.
    pub backend: String,
    /// Whether it draws on the CPU.
    pub software: bool,
}

/// A graphics device, shared by any number of threads.
pub struct Renderer {
    pub(crate) device: wgpu::Device,
    pub(crate) queue: wgpu::Queue,
    pub(crate) pipelines: Pipelines,
    adapter: AdapterInfo,
    lost: Arc<OnceLock<String>>,
}

impl Renderer {
    /// Opens a hardware adapter if there is one that works, else a software one. If
    /// `WGPU_ADAPTER_NAME` is set, only adapters whose name contains it count, whatever the case.
    pub fn new() -> Result<Self, Error> {
        let descriptor = wgpu::InstanceDescriptor::new_without_display_handle_from_env();
        let backends = descriptor.backends;
        let instance = wgpu::Instance::new(descriptor);
        let mut adapters = chosen(pollster::block_on(instance.enumerate_adapters(backends)))?;
        adapters.sort_by_key(|adapter| match adapter.get_info().device_type {
            DeviceType::DiscreteGpu => 0,
            DeviceType::IntegratedGpu => 1,
            DeviceType::VirtualGpu | DeviceType::Other => 2,
            DeviceType::Cpu => 3,
        });
        let mut refusals = Vec::new();
        for adapter in &adapters {
            match Self::on_adapter(adapter) {
                Ok(renderer) => return Ok(renderer),
                Err(error) => refusals.push(format!("{}: {error}", adapter.get_info().name)),
            }
        }
        if refusals.is_empty() {
            refusals.push("no Vulkan, Metal or DirectX 12 adapter".to_owned());
        }
        Err(Error::NoAdapter {
            detail: refusals.join("; "),
        })
    }

    fn on_adapter(adapter: &wgpu::Adapter) -> Result<Self, wgpu::RequestDeviceError> {
        let (device, queue) =
            pollster::block_on(adapter.request_device(&wgpu::DeviceDescriptor {
                required_limits:
                    wgpu::Limits::downlevel_defaults().using_resolution(adapter.limits()),
                memory_hints: wgpu::MemoryHints::MemoryUsage,
                ..Default::default()
            }))?;
        let lost = Arc::new(OnceLock::new());
        let on_lost = Arc::clone(&lost);
        device.set_device_lost_callback(move |_, message| drop(on_lost.set(message)));
        // Without a handler wgpu panics.
        let on_error = Arc::clone(&lost);
        device.on_uncaptured_error(Arc::new(move |error: wgpu::Error| {
            drop(on_error.set(error.to_string()));
        }));
        let info = adapter.get_info();
        Ok(Self {
            pipelines: Pipelines::new(&device),
            adapter: AdapterInfo {
                name: info.name,
                backend: info.backend.to_string(),
                software: info.device_type == DeviceType::Cpu,
            },
            device,
            queue,
            lost,
        })
    }

    /// The adapter in use.
    pub fn adapter(&self) -> &AdapterInfo {
        &self.adapter
    }

    /// Whether the device is gone for good, so that only a new `Renderer` can draw.
    pub fn is_lost(&self) -> bool {
        self.lost.get().is_some()
    }

    /// Runs device calls, and reports what the device said about them.
    pub(crate) fn checked<T>(&self, work: impl FnOnce() -> Result<T, Error>) -> Result<T, Error> {
        let scopes = [
            ErrorFilter::OutOfMemory,
            ErrorFilter::Validation,
            ErrorFilter::Internal,
        ]
        .map(|filter| self.device.push_error_scope(filter));
        let result = work();
        let mut failure = self.lost.get().cloned();
        for scope in scopes.into_iter().rev() {
            let error = pollster::block_on(scope.pop());
            failure = failure.or(error.map(|error| error.to_string()));
        }
        failure.map_or(result, |message| Err(Error::Device(message)))
    }

    /// Submits commands and waits until they are done.
    pub(crate) fn run(&self, encoder: wgpu::CommandEncoder) -> Result<(), Error> {
        let submit_and_wait = || {
            let submission_index = self.queue.submit([encoder.finish()]);
            self.device.poll(wgpu::PollType::Wait {
                submission_index,
                timeout: None,
            })
        };
        // wgpu has no error for a device that is lost during the wait: it panics.
        match panic::catch_unwind(AssertUnwindSafe(submit_and_wait)) {
            Ok(polled) => polled
                .map(drop)
                .map_err(|error| Error::Device(error.to_string())),
            Err(_) => {
                let cause = self.lost.get_or_init(|| "it was lost".to_owned());
                Err(Error::Device(cause.clone()))
            }
        }
    }

    /// A buffer holding `contents`. Unlike wgpu's own helper, it does not panic on a lost device.
    pub(crate) fn buffer(&self, usage: wgpu::BufferUsages, contents: &[u8]) -> wgpu::Buffer {
        let buffer = self.device.create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size: contents.len() as u64,
            usage: usage | wgpu::BufferUsages::COPY_DST,
            mapped_at_creation: false,
        });
        self.queue.write_buffer(&buffer, 0, contents);
        buffer
    }

    pub(crate) fn encoder(&self) -> wgpu::CommandEncoder {
        self.device.create_command_encoder(&Default::default())
    }

    /// Binds the resources in order, from binding 0 on.
    pub(crate) fn bind_group(
        &self,
        layout: &wgpu::BindGroupLayout,
        resources: Vec<wgpu::BindingResource>,
    ) -> wgpu::BindGroup {
        let entry = |(binding, resource)| wgpu::BindGroupEntry { binding, resource };
        self.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout,
            entries: &Vec::from_iter((0..).zip(resources).map(entry)),
        })
    }

    /// A two-dimensional texture.
    pub(crate) fn texture(
        &self,
        (width, height): (u32, u32),
        mip_level_count: u32,
        format: wgpu::TextureFormat,
        usage: wgpu::TextureUsages,
    ) -> wgpu::Texture {
        self.device.create_texture(&wgpu::TextureDescriptor {
            label: None,
            size: wgpu::Extent3d {
                width,
                height,
                depth_or_array_layers: 1,
            },
            mip_level_count,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format,
            usage,
            view_formats: &[],
            texture_binding_view_dimension: None,
        })
    }
}

/// wgpu's own helper for this variable panics where no adapter has the name.
fn chosen(mut adapters: Vec<wgpu::Adapter>) -> Result<Vec<wgpu::Adapter>, Error> {
    let wanted = env::var("WGPU_ADAPTER_NAME").unwrap_or_default();
    let wanted = wanted.trim();
    let found = Vec::from_iter(adapters.iter().map(|adapter| adapter.get_info().name));
    adapters.retain(|adapter| {
        let name = adapter.get_info().name.to_lowercase();
        name.contains(&wanted.to_lowercase())
    });
    if adapters.is_empty() && !found.is_empty() {
        return Err(Error::NoSuchAdapter {
            wanted: wanted.to_owned(),
            found,
        });
    }
    Ok(adapters)
}
