//! Where the image tower runs: one of ONNX Runtime's execution providers.

use std::fmt;
use std::str::FromStr;

use ort::session::builder::SessionBuilder;
use parking_lot::Mutex;

use crate::runtime::Runtime;
use crate::{Error, Progress, Result};

const WEBGPU_PROVIDER: &str = "WebGpuExecutionProvider";

/// Where the image tower runs. Texts are always encoded on the CPU.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Device {
    /// The processor, in the preset's precision.
    #[default]
    Cpu,
    /// An NVIDIA GPU, in float32. `ORT_DYLIB_PATH` must name a build of ONNX Runtime with CUDA.
    Cuda,
    /// A GPU with Vulkan, Metal or DirectX 12, in float32. Its plug-in is fetched on first use.
    WebGpu,
}

impl Device {
    /// The name that `--device` takes.
    pub fn name(self) -> &'static str {
        match self {
            Self::Cpu => "cpu",
            Self::Cuda => "cuda",
            Self::WebGpu => "webgpu",
        }
    }

    /// Loads the provider's plug-in, where it is one.
    pub(crate) fn prepare(self, runtime: &Runtime, progress: &dyn Fn(Progress)) -> Result<()> {
        static HAS_WEBGPU: Mutex<bool> = Mutex::new(false);
        if self == Self::WebGpu {
            let mut is_registered = HAS_WEBGPU.lock();
            if !*is_registered {
                let plugin = shapeclip_models::find_webgpu_plugin(progress)?;
                let registered = runtime.environment.register_ep_library("webgpu", plugin);
                registered.map_err(|error| self.unavailable(error))?;
                *is_registered = true;
            }
        }
        Ok(())
    }

    /// Fails where ONNX Runtime by itself would fall back to the CPU.
    pub(crate) fn add_to(
        self,
        builder: SessionBuilder,
        runtime: &Runtime,
    ) -> ort::Result<SessionBuilder> {
        Ok(match self {
            Self::Cpu => builder,
            Self::Cuda => builder.with_execution_providers([cuda().build().error_on_failure()])?,
            Self::WebGpu => {
                let mut devices = runtime.environment.devices();
                let device = devices
                    .find(|device| device.ep().is_ok_and(|name| name == WEBGPU_PROVIDER))
                    .ok_or_else(|| ort::Error::new("the plug-in found no GPU"))?;
                builder.with_devices([device], None)?
            }
        })
    }

    pub(crate) fn unavailable(self, reason: impl ToString) -> Error {
        Error::NoDevice {
            device: self,
            reason: reason.to_string().trim().trim_end_matches('.').to_owned(),
        }
    }

    pub(crate) fn advice(self) -> &'static str {
        match self {
            Self::Cuda => {
                "it needs an NVIDIA driver, CUDA, cuDNN, and ORT_DYLIB_PATH set to the library in \
                 Microsoft's `onnxruntime-gpu`"
            }
            _ => "it needs a GPU with a Vulkan, Metal or DirectX 12 driver",
        }
    }
}

/// Left alone, ONNX Runtime rounds the factors of every product to TF32's ten bits.
fn cuda() -> ort::ep::CUDA {
    use ort::ep::ArbitrarilyConfigurableExecutionProvider;
    // `with_tf32` would send "false", and the provider documents only 0 and 1.
    ort::ep::CUDA::default().with_arbitrary_config("use_tf32", "0")
}

impl fmt::Display for Device {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.pad(self.name())
    }
}

/// Text that names no device.
#[derive(Debug, thiserror::Error)]
#[error("{0:?} is no device; use cpu, cuda or webgpu")]
pub struct UnknownDevice(String);

impl FromStr for Device {
    type Err = UnknownDevice;

    fn from_str(text: &str) -> Result<Self, UnknownDevice> {
        [Self::Cpu, Self::Cuda, Self::WebGpu]
            .into_iter()
            .find(|device| device.name().eq_ignore_ascii_case(text.trim()))
            .ok_or_else(|| UnknownDevice(text.to_owned()))
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn cuda_is_told_to_keep_to_float32() {
        // `ort` shows a provider's options in no other way.
        let options = format!("{:?}", super::cuda());
        assert!(options.contains(r#""use_tf32": "0""#), "{options}");
    }
}
