//! Tells a cloud from the notes and tables that share its name's ending.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use flate2::read::GzDecoder;

use super::members::HEAD_BYTES;
use crate::readers::{Probe, READERS, Reader, detect};

/// Whether a file whose ending proves nothing, such as `.txt`, `.csv` or `.npy`, starts like a
/// point cloud. A walk through folders should pick it up, as it does those with [`EXTENSIONS`].
///
/// [`EXTENSIONS`]: crate::EXTENSIONS
pub fn is_table_of_points(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let name = name.to_ascii_lowercase();
    let unpacked_name = name.strip_suffix(".gz");
    let (_, ending) = unpacked_name
        .unwrap_or(&name)
        .rsplit_once('.')
        .unwrap_or_default();
    let shares_ending = |reader: &Reader| reader.shared_extensions.contains(&ending);
    // Opening a pipe would wait for its writer.
    if !READERS.iter().any(shares_ending) || !path.is_file() {
        return false;
    }
    let mut head = Vec::new();
    let read = File::open(path).and_then(|file| match unpacked_name {
        Some(_) => GzDecoder::new(file).take(HEAD_BYTES).read_to_end(&mut head),
        None => file.take(HEAD_BYTES).read_to_end(&mut head),
    });
    let sample = Probe::new(&head, u64::MAX);
    let is_table = |reader: &&Reader| !reader.shared_extensions.is_empty();
    let reader = detect(&sample).ok().filter(is_table);
    read.is_ok() && reader.is_some_and(|reader| (reader.is_sure)(&sample))
}
