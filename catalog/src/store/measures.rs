//! What is kept of a file's size and form, so that it need not be read again.

use rusqlite::Row;
use shapeclip_mesh::signature::{NUMBERS, Signature};

use super::floats::{bytes_of, floats_of};

/// How large a file and its shape are.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Measures {
    /// The file's size; that of the whole zip for a member.
    pub bytes: u64,
    /// The triangles that are drawn.
    pub triangles: u64,
    /// The sides of the box around the object, in the file's own axes and units.
    pub extent: [f32; 3],
    /// That of the object.
    pub(crate) signature: Signature,
    /// That of the whole file, with its supports, floor and all else that is left out of the object.
    /// It is not known for some files of format 3.
    pub(crate) whole_signature: Option<Signature>,
}

impl Measures {
    /// Two counts in 64 bits, and then the extent, the tolerance and the numbers in float32.
    pub(super) const STORED_BYTES: usize = 2 * size_of::<u64>() + (4 + NUMBERS) * size_of::<f32>();

    /// The column `measures`, in little-endian.
    pub(super) fn to_bytes(self) -> Vec<u8> {
        let counts = [self.bytes, self.triangles].map(u64::to_le_bytes);
        let signature = signature_bytes(&self.signature);
        [counts.as_flattened(), &bytes_of(&self.extent), &signature].concat()
    }

    /// The column `whole_signature`.
    pub(super) fn whole_to_bytes(self) -> Option<Vec<u8>> {
        self.whole_signature
            .map(|whole| match whole == self.signature {
                true => Vec::new(),
                false => signature_bytes(&whole),
            })
    }

    /// Reads those two columns. Another length gives `None`, so that a signature of another kind is
    /// measured anew.
    pub(super) fn in_row(
        row: &Row<'_>,
        measures: usize,
        whole: usize,
    ) -> rusqlite::Result<Option<Self>> {
        let whole = row.get_ref(whole)?.as_blob_or_null()?;
        let decode = |bytes: &[u8]| {
            let (size, rest) = bytes.split_first_chunk()?;
            let (triangles, rest) = rest.split_first_chunk()?;
            let (extent, signature) = rest.split_at_checked(3 * size_of::<f32>())?;
            Some(Self {
                bytes: u64::from_le_bytes(*size),
                triangles: u64::from_le_bytes(*triangles),
                extent: floats_of(extent).try_into().ok()?,
                signature: signature_of(signature)?,
                whole_signature: whole.and_then(|whole| {
                    signature_of(if whole.is_empty() { signature } else { whole })
                }),
            })
        };
        Ok(row.get_ref(measures)?.as_blob_or_null()?.and_then(decode))
    }
}

fn signature_bytes(signature: &Signature) -> Vec<u8> {
    bytes_of(&[&[signature.tolerance][..], &signature.numbers].concat())
}

fn signature_of(bytes: &[u8]) -> Option<Signature> {
    let [tolerance, numbers @ ..]: [f32; 1 + NUMBERS] = floats_of(bytes).try_into().ok()?;
    Some(Signature { numbers, tolerance })
}
