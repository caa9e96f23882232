//! Finds ONNX Runtime's library, or takes it from Microsoft's own wheel.

use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use crate::cache::{entries, lock, path_variable};
use crate::digest::Digests;
use crate::{Error, Progress, Result, Store, cache_dir, write_atomically};

/// The version of ONNX Runtime that is fetched.
pub const RUNTIME_VERSION: &str = "1.32.0";

/// The library does not use Python, so one wheel a platform serves whichever Python runs pip.
const WHEEL_PYTHON: &str = "3.12";

struct Wheel {
    os: &'static str,
    arch: &'static str,
    platform_tag: &'static str,
    sha256: &'static str,
    library: &'static str,
    library_sha256: &'static str,
}

const WHEELS: [Wheel; 5] = [
    Wheel {
        os: "linux",
        arch: "x86_64",
        platform_tag: "manylinux_2_28_x86_64",
        sha256: "99e1074c4b2197accd5073052a465361be17b89c093b8ffb6e6bd8f986c52df8",
        library: "libonnxruntime.so.1.32.0",
        library_sha256: "6c1585d1bbf45b0712ea4a21b705c5fcb4ba04ff2e30f1fbf81a49faf658638f",
    },
    Wheel {
        os: "linux",
        arch: "aarch64",
        platform_tag: "manylinux_2_28_aarch64",
        sha256: "e36c187006e7a7c8b8d6d57f1a209dd63f52430dca6c282b177718ad6b841054",
        library: "libonnxruntime.so.1.32.0",
        library_sha256: "49852228a93995158b2a813d4df487d47a1b76b0eaa894507ef49e91b6d7954a",
    },
    Wheel {
        os: "macos",
        arch: "aarch64",
        platform_tag: "macosx_14_0_arm64",
        sha256: "d52510bbbcc880c13b826f7d75cdf33ac5cf0bb864d960000fc29ce73f0cb83e",
        library: "libonnxruntime.1.32.0.dylib",
        library_sha256: "fa585fabbea65b823b9a8f7e27d46aee3989d1be7e36b528203d3a1fd613aae7",
    },
    Wheel {
        os: "windows",
        arch: "x86_64",
        platform_tag: "win_amd64",
        sha256: "efe7456952c243a05a53d5b8732953625144642c2f3989094277f6217f0c0c40",
        library: "onnxruntime.dll",
        library_sha256: "443c0065fcdba17618ddef05050308f4b471893c5c7da0337d6957c9073ad8a7",
    },
    Wheel {
        os: "windows",
        arch: "aarch64",
        platform_tag: "win_arm64",
        sha256: "64d394c69d561af3efd4d4f49dcac8f11d0ce135a20701c16d53b74056cd4cf8",
        library: "onnxruntime.dll",
        library_sha256: "a5c1951a7d495fa0c22a0865fe36981fe67f9d5dc7ba3893c20fa7266dd1e994",
    },
];

/// The path of ONNX Runtime's library: `ORT_DYLIB_PATH` if that is set, else the one in the cache,
/// which is fetched with `pip download` if it is missing or damaged.
pub fn find_runtime(progress: &dyn Fn(Progress)) -> Result<PathBuf> {
    match path_variable("ORT_DYLIB_PATH") {
        Some(path) if path.is_file() => std::path::absolute(&path).map_err(Error::reading(&path)),
        // A bare name is for the system's loader to find.
        Some(path) if path.components().count() == 1 && !path.exists() => Ok(path),
        Some(path) => Err(missing(format!(
            "ORT_DYLIB_PATH is {}, which is not a file",
            path.display()
        ))),
        None => cached_runtime(&cache_dir(), progress),
    }
}

impl Store {
    /// The copy of ONNX Runtime in this store's cache, fetched if it is missing or damaged.
    pub fn runtime(&self, progress: &dyn Fn(Progress)) -> Result<PathBuf> {
        cached_runtime(&self.cache_dir, progress)
    }
}

fn missing(reason: String) -> Error {
    Error::NoRuntime { reason }
}

