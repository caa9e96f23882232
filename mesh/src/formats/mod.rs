//! One reader for each format. Each takes bytes and gives a draft for the shared check.

mod collada;
mod detect;
mod fbx;
pub(crate) mod foreign;
mod gltf;
mod graph;
mod helpers;
mod look;
mod obj;
mod off;
mod ply;
mod points;
mod reader;
mod splats;
mod step;
mod stl;
mod table;
pub(crate) mod threemf;
mod usd;

pub(crate) use self::detect::{Sample, detect};
pub(crate) use self::reader::{Contents, Reader};
pub use self::step::StepKernel;
pub use self::table::Format;
use self::table::READERS;
use crate::context::Context;
use crate::error::Result;
use crate::geometry::Draft;

/// In a camera's axes y points down. Depth pictures keep those axes, and so do trained splats.
const CAMERA_UP: Option<[f32; 3]> = Some([0.0, -1.0, 0.0]);

/// The lower-case file name endings that a walk through folders should pick up.
pub const EXTENSIONS: &[&str] = {
    const ENDINGS: ([&str; 64], usize) = {
        let (mut endings, mut count, mut row) = ([""; 64], 0, 0);
        while row <= READERS.len() {
            let mut rest = match row < READERS.len() {
                true => READERS[row].extensions,
                false => &["gz", "zip"],
            };
            while let [ending, others @ ..] = rest {
                endings[count] = ending;
                (count, rest) = (count + 1, others);
            }
            row += 1;
        }
        (endings, count)
    };
    ENDINGS.0.split_at(ENDINGS.1).0
};

impl Format {
    /// The lower-case name, such as `"obj"` or `"3mf"`.
    pub fn name(self) -> &'static str {
        self.reader().map_or("memory", |reader| reader.name)
    }

    /// Whether shapes in this format keep to the axis that it calls up.
    #[doc(hidden)]
    pub fn is_up_binding(self) -> bool {
        self.reader().is_some_and(|reader| reader.is_up_binding)
    }

    /// Whether shapes in this format lie as they are printed.
    #[doc(hidden)]
    pub fn is_for_printing(self) -> bool {
        self.reader().is_some_and(|reader| reader.is_for_printing)
    }

    /// Whether a file starts as a zip does, be it a collection or one shape such as a 3MF.
    #[doc(hidden)]
    pub fn is_zip(bytes: &[u8]) -> bool {
        crate::source::is_zip(bytes)
    }

    pub(crate) fn conventional_up(self) -> Option<[f32; 3]> {
        self.reader()?.up
    }

    fn reader(self) -> Option<&'static Reader> {
        READERS.iter().find(|reader| reader.format == self)
    }
}

impl std::fmt::Display for Format {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.pad(self.name())
    }
}

/// Reads anything but gzip and zip.
pub(crate) fn read(bytes: &[u8], cx: &mut Context) -> Result<Draft> {
    let reader = detect(&Sample::new(bytes, bytes.len() as u64))?;
    (reader.read)(bytes, cx)
}

/// The reader of a zip that is one file, such as a 3MF, and not a collection.
pub(crate) fn package_reader(zip: &Contents) -> Option<&'static Reader> {
    READERS.iter().find(|reader| (reader.is_package)(zip))
}

/// Whether a name ends as that of a mesh does, gzipped or not.
pub(crate) fn is_named_as_mesh(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    let ending = name.strip_suffix(".gz").unwrap_or(&name).rsplit_once('.');
    ending.is_some_and(|(_, ending)| ending != "zip" && EXTENSIONS.contains(&ending))
}

/// Whether other kinds of file have this lower-case ending too, so that it proves nothing.
pub(crate) fn is_shared_ending(ending: &str) -> bool {
    let has_it = |reader: &Reader| reader.shared_extensions.contains(&ending);
    READERS.iter().any(has_it)
}

/// Whether a zip's member with this lower-case ending gives way to another mesh of its name.
pub(crate) fn is_twin_ending(ending: &str) -> bool {
    let has_it = |reader: &Reader| reader.twin_extensions.contains(&ending);
    READERS.iter().any(has_it)
}
