//! A blocking client for OpenAI's chat completions protocol.

use std::net::IpAddr;
use std::time::Duration;

use serde_json::{Value, json};
use ureq::Agent;
use ureq::http::{Uri, uri::Authority};

use super::progress::Progress;
use crate::Error;

const MAX_RETRIES: u32 = 4;
const MAX_PAUSE: Duration = Duration::from_secs(120);
const MAX_REPLY_BYTES: u64 = 1 << 20;

/// An OpenAI-compatible server, and the model to ask there.
#[derive(Clone)]
#[non_exhaustive]
pub struct Endpoint {
    url: String,
    model: String,
    api_key: Option<String>,
    timeout: Duration,
}

impl Endpoint {
    /// `url` is the API's base, such as `http://localhost:8080/v1`.
    pub fn new(url: impl Into<String>, model: impl Into<String>) -> Self {
        Self {
            url: url.into(),
            model: model.into(),
            api_key: None,
            timeout: Duration::from_secs(120),
        }
    }

    /// Sends this key as a bearer token. An empty one counts as none.
    #[must_use]
    pub fn with_api_key(mut self, api_key: Option<String>) -> Self {
        self.api_key = api_key
            .map(|key| key.trim().to_owned())
            .filter(|key| !key.is_empty());
        self
    }

    /// The longest wait for one reply; 120 seconds unless set.
    #[must_use]
    pub fn with_timeout(mut self, timeout: Duration) -> Self {
        self.timeout = timeout;
        self
    }
}

// This is not derived, so that neither the API key nor credentials in the URL reach a log.
impl std::fmt::Debug for Endpoint {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Endpoint")
            .field("model", &self.model)
            .finish_non_exhaustive()
    }
}

pub(super) struct Client<'a> {
    endpoint: &'a Endpoint,
    agent: Agent,
    chat_url: String,
    host: String,
    takes_schema: bool,
}

struct HttpResponse {
    status: u16,
    retry_after: Option<Duration>,
    body: String,
}

impl<'a> Client<'a> {
    pub fn new(endpoint: &'a Endpoint) -> Result<Self, Error> {
        let (chat_url, host) = chat_url_and_host(&endpoint.url).ok_or_else(|| Error::Endpoint {
            host: format!("{:?}", endpoint.url),
            problem: "has no valid address; write it like http://localhost:8080/v1".to_owned(),
        })?;
        let config = shapeclip_models::http_config()
            // Labels and key go to the server that the user named, and to no other.
            .max_redirects(0)
            // Servers close idle connections while we pause, and a POST is not sent twice.
            .max_idle_connections(0)
            .timeout_global(Some(endpoint.timeout));
        // A proxy would resolve `localhost` to its own machine, so it is bypassed.
        let config = if is_this_machine(&host) {
            config.proxy(None)
        } else {
            config
        };
        Ok(Self {
            endpoint,
            agent: config.build().new_agent(),
            chat_url,
            host,
            takes_schema: true,
        })
    }

