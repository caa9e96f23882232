/// Why a view could not be drawn.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// Neither a GPU nor a software driver was found.
    #[error("no graphics driver was found ({detail}). {}", install_hint())]
    NoAdapter {
        /// What each adapter answered, if there was any.
        detail: String,
    },
    /// The device failed or was lost.
    #[error("the graphics device failed: {0}")]
    Device(String),
    /// The mesh covers no pixel from this camera.
    #[error("the picture is blank: the mesh is too thin or too transparent to be seen")]
    Blank,
    /// The asked picture size cannot be drawn.
    #[error("a picture of {size_px} pixels cannot be drawn; choose from {min_px} to {max_px}")]
    BadSize {
        /// The asked side length.
        size_px: u32,
        /// The smallest side length.
        min_px: u32,
        /// The largest side length.
        max_px: u32,
    },
    /// The caller asked to stop between two chunks of the mesh.
    #[error("drawing was stopped")]
    Stopped,
    /// `WGPU_ADAPTER_NAME` fits none of the adapters.
    #[error("WGPU_ADAPTER_NAME is {wanted:?}, which is part of no adapter's name: {}", found.join("; "))]
    NoSuchAdapter {
        /// The variable's value.
        wanted: String,
        /// The names of the adapters that there are.
        found: Vec<String>,
    },
    /// No surface could be made around a cloud.
    #[error(transparent)]
    Mesh(shapeclip_mesh::Error),
}

impl From<shapeclip_mesh::Error> for Error {
    fn from(error: shapeclip_mesh::Error) -> Self {
        match error.cause() {
            shapeclip_mesh::Cause::Stopped => Self::Stopped,
            _ => Self::Mesh(error),
        }
    }
}

#[derive(strum::IntoStaticStr, strum::VariantNames)]
#[strum(serialize_all = "snake_case")]
enum Code {
    NoGraphicsDriver,
    GraphicsDeviceFailed,
    BlankPicture,
    BadPictureSize,
    Cancelled,
}

impl Error {
    /// Every code that [`Self::code`] can give, apart from those of [`Self::Mesh`].
    pub const CODES: &[&str] = <Code as strum::VariantNames>::VARIANTS;

    /// A stable name for the cause.
    pub fn code(&self) -> &'static str {
        let code = match self {
            Self::Mesh(error) => return error.code(),
            Self::NoAdapter { .. } | Self::NoSuchAdapter { .. } => Code::NoGraphicsDriver,
            Self::Device(_) => Code::GraphicsDeviceFailed,
            Self::Blank => Code::BlankPicture,
            Self::BadSize { .. } => Code::BadPictureSize,
            Self::Stopped => Code::Cancelled,
        };
        code.into()
    }
}

fn install_hint() -> &'static str {
    if cfg!(target_os = "linux") {
        "No GPU is needed. Install the software driver with `sudo apt-get install \
         mesa-vulkan-drivers` (Debian, Ubuntu), `sudo dnf install mesa-vulkan-drivers \
         vulkan-loader` (Fedora) or `sudo pacman -S vulkan-swrast vulkan-icd-loader` (Arch)"
    } else if cfg!(windows) {
        "Install your GPU's DirectX 12 or Vulkan driver, or update Windows for its software one"
    } else {
        "A device with Metal or Vulkan is needed"
    }
}
