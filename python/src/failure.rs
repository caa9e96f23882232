//! Errors on their way to Python.

use pyo3::{PyErr, import_exception};
use shapeclip_catalog::Refusal;

import_exception!(shapeclip._errors, Error);
import_exception!(shapeclip._errors, MeshError);
import_exception!(shapeclip._errors, UsageError);

/// It can be made and sent without the GIL.
pub struct Failure {
    pub code: &'static str,
    pub message: String,
    pub fault: Fault,
}

/// Chooses the exception's class.
#[derive(Clone, Copy, PartialEq)]
pub enum Fault {
    Mesh,
    Usage,
    Other,
}

impl Failure {
    pub fn new(fault: Fault, code: &'static str, message: impl ToString) -> Self {
        let message = message.to_string();
        Self {
            code,
            message,
            fault,
        }
    }

    pub fn usage(message: impl ToString) -> Self {
        Self::new(Fault::Usage, "bad_option", message)
    }

    pub fn internal(message: impl ToString) -> Self {
        Self::new(Fault::Other, "internal_error", message)
    }
}

impl From<shapeclip::Error> for Failure {
    fn from(error: shapeclip::Error) -> Self {
        use shapeclip::Error::{BadOption, BadPicture, LabelText, Labels, OtherModel};
        let fault = match &error {
            BadOption(_) | BadPicture(_) | Labels(_) | LabelText { .. } | OtherModel => {
                Fault::Usage
            }
            _ if error.code() == "bad_picture_size" => Fault::Usage,
            _ if error.concerns_one_mesh() => Fault::Mesh,
            _ => Fault::Other,
        };
        Self::new(fault, error.code(), error)
    }
}

impl From<shapeclip::MeshError> for Failure {
    fn from(error: shapeclip::MeshError) -> Self {
        shapeclip::Error::from(error).into()
    }
}

impl From<shapeclip_catalog::Error> for Failure {
    fn from(error: shapeclip_catalog::Error) -> Self {
        use shapeclip_catalog::Error::{BadExamples, Classify};
        match error {
            Classify(error) => error.into(),
            BadExamples(_) => Self::new(Fault::Usage, error.code(), error),
            _ => Self::new(Fault::Other, error.code(), error),
        }
    }
}

impl From<Refusal> for Failure {
    fn from(refusal: Refusal) -> Self {
        Self::new(Fault::Mesh, refusal.code, refusal.message)
    }
}

impl From<Failure> for PyErr {
    fn from(failure: Failure) -> Self {
        let arguments = (failure.code, failure.message);
        match failure.fault {
            Fault::Mesh => MeshError::new_err(arguments),
            Fault::Usage => UsageError::new_err(arguments),
            Fault::Other => Error::new_err(arguments),
        }
    }
}
