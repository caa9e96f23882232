//! Requests to the hub.

use std::time::Duration;

use ureq::config::RedirectAuthHeaders;
use ureq::http::Response;
use ureq::{Agent, Body};

use super::headers;
use crate::progress::Report;
use crate::{Error, Progress, Result, Store, http_config};

/// How often one request waits for the hub's rate limit.
const MOST_PAUSES: u32 = 5;
/// Twice the time after which the hub renews a quota.
const LONGEST_PAUSE_SECS: u64 = 600;

pub(super) struct Client<'a> {
    agent: Agent,
    store: &'a Store,
    progress: Report<'a>,
}

impl<'a> Client<'a> {
    pub(super) fn new(store: &'a Store, progress: Report<'a>) -> Self {
        let patience = Some(store.stall_timeout);
        let config = http_config()
            // Large files are redirected to another host, which must not see the token.
            .redirect_auth_headers(RedirectAuthHeaders::SameHost)
            .timeout_resolve(patience)
            .timeout_connect(patience)
            .timeout_per_read(patience)
            .timeout_per_write(patience);
        Self {
            agent: config.build().new_agent(),
            store,
            progress,
        }
    }

    pub(super) fn url(&self, path: &str) -> String {
        format!("{}/{path}", self.store.endpoint.trim_end_matches('/'))
    }

    /// Any status but 200 and 206 is an error, so that an error page is never taken for a file.
    pub(super) fn get(&self, url: &str, from_byte: u64) -> Result<Response<Body>> {
        let mut pauses = 0;
        loop {
            let response = self.send(url, from_byte)?;
            let status = response.status().as_u16();
            // One more second, since the hub's are rounded.
            let pause_secs = headers::pause_secs(response.headers())
                .map_or(1 << pauses, |secs| secs.saturating_add(1));
            match status {
                200 | 206 => return Ok(response),
                429 if pauses < MOST_PAUSES && pause_secs <= LONGEST_PAUSE_SECS => {
                    drop(response);
                    (self.progress)(Progress::RateLimited { pause_secs });
                    std::thread::sleep(Duration::from_secs(pause_secs));
                    pauses += 1;
                }
                _ => {
                    return Err(Error::Refused {
                        url: url.to_owned(),
                        status,
                    });
                }
            }
        }
    }

    fn send(&self, url: &str, from_byte: u64) -> Result<Response<Body>> {
        let mut request = self.agent.get(url);
        if let Some(token) = &self.store.token {
            request = request.header("Authorization", format!("Bearer {token}"));
        }
        if from_byte > 0 {
            request = request.header("Range", format!("bytes={from_byte}-"));
        }
        request.call().map_err(|error| network_error(url, error))
    }
}

pub(super) fn network_error(url: &str, reason: impl ToString) -> Error {
    Error::Network {
        url: url.to_owned(),
        reason: reason.to_string(),
    }
}