fn cached_runtime(cache_dir: &Path, progress: &dyn Fn(Progress)) -> Result<PathBuf> {
    use std::env::consts::{ARCH, OS};
    let wheel = WHEELS
        .iter()
        .find(|wheel| wheel.os == OS && wheel.arch == ARCH);
    let wheel =
        wheel.ok_or_else(|| missing(format!("no wheel is on record for {OS} on {ARCH}")))?;
    let dir = cache_dir
        .join("onnxruntime")
        .join(format!("{RUNTIME_VERSION}-{}", wheel.platform_tag));
    let dir = std::path::absolute(&dir).map_err(Error::reading(&dir))?;
    let library = dir.join(wheel.library);
    let is_intact = || Digests::remembering(cache_dir).matches(wheel.library_sha256, &library);
    if is_intact() {
        return Ok(library);
    }
    let _lock = lock(&dir.join("lock"), "ONNX Runtime", progress)?;
    if !is_intact() {
        progress(Progress::FetchRuntime {
            version: RUNTIME_VERSION,
        });
        let scratch = tempfile::tempdir_in(&dir).map_err(Error::writing(&dir))?;
        unpack(wheel, &pip_download(wheel, scratch.path())?, &dir)?;
    }
    Ok(library)
}

/// pip knows the user's index, proxy and certificates, so it does the download.
fn pip_download(wheel: &Wheel, dir: &Path) -> Result<PathBuf> {
    let launchers: [&[&str]; 5] = [
        &["python3", "-m", "pip"],
        &["python", "-m", "pip"],
        &["py", "-m", "pip"],
        &["pip3"],
        &["pip"],
    ];
    let pip = |launcher: &[&str]| {
        let mut command = Command::new(launcher[0]);
        // `-m` searches the working folder first, and the user's may hold anybody's `pip.py`.
        command
            .args(&launcher[1..])
            .current_dir(dir)
            .stdin(Stdio::null());
        command
    };
    let works = |launcher: &&[&str]| {
        pip(launcher)
            .arg("--version")
            .output()
            .is_ok_and(|run| run.status.success())
    };
    let launcher = launchers.into_iter().find(works);
    let launcher =
        launcher.ok_or_else(|| missing("pip, which would fetch it, was not found".to_owned()))?;
    let run = pip(launcher)
        .args([
            "download",
            "--quiet",
            "--no-input",
            "--no-deps",
            "--only-binary=:all:",
            "--dest=.",
        ])
        .args([
            "--python-version",
            WHEEL_PYTHON,
            "--platform",
            wheel.platform_tag,
        ])
        .arg(format!("onnxruntime=={RUNTIME_VERSION}"))
        .env("PIP_DISABLE_PIP_VERSION_CHECK", "1")
        .output()
        .map_err(|error| missing(format!("pip did not start ({error})")))?;
    let file = entries(dir)
        .into_iter()
        .find(|path| path.extension().is_some_and(|end| end == "whl"));
    file.filter(|_| run.status.success()).ok_or_else(|| {
        let messages = String::from_utf8_lossy(&run.stderr);
        let last = messages
            .lines()
            .rfind(|line| !line.trim().is_empty())
            .unwrap_or("no message");
        missing(format!("`pip download` failed ({last})"))
    })
}

fn unpack(wheel: &Wheel, file: &Path, dir: &Path) -> Result<()> {
    let actual = Digests::fresh()
        .sha256(file)
        .map_err(Error::reading(file))?;
    if actual != wheel.sha256 {
        return Err(Error::Mismatch {
            url: "pip's package index".to_owned(),
            expected: format!("SHA-256 {}", wheel.sha256),
            actual: format!("an onnxruntime wheel with SHA-256 {actual}"),
        });
    }
    let extract = |member: &str| -> std::io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        zip::ZipArchive::new(File::open(file)?)?
            .by_name(member)?
            .read_to_end(&mut bytes)?;
        Ok(bytes)
    };
    let licence = extract("onnxruntime/LICENSE").map_err(Error::reading(file))?;
    fs::write(dir.join("LICENSE"), licence).map_err(Error::writing(dir))?;
    let library =
        extract(&format!("onnxruntime/capi/{}", wheel.library)).map_err(Error::reading(file))?;
    write_atomically(&dir.join(wheel.library), &library)
}
