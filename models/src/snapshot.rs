//! The list of a model's files at one commit on the hub.

use crate::Result;
use crate::layout::Layout;

pub(crate) struct RemoteFile {
    pub(crate) name: String,
    pub(crate) size_bytes: u64,
    /// Unknown for a cached file that is not a link to its blob, as on Windows.
    pub(crate) checksum: Option<String>,
    pub(crate) blob: String,
}

/// The files of one commit.
pub(crate) struct Snapshot {
    pub(crate) commit: String,
    pub(crate) files: Vec<RemoteFile>,
}

impl Snapshot {
    pub(crate) fn layout(&self, model: &str) -> Result<Layout> {
        let names: Vec<_> = self.files.iter().map(|file| file.name.clone()).collect();
        Layout::choose(model, &names)
    }

    /// Those files that `layout` needs, in its order.
    pub(crate) fn needed(&self, layout: &Layout) -> Vec<&RemoteFile> {
        layout
            .files()
            .into_iter()
            .filter_map(|name| self.file(name))
            .collect()
    }

    pub(crate) fn file(&self, name: &str) -> Option<&RemoteFile> {
        self.files.iter().find(|file| file.name == name)
    }
}
