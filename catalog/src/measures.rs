//! What is kept of a file's size and form, so that it need not be read again.

use std::path::Path;

use rusqlite::params;
use shapeclip::{Mesh, ReadOptions};

use crate::{
    Catalog, Error, Refusal, Source,
    files::{key, source_from_key},
    signature::{NUMBERS, Signature},
    views::{bytes_of, floats_of},
};

/// The extent, the tolerance and the signature's numbers.
const FLOATS: usize = 4 + NUMBERS;
/// Files between two writes, so that a kill costs little.
const FILES_PER_WRITE: usize = 64;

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
    pub(crate) signature: Signature,
}

impl Measures {
    const STORED_BYTES: usize = 2 * size_of::<u64>() + FLOATS * size_of::<f32>();

    pub(crate) fn of(mesh: &Mesh, path: &Path) -> Self {
        let bounds = mesh.object_bounds();
        Self {
            bytes: path.metadata().map_or(0, |metadata| metadata.len()),
            triangles: mesh.triangles().len() as u64,
            extent: [0, 1, 2].map(|axis| (bounds.max[axis] - bounds.min[axis]) as f32),
            signature: Signature::of(mesh),
        }
    }

    /// Little-endian: the two counts in 64 bits, then the extent, tolerance and numbers in float32.
    pub(crate) fn to_bytes(self) -> Vec<u8> {
        let Signature { numbers, tolerance } = self.signature;
        let floats = bytes_of(&[&self.extent[..], &[tolerance], &numbers].concat());
        [
            &self.bytes.to_le_bytes()[..],
            &self.triangles.to_le_bytes(),
            &floats,
        ]
        .concat()
    }

    /// `None` for another length, so that a signature of another kind is measured anew.
    pub(crate) fn from_bytes(bytes: &[u8]) -> Option<Self> {
        let (size, rest) = bytes.split_first_chunk()?;
        let (triangles, rest) = rest.split_first_chunk()?;
        let floats: [f32; FLOATS] = floats_of(rest).try_into().ok()?;
        let [x, y, z, tolerance, numbers @ ..] = floats;
        Some(Self {
            bytes: u64::from_le_bytes(*size),
            triangles: u64::from_le_bytes(*triangles),
            extent: [x, y, z],
            signature: Signature { numbers, tolerance },
        })
    }
}

impl Catalog {
    /// The files that have no [`Measures`], as those that the first release stored.
    pub fn unmeasured(&self) -> Result<Vec<Source>, Error> {
        self.upgrade()?;
        self.read(|connection| {
            let mut select = connection
                .prepare("SELECT path, member FROM files WHERE length(measures) IS NOT ?")?;
            let files = select.query_map([Measures::STORED_BYTES as i64], |row| {
                Ok(source_from_key(row.get_ref(0)?.as_blob()?, row.get(1)?))
            })?;
            files.collect()
        })
    }

    /// Reads files of the catalog, and stores their [`Measures`]. `on_file` hears of each.
    pub fn measure(
        &self,
        files: &[Source],
        read: &ReadOptions,
        mut on_file: impl FnMut(Result<(), Refusal>),
    ) -> Result<(), Error> {
        for some in files.chunks(FILES_PER_WRITE) {
            let mut measured = Vec::new();
            for source in some {
                on_file(match source.open(read) {
                    Ok(mesh) => {
                        measured.push((key(source), Measures::of(&mesh, &source.path)));
                        Ok(())
                    }
                    Err(error) => Err(Refusal::of(source, error.into())?),
                });
            }
            self.write(|transaction| {
                let update = "UPDATE files SET measures = ? WHERE path = ? AND member = ?";
                measured.iter().try_for_each(|((path, member), measures)| {
                    let values = params![measures.to_bytes(), path, member];
                    transaction.execute(update, values).map(drop)
                })
            })?;
        }
        Ok(())
    }
}