    /// The text of the model's answer, constrained to `schema` if the server supports that.
    pub fn chat(
        &mut self,
        messages: &Value,
        schema: &Value,
        progress: &mut impl FnMut(Progress<'_>),
    ) -> Result<String, Error> {
        let mut retries = 0;
        loop {
            let mut request = json!({ "model": self.endpoint.model, "messages": messages });
            if self.takes_schema {
                request["response_format"] = json!({
                    "type": "json_schema",
                    "json_schema": { "name": "captions", "strict": true, "schema": schema },
                });
            }
            let reply = self
                .post(&request)
                .map_err(|error| self.transport_error(&error))?;
            let pause = reply
                .retry_after
                .unwrap_or(Duration::from_secs(1 << retries));
            match reply.status {
                200 => return self.content(&reply),
                400 | 422 if self.takes_schema => self.takes_schema = false,
                408 | 429 | 500.. if retries < MAX_RETRIES && pause <= MAX_PAUSE => {
                    progress(Progress::Waiting {
                        status: reply.status,
                        pause,
                    });
                    std::thread::sleep(pause);
                    retries += 1;
                }
                _ => return Err(self.refusal(&reply)),
            }
        }
    }

    fn post(&self, request: &Value) -> Result<HttpResponse, ureq::Error> {
        let mut post = self
            .agent
            .post(&self.chat_url)
            .content_type("application/json");
        if let Some(key) = &self.endpoint.api_key {
            post = post.header("Authorization", format!("Bearer {key}"));
        }
        let mut response = post.send(request.to_string())?;
        let retry_after_secs = response
            .headers()
            .get("Retry-After")
            .and_then(|value| value.to_str().ok()?.parse().ok());
        let body = response
            .body_mut()
            .with_config()
            .limit(MAX_REPLY_BYTES)
            .read_to_vec()?;
        Ok(HttpResponse {
            status: response.status().as_u16(),
            retry_after: retry_after_secs.map(Duration::from_secs),
            body: String::from_utf8_lossy(&body).into_owned(),
        })
    }

    fn content(&self, reply: &HttpResponse) -> Result<String, Error> {
        let body: Value = serde_json::from_str(&reply.body).unwrap_or_default();
        let message = body
            .pointer("/choices/0/message")
            .ok_or_else(|| self.refusal(reply))?;
        Ok(message["content"].as_str().unwrap_or_default().to_owned())
    }

    fn refusal(&self, reply: &HttpResponse) -> Error {
        let body: Value = serde_json::from_str(&reply.body).unwrap_or_default();
        let mut said = body["error"]["message"]
            .as_str()
            .unwrap_or(&reply.body)
            .to_owned();
        if let Some(key) = &self.endpoint.api_key {
            said = said.replace(key, "[key]");
        }
        let said: String = said.chars().take(200).collect();
        let advice = match reply.status {
            200 => "that is no chat completion, so check the URL",
            300..=399 => "redirects are not followed, so give the final URL",
            401 | 403 => "check the API key",
            408 | 429 | 500.. => "run this again later to resume",
            _ => "check the URL and the model's name",
        };
        self.error(format!("answered {} {said:?}; {advice}", reply.status))
    }

    fn transport_error(&self, error: &ureq::Error) -> Error {
        match error {
            ureq::Error::Timeout(_) => {
                Error::EndpointTimeout { host: self.host.clone(), timeout: self.endpoint.timeout }
            }
            ureq::Error::Http(_) => self.error("cannot be sent this API key; check it for stray characters".to_owned()),
            _ => self.error(format!("failed ({error}); check the URL and that the server runs, then run this again to resume")),
        }
    }

    fn error(&self, problem: String) -> Error {
        Error::Endpoint {
            host: self.host.clone(),
            problem,
        }
    }
}

fn is_this_machine(host_and_port: &str) -> bool {
    host_and_port.parse::<Authority>().is_ok_and(|authority| {
        let host = authority.host().trim_matches(['[', ']']);
        host.eq_ignore_ascii_case("localhost")
            || host.parse().is_ok_and(|ip: IpAddr| ip.is_loopback())
    })
}

/// Accepts a bare server, an API base, or the full address of its chat completions.
fn chat_url_and_host(url: &str) -> Option<(String, String)> {
    let uri: Uri = url.trim().parse().ok()?;
    let scheme = uri
        .scheme_str()
        .filter(|scheme| ["http", "https"].contains(scheme))?;
    let authority = uri.authority()?.as_str();
    let path = uri.path().trim_end_matches('/');
    let base = if path.is_empty() {
        "/v1"
    } else {
        path.trim_end_matches("/chat/completions")
    };
    let query = uri
        .query()
        .map(|query| format!("?{query}"))
        .unwrap_or_default();
    let host = authority.rsplit('@').next()?.to_owned();
    Some((
        format!("{scheme}://{authority}{base}/chat/completions{query}"),
        host,
    ))
}
