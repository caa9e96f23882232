//! Sets up ONNX Runtime's execution provider for a device.

use ort::session::builder::SessionBuilder;
use parking_lot::Mutex;

use crate::runtime::Runtime;
use crate::{Device, Error, Progress, Result};

const WEBGPU_PROVIDER: &str = "WebGpuExecutionProvider";

impl Device {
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
}

/// Left alone, ONNX Runtime rounds the factors of every product to TF32's ten bits.
fn cuda() -> ort::ep::CUDA {
    use ort::ep::ArbitrarilyConfigurableExecutionProvider;
    // `with_tf32` would send "false", and the provider documents only 0 and 1.
    ort::ep::CUDA::default().with_arbitrary_config("use_tf32", "0")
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
