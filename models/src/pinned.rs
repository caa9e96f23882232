//! The default model, file by file.

use crate::digest::short_id;
use crate::hub::{RemoteFile, Snapshot};

/// The model that is used unless another is named.
pub const DEFAULT_MODEL: &str = "google/siglip-base-patch16-224";

pub(crate) const REVISION: &str = "7fd15f0689c79d79e38b1c2e2e2370a7bf2761ed";

/// Name, size, SHA-256, and the git hash by which the hub's cache names a small file; in the order
/// of `Layout::files`.
const FILES: [(&str, u64, &str, Option<&str>); 5] = [
    (
        "config.json",
        432,
        "cd85b3d28829722820bcb89a2cfbb4160e55fd359249a3044da724166a8d9688",
        Some("54bbd19bf5ee8f3dad513be4042dfa5dd9d85f15"),
    ),
    (
        "preprocessor_config.json",
        368,
        "d11ccb80f15d358a11bdb070e92e2d889005874b7db15823d5f10d9b2533b14a",
        Some("3c352ecee4198efe2f6c6ba7446892b86203ed32"),
    ),
    (
        "tokenizer.json",
        2_399_357,
        "c6e405cb7c670d56636a9402c81023a55bc6c3c53d89cf02b92f5c5005bfe920",
        Some("6d6fd0bd6cc263099dc98e4fa383f90c9baa3521"),
    ),
    (
        "tokenizer_config.json",
        711,
        "d6423dae508cc3a129d22ea443841c111832a1a73125b8f25ea8736951698bcb",
        Some("70741c5c1f6d21423ebf51ee77ef2fce868c33f2"),
    ),
    (
        "model.safetensors",
        812_672_320,
        "2c63cb7d1f2e95ba501893cbb8faeb4ea9a3af295498d35097126228659c2af8",
        None,
    ),
];

pub(crate) fn snapshot() -> Snapshot {
    let files = FILES
        .iter()
        .map(|&(name, size_bytes, sha256, git_hash)| RemoteFile {
            name: name.to_owned(),
            size_bytes,
            checksum: Some(sha256.to_owned()),
            blob: git_hash.unwrap_or(sha256).to_owned(),
        });
    Snapshot {
        commit: REVISION.to_owned(),
        files: files.collect(),
    }
}

/// What `Model::id` gives for these files, wherever they lie.
pub(crate) fn id() -> String {
    short_id(FILES.iter().map(|file| file.2))
}
