//! Where the image tower runs.

use std::fmt;
use std::str::FromStr;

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
