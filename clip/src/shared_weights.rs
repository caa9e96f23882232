//! One copy of a tower's weights for all its sessions, so that memory does not grow with the cores.
//!
//! ONNX Runtime repacks weights for its matrix products, and shares the packed form only of tensors
//! that the caller hands it. Those are views of the mapped file.

use std::fs::File;
use std::ptr::{self, NonNull};
use std::sync::Arc;

use memmap2::Mmap;
use ort::AsPointer;
use ort::memory::{Allocator, MemoryInfo};
use ort::session::builder::{PrepackedWeights, SessionBuilder};
use ort::value::{DynValue, TensorElementType};
use shapeclip_models::{StoredTensor, StoredWeights};

use crate::{Error, Result};

/// It must outlive the sessions that it was added to.
pub(crate) struct SharedWeights {
    packed: PrepackedWeights,
    tensors: Vec<(String, Arc<DynValue>)>,
    /// Last, so that it is dropped after its views.
    file: Mmap,
}

impl SharedWeights {
    pub(crate) fn map(stored: &StoredWeights) -> Result<Self> {
        // SAFETY: cache files are replaced by renaming, never changed in place.
        let file = File::open(&stored.path).and_then(|file| unsafe { Mmap::map(&file) });
        let file = file.map_err(|error| Error::bad_file(&stored.path, error))?;
        let tensors = stored.tensors.iter().map(|tensor| {
            let value =
                view(&file, tensor).map_err(|error| Error::bad_file(&stored.path, error))?;
            Ok((tensor.name.clone(), Arc::new(value)))
        });
        Ok(Self {
            packed: PrepackedWeights::new(),
            tensors: tensors.collect::<Result<_>>()?,
            file,
        })
    }

    pub(crate) fn add_to(&self, mut builder: SessionBuilder) -> ort::Result<SessionBuilder> {
        for (name, value) in &self.tensors {
            builder = builder.with_initializer(name, Arc::clone(value))?;
        }
        Ok(builder.with_prepacked_weights(&self.packed)?)
    }

    /// Gives back the pages that packing has read. Those that a run needs come back by themselves.
    pub(crate) fn release_unpacked(&self) {
        // SAFETY: the pages of a read-only shared mapping are read again from the same file.
        #[cfg(unix)]
        let _ = unsafe {
            self.file
                .unchecked_advise(memmap2::UncheckedAdvice::DontNeed)
        };
    }
}

/// `ort`'s own views cannot be kept beyond a borrow, as an initializer must.
fn view(file: &Mmap, tensor: &StoredTensor) -> ort::Result<DynValue> {
    let cut_short = || ort::Error::new("it is cut short");
    let rest = file.get(tensor.offset..).ok_or_else(cut_short)?;
    let bytes = rest.get(..tensor.length).ok_or_else(cut_short)?;
    let kind = match tensor.is_int8 {
        true => TensorElementType::Int8,
        false => TensorElementType::Float32,
    };
    let (memory, mut value) = (MemoryInfo::default(), ptr::null_mut());
    // SAFETY: ONNX Runtime checks the shape against the length and never writes to an initializer,
    // and `SharedWeights` keeps the mapping for as long as the value.
    unsafe {
        ort::Error::result_from_status((ort::api().CreateTensorWithDataAsOrtValue)(
            memory.ptr(),
            bytes.as_ptr().cast_mut().cast(),
            bytes.len(),
            tensor.shape.as_ptr(),
            tensor.shape.len(),
            kind.into(),
            &mut value,
        ))?;
        let value = NonNull::new(value).ok_or_else(|| ort::Error::new("no tensor was made"))?;
        Ok(DynValue::from_ptr(value, Some(&Allocator::default())))
    }
}
