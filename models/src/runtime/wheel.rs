//! Takes a library out of a Python wheel, at a pinned version and hash.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use crate::cache::entries;
use crate::digest::Digests;
use crate::lock::Lock;
use crate::platform::SYSTEM;
use crate::{Error, Progress, Result, write_atomically};

/// The libraries do not use Python, so one wheel a platform serves whichever Python runs pip.
const WHEEL_PYTHON: &str = "3.12";

pub(super) struct Package {
    /// For pip.
    pub name: &'static str,
    /// For people.
    pub title: &'static str,
    pub version: &'static str,
    /// Where the libraries lie inside a wheel.
    pub folder: &'static str,
    pub licence: &'static str,
    pub wheels: &'static [Wheel],
    /// The error that says how else to supply it.
    pub missing: fn(String) -> Error,
}

pub(super) struct Wheel {
    pub os: &'static str,
    pub arch: &'static str,
    pub platform_tag: &'static str,
    pub sha256: &'static str,
    pub library: &'static str,
    pub library_sha256: &'static str,
    /// Other libraries that it loads from its own folder.
    pub beside: &'static [&'static str],
}

impl Package {
    /// The library in the cache, which is fetched if it is missing or damaged.
    pub(super) fn cached(&self, cache_dir: &Path, progress: &dyn Fn(Progress)) -> Result<PathBuf> {
        let (os, arch) = SYSTEM;
        let wheel = self
            .wheels
            .iter()
            .find(|wheel| (wheel.os, wheel.arch) == SYSTEM)
            .ok_or_else(|| (self.missing)(format!("there is none to fetch for {os} on {arch}")))?;
        let dir = cache_dir
            .join(self.name)
            .join(format!("{}-{}", self.version, wheel.platform_tag));
        let dir = std::path::absolute(&dir).map_err(Error::reading(&dir))?;
        let library = dir.join(wheel.library);
        let is_intact = || Digests::remembering(cache_dir).matches(wheel.library_sha256, &library);
        if is_intact() {
            return Ok(library);
        }
        let _lock = Lock::take(&dir.join("lock"), self.title, progress)?;
        if !is_intact() {
            progress(Progress::FetchLibrary {
                name: self.title,
                version: self.version,
            });
            let scratch = tempfile::tempdir_in(&dir).map_err(Error::writing(&dir))?;
            let download = Download {
                name: self.name,
                version: self.version,
                python_version: WHEEL_PYTHON,
                platform_tag: wheel.platform_tag,
                missing: self.missing,
            };
            let file = pip_download(&download, scratch.path())?;
            verify(self.name, &file, wheel.sha256)?;
            unpack(self, wheel, &file, &dir)?;
        }
        Ok(library)
    }
}

/// One wheel, as pip is asked for it.
pub(super) struct Download<'a> {
    pub name: &'a str,
    pub version: &'a str,
    pub python_version: &'a str,
    pub platform_tag: &'a str,
    pub missing: fn(String) -> Error,
}

/// pip knows the user's index, proxy and certificates, so it does the download.
pub(super) fn pip_download(wheel: &Download, dir: &Path) -> Result<PathBuf> {
    let missing = wheel.missing;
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
        launcher.ok_or_else(|| missing("pip, which would fetch it, was not found. Install Python with pip, and run the command again".to_owned()))?;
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
            wheel.python_version,
            "--platform",
            wheel.platform_tag,
        ])
        .arg(format!("{}=={}", wheel.name, wheel.version))
        .env("PIP_DISABLE_PIP_VERSION_CHECK", "1")
        .output()
        .map_err(|error| {
            missing(format!(
                "pip did not start ({error}). Mend Python, and run the command again"
            ))
        })?;
    let file = entries(dir)
        .into_iter()
        .find(|path| path.extension().is_some_and(|end| end == "whl"));
    file.filter(|_| run.status.success()).ok_or_else(|| {
        let messages = String::from_utf8_lossy(&run.stderr);
        let last = messages
            .lines()
            .rfind(|line| !line.trim().is_empty())
            .unwrap_or("no message");
        missing(format!("`pip download` failed ({last}). Check the network and pip's index, and run the command again"))
    })
}

pub(super) fn verify(name: &str, file: &Path, sha256: &str) -> Result<()> {
    let actual = Digests::fresh()
        .sha256(file)
        .map_err(Error::reading(file))?;
    if actual != sha256 {
        return Err(Error::Mismatch {
            url: "pip's package index".to_owned(),
            expected: format!("SHA-256 {sha256}"),
            actual: format!("a wheel of {name} with SHA-256 {actual}"),
        });
    }
    Ok(())
}

fn unpack(package: &Package, wheel: &Wheel, file: &Path, dir: &Path) -> Result<()> {
    let extract = |member: &str| -> std::io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        zip::ZipArchive::new(File::open(file)?)?
            .by_name(member)?
            .read_to_end(&mut bytes)?;
        Ok(bytes)
    };
    let licence = extract(package.licence).map_err(Error::reading(file))?;
    write_atomically(&dir.join("LICENSE"), &licence)?;
    // The library comes last, since its checksum stands for them all.
    for name in wheel.beside.iter().chain([&wheel.library]) {
        let bytes = extract(&format!("{}/{name}", package.folder)).map_err(Error::reading(file))?;
        write_atomically(&dir.join(name), &bytes)?;
    }
    Ok(())
}
