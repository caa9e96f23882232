//! A hub on loopback whose answers for the weights can be made to go wrong.

use std::collections::{BTreeMap, VecDeque};
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use serde_json::json;
use sha2::Digest;
use shapeclip_models::Store;
use tempfile::TempDir;

use crate::{WEIGHTS, files_under, fixture};

pub const NAME: &str = "someone/tiny-clip";
pub const COMMIT: &str = "0123456789abcdef0123456789abcdef01234567";
const PAGE_FILES: usize = 2;

#[derive(Clone, Copy, Debug)]
pub enum Fault {
    /// Closes the connection after this many bytes of the body.
    Cut(usize),
    /// The same, but without having announced a length.
    CutUnannounced(usize),
    /// Sends nothing more after this many bytes of the body.
    Stall(usize),
    /// Never sends a status line.
    Silence,
    /// Sends an error page with this status.
    Status(u16),
    WrongContent,
    IgnoreRange,
    /// Waits before it answers.
    Slow,
    /// Sends the client to the same file under another host name, as the hub does with its CDN.
    Redirect,
}

pub struct State {
    pub commit: String,
    pub files: BTreeMap<String, Vec<u8>>,
    /// One is used up by each request for the weights.
    pub faults: VecDeque<Fault>,
    /// One is used up by each request for a listing whose path holds its word.
    pub listing_faults: VecDeque<(&'static str, Fault)>,
    /// Headers for answers of 429. One is used up by each request whose path holds its word.
    pub rate_limits: VecDeque<(&'static str, &'static str)>,
    /// The head of each request, in lower case.
    pub requests: Vec<String>,
}

pub struct MockHub {
    pub store: Store,
    pub dir: TempDir,
    state: Arc<Mutex<State>>,
}

impl MockHub {
    pub fn new() -> Self {
        Self::serving("tiny-clip", "")
    }

    /// Serves a fixture, with its graphs under `onnx_folder`.
    pub fn serving(name: &str, onnx_folder: &str) -> Self {
        let files = files_under(&fixture(name)).into_iter().map(|path| {
            let name = path.file_name().unwrap().to_str().unwrap();
            let folder = if name.ends_with(".onnx") {
                onnx_folder
            } else {
                ""
            };
            (format!("{folder}{name}"), std::fs::read(&path).unwrap())
        });
        let state = State {
            commit: COMMIT.into(),
            files: files.collect(),
            faults: [].into(),
            listing_faults: [].into(),
            rate_limits: [].into(),
            requests: vec![],
        };
        let state = Arc::new(Mutex::new(state));
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let dir = tempfile::tempdir().unwrap();
        let mut store = Store::isolated(dir.path());
        store.endpoint = format!("http://{}", listener.local_addr().unwrap());
        store.offline = false;
        store.stall_timeout = Duration::from_secs(60);
        let shared = Arc::clone(&state);
        std::thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let state = Arc::clone(&shared);
                std::thread::spawn(move || answer(stream, &state));
            }
        });
        Self { store, dir, state }
    }

    pub fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap()
    }

    pub fn requests_for_weights(&self) -> Vec<String> {
        self.state()
            .requests
            .iter()
            .filter(|head| head.contains(WEIGHTS))
            .cloned()
            .collect()
    }

    pub fn repository(&self) -> PathBuf {
        self.store.hub_cache_dir.join("models--someone--tiny-clip")
    }

    pub fn cached(&self, file: &str) -> PathBuf {
        self.repository().join("snapshots").join(COMMIT).join(file)
    }

    pub fn weights_blob(&self) -> PathBuf {
        self.repository()
            .join("blobs")
            .join(sha256(&self.state().files[WEIGHTS]))
    }

    pub fn has_intact(&self, file: &str) -> bool {
        std::fs::read(self.cached(file)).is_ok_and(|bytes| bytes == self.state().files[file])
    }
}

pub fn sha256(bytes: &[u8]) -> String {
    hex(&sha2::Sha256::digest(bytes))
}

fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

