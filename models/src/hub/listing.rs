//! Asks the hub what a repository holds.

use serde::Deserialize;
use serde::de::DeserializeOwned;
use ureq::http::Response;

use super::client::{Client, network_error};
use super::headers;
use super::retry::with_retries;
use crate::digest::{is_checksum, is_hex};
use crate::snapshot::{RemoteFile, Snapshot};
use crate::{Error, Result};

/// Only keeps a listing that runs in a circle from going on for ever.
const MOST_PAGES: usize = 1000;

#[derive(Deserialize)]
struct Revision {
    sha: String,
}

#[derive(Deserialize)]
struct TreeEntry {
    #[serde(rename = "type")]
    kind: String,
    path: String,
    oid: String,
    #[serde(default)]
    size: u64,
    lfs: Option<LargeFile>,
}

#[derive(Deserialize)]
struct LargeFile {
    oid: String,
}

impl Client<'_> {
    fn get_json<T: DeserializeOwned>(&self, url: &str) -> Result<Response<T>> {
        let fetch = || {
            let (head, mut body) = self.get(url, 0)?.into_parts();
            let bytes = body.read_to_vec();
            Ok((head, bytes.map_err(|error| network_error(url, error))?))
        };
        let (head, bytes) = with_retries(fetch, || 0)?;
        let value = serde_json::from_slice(&bytes).map_err(|error| {
            network_error(url, format!("the answer is not the hub's ({error})"))
        })?;
        Ok(Response::from_parts(head, value))
    }

    /// A commit's files and folders, which the hub gives a page at a time.
    fn tree(&self, repository: &str, commit: &str) -> Result<Vec<TreeEntry>> {
        let url = self.url(&format!("api/models/{repository}/tree/{commit}"));
        let mut query = "recursive=true".to_owned();
        let mut entries = Vec::new();
        for _ in 0..MOST_PAGES {
            let mut page = self.get_json(&format!("{url}?{query}"))?;
            entries.append(page.body_mut());
            match headers::next_query(page.headers()) {
                Some(next) => next.clone_into(&mut query),
                None => return Ok(entries),
            }
        }
        Err(network_error(&url, "the list of files does not end"))
    }

    /// Asks which commit a revision stands for, and what its files are.
    pub(super) fn snapshot(&self, repository: &str, revision: &str) -> Result<Snapshot> {
        let url = self.url(&format!("api/models/{repository}/revision/{revision}"));
        let commit = match self.get_json::<Revision>(&url) {
            // The hub answers 401 for a repository that does not exist, too.
            Err(Error::Refused {
                status: status @ (401 | 404),
                ..
            }) => {
                let reason = format!(
                    "there is no such folder, and {url} answered with HTTP status {status} (a \
                     private model needs HF_TOKEN)"
                );
                return Err(Error::NotFound {
                    name: repository.to_owned(),
                    reason,
                });
            }
            answer => answer?.into_body().sha,
        };
        // The commit and the checksums become file names.
        if !is_hex(&commit, 40) {
            return Err(network_error(&url, "the answer names no commit"));
        }
        let files = self
            .tree(repository, &commit)?
            .into_iter()
            .filter(|entry| entry.kind == "file")
            .filter_map(|entry| {
                let blob = entry.lfs.map_or(entry.oid, |large| large.oid);
                is_checksum(&blob).then(|| RemoteFile {
                    name: entry.path,
                    size_bytes: entry.size,
                    checksum: Some(blob.clone()),
                    blob,
                })
            });
        Ok(Snapshot {
            commit,
            files: files.collect(),
        })
    }
}
