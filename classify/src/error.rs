/// Whatever a [`ViewStore`](crate::ViewStore) fails with.
pub type StoreError = Box<dyn std::error::Error + Send + Sync>;

/// Why a call failed. [`Error::code`] names the cause for programs.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The mesh could not be read.
    #[error(transparent)]
    Mesh(#[from] shapeclip_mesh::Error),
    /// A photo or a screenshot could not be read.
    #[error("the picture cannot be used: {0}")]
    BadPicture(String),
    /// The labels are not usable.
    #[error(transparent)]
    Labels(#[from] shapeclip_prompts::Error),
    /// One label's text cannot be given to the model.
    #[error("label {label:?}: {cause}")]
    LabelText {
        /// The label, as given.
        label: String,
        /// What is wrong with its text.
        cause: shapeclip_clip::Error,
    },
    /// A view could not be drawn.
    #[error(transparent)]
    Render(#[from] shapeclip_render::Error),
    /// The model or ONNX Runtime could not be had.
    #[error(transparent)]
    Model(#[from] shapeclip_models::Error),
    /// The labels are not English, and the model that reads them could not be had.
    #[error("labels that are not English need `shapeclip models pull {model}`: {cause}")]
    NoMultilingualModel {
        /// Its name on the hub.
        model: &'static str,
        /// Why it could not be had.
        cause: Box<Error>,
    },
    /// The model could not be run.
    #[error(transparent)]
    Inference(#[from] shapeclip_clip::Error),
    /// The view store failed.
    #[error("the view store failed: {0}")]
    Store(StoreError),
    /// An option has a value that cannot be used.
    #[error("{0}")]
    BadOption(String),
    /// The labels were prepared by a classifier with another model.
    #[error("these labels were prepared for another model; prepare them with this classifier")]
    OtherModel,
    /// [`Cancel::cancel`](crate::Cancel::cancel) was called.
    #[error("the work was cancelled")]
    Cancelled,
    /// The deadline passed.
    #[error("the deadline passed before the work was done")]
    DeadlinePassed,
}

#[derive(strum::IntoStaticStr, strum::VariantNames)]
#[strum(serialize_all = "snake_case")]
enum Code {
    StoreFailed,
    BadOption,
    BadPicture,
    OtherModel,
    Cancelled,
    DeadlinePassed,
}

impl Error {
    /// Every [code](Self::code) that this crate gives itself, without those that it passes on.
    pub const CODES: &[&str] = <Code as strum::VariantNames>::VARIANTS;

    /// A stable name for the cause, in `snake_case`.
    pub fn code(&self) -> &'static str {
        let code = match self {
            Self::Mesh(error) => return error.code(),
            Self::Labels(error) => return error.code(),
            Self::Render(error) => return error.code(),
            Self::Model(error) => return error.code(),
            Self::Inference(error) | Self::LabelText { cause: error, .. } => return error.code(),
            Self::NoMultilingualModel { cause, .. } => return cause.code(),
            Self::Store(_) => Code::StoreFailed,
            Self::BadOption(_) => Code::BadOption,
            Self::BadPicture(_) => Code::BadPicture,
            Self::OtherModel => Code::OtherModel,
            Self::Cancelled => Code::Cancelled,
            Self::DeadlinePassed => Code::DeadlinePassed,
        };
        code.into()
    }

    /// Whether the caller ended the work.
    pub(crate) fn is_stop(&self) -> bool {
        matches!(self, Self::Cancelled | Self::DeadlinePassed)
    }

    /// Whether the fault lies with one mesh, so that a run over many can go on to the next.
    pub fn concerns_one_mesh(&self) -> bool {
        use shapeclip_render::Error::{Blank, Device, Mesh};
        // A device's failure gets this far only if new devices opened, and failed on this mesh too.
        matches!(
            self,
            Self::Mesh(_) | Self::Render(Blank | Device(_) | Mesh(_)) | Self::DeadlinePassed
        )
    }
}
