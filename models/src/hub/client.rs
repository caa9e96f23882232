//! Requests to the hub.

use std::sync::Arc;

use serde::Deserialize;
use serde::de::DeserializeOwned;
use ureq::config::RedirectAuthHeaders;
use ureq::http::Response;
use ureq::tls::{RootCerts, TlsConfig};
use ureq::{Agent, Body};

use super::{RemoteFile, Snapshot};
use crate::digest::{is_checksum, is_hex};
use crate::{Error, Result, Store};

pub(super) struct Client<'a> {
    agent: Agent,
    store: &'a Store,
}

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

impl<'a> Client<'a> {
    pub(super) fn new(store: &'a Store) -> Self {
        #[allow(
            deprecated,
            reason = "it lacks only post-quantum key exchange, and builds with a C compiler alone"
        )]
        let cryptography = rustls::crypto::ring::default_provider();
        let tls = TlsConfig::builder()
            .root_certs(RootCerts::PlatformVerifier)
            .unversioned_rustls_crypto_provider(Arc::new(cryptography));
        let patience = Some(store.stall_timeout);
        let config = Agent::config_builder()
            .tls_config(tls.build())
            .user_agent(concat!("shapeclip/", env!("CARGO_PKG_VERSION")))
            .http_status_as_error(false)
            // Large files are redirected to another host, which must not see the token.
            .redirect_auth_headers(RedirectAuthHeaders::SameHost)
            .timeout_resolve(patience)
            .timeout_connect(patience)
            .timeout_per_read(patience)
            .timeout_per_write(patience);
        Self {
            agent: config.build().new_agent(),
            store,
        }
    }

    pub(super) fn url(&self, path: &str) -> String {
        format!("{}/{path}", self.store.endpoint.trim_end_matches('/'))
    }

    /// Any status but 200 and 206 is an error, so that an error page is never taken for a file.
    pub(super) fn get(&self, url: &str, from_byte: u64) -> Result<Response<Body>> {
        let mut request = self.agent.get(url);
        if let Some(token) = &self.store.token {
            request = request.header("Authorization", format!("Bearer {token}"));
        }
        if from_byte > 0 {
            request = request.header("Range", format!("bytes={from_byte}-"));
        }
        let response = request.call().map_err(|error| network_error(url, error))?;
        match response.status().as_u16() {
            200 | 206 => Ok(response),
            status => Err(Error::Refused {
                url: url.to_owned(),
                status,
            }),
        }
    }

    fn get_json<T: DeserializeOwned>(&self, url: &str) -> Result<T> {
        let body = self.get(url, 0)?.body_mut().read_to_vec();
        serde_json::from_slice(&body.map_err(|error| network_error(url, error))?)
            .map_err(|error| network_error(url, format!("the answer is not the hub's ({error})")))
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
            answer => answer?.sha,
        };
        // The commit and the checksums become file names.
        if !is_hex(&commit, 40) {
            return Err(network_error(&url, "the answer names no commit"));
        }
        let url = self.url(&format!(
            "api/models/{repository}/tree/{commit}?recursive=true"
        ));
        let entries: Vec<TreeEntry> = self.get_json(&url)?;
        let files = entries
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

pub(super) fn network_error(url: &str, reason: impl ToString) -> Error {
    Error::Network {
        url: url.to_owned(),
        reason: reason.to_string(),
    }
}