fn tree(files: &BTreeMap<String, Vec<u8>>, first: usize) -> String {
    let entries = files.iter().skip(first).take(PAGE_FILES).map(|(name, bytes)| {
        let git_hash = sha1::Sha1::new_with_prefix(format!("blob {}\0", bytes.len())).chain_update(bytes).finalize();
        let is_large = Path::new(name).extension().is_some_and(|end| end != "json");
        let lfs = is_large.then(|| json!({"oid": sha256(bytes)}));
        json!({"type": "file", "path": name, "size": bytes.len(), "oid": hex(&git_hash), "lfs": lfs})
    });
    json!(entries.collect::<Vec<_>>()).to_string()
}

fn answer(mut stream: TcpStream, state: &Mutex<State>) -> std::io::Result<()> {
    let lines = BufReader::new(&stream).lines().map_while(Result::ok);
    let head = lines
        .take_while(|line| !line.is_empty())
        .collect::<Vec<_>>()
        .join("\n")
        .to_lowercase();
    let path = head.split(' ').nth(1).unwrap_or_default();
    let mut headers = String::new();
    let (body, fault) = {
        let mut state = state.lock().unwrap();
        state.requests.push(head.clone());
        if let Some((_, limit)) = state
            .rate_limits
            .pop_front_if(|(word, _)| path.contains(*word))
        {
            return write!(
                stream,
                "HTTP/1.1 429 Mock\r\nConnection: close\r\n{limit}\r\n\r\n"
            );
        }
        let file = path.strip_prefix(&format!("/{NAME}/resolve/{}/", state.commit));
        let body = match path.strip_prefix(&format!("/api/models/{NAME}/")) {
            Some(call) if call.starts_with("tree/") => {
                let cursor = call.split_once("&cursor=");
                let first = cursor.map_or(0, |(_, first)| first.parse().unwrap());
                let next = first + PAGE_FILES;
                if next < state.files.len() {
                    let (host, path) = (stream.local_addr()?, path.split('?').next().unwrap());
                    headers = format!(
                        "Link: <http://{host}{path}?recursive=true&cursor={next}>; rel=\"next\"\r\n"
                    );
                }
                Some(tree(&state.files, first).into_bytes())
            }
            Some(_) => Some(json!({"sha": state.commit}).to_string().into_bytes()),
            None => file.and_then(|file| state.files.get(file).cloned()),
        };
        let fault = match file {
            Some(WEIGHTS) => state.faults.pop_front(),
            Some(_) => None,
            None => state
                .listing_faults
                .pop_front_if(|(word, _)| path.contains(*word))
                .map(|(_, fault)| fault),
        };
        (body, fault)
    };

    let range = head.lines().find_map(|line| {
        line.strip_prefix("range: bytes=")?
            .strip_suffix('-')?
            .parse()
            .ok()
    });
    let (mut status, mut body) = match (body, range) {
        (Some(body), Some(from)) if !matches!(fault, Some(Fault::IgnoreRange)) => {
            (206, body[from..].to_vec())
        }
        (Some(body), _) => (200, body),
        (None, _) => (404, b"not found".to_vec()),
    };
    match fault {
        Some(Fault::Status(code)) => (status, body) = (code, b"<html>No.</html>".to_vec()),
        Some(Fault::WrongContent) => *body.last_mut().unwrap() ^= 1,
        Some(Fault::Slow) => std::thread::sleep(Duration::from_millis(500)),
        Some(Fault::Silence) => return stream.read(&mut [0]).map(drop),
        Some(Fault::Redirect) => {
            (status, body) = (302, Vec::new());
            headers = format!(
                "Location: http://localhost:{}{path}\r\n",
                stream.local_addr()?.port()
            );
        }
        _ => {}
    }
    let length = match fault {
        Some(Fault::CutUnannounced(_)) => String::new(),
        _ => format!("Content-Length: {}\r\n", body.len()),
    };
    if let Some(Fault::Cut(bytes) | Fault::CutUnannounced(bytes) | Fault::Stall(bytes)) = fault {
        body.truncate(bytes);
    }
    write!(
        stream,
        "HTTP/1.1 {status} Mock\r\nConnection: close\r\n{headers}{length}\r\n"
    )?;
    stream.write_all(&body)?;
    if let Some(Fault::Stall(_)) = fault {
        // This returns when the client hangs up.
        return stream.read(&mut [0]).map(drop);
    }
    Ok(())
}
