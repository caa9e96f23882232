//! Runs the kernel in a process of its own, so that its crash or hang costs one file.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

use super::kernel::StepKernel;
use crate::context::Context;
use crate::error::{Cause, Error, Result};
use crate::text;

const SCRIPT: &str = include_str!("tessellate.py");
/// The script's exit codes.
const NO_KERNEL: i32 = 10;
const REFUSED: i32 = 11;
const OUT_OF_MEMORY: i32 = 12;
/// What Python needs to start. All else, such as keys and tokens, is withheld.
const PASSED_VARIABLES: [&str; 4] = ["PATH", "LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH", "SYSTEMROOT"];
const BETWEEN_CHECKS: Duration = Duration::from_millis(5);
const LONGEST_LOG_BYTES: u64 = 64 << 10;

/// Ended when dropped.
struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

pub(super) fn cannot_run(error: io::Error) -> Error {
    Cause::NoStepKernel(format!(
        "the CAD kernel for STEP files cannot be run: {error}. It needs Python, and a temporary \
         folder (TMPDIR) to write in"
    ))
    .into()
}

/// Turns the folder's `in.step` into `out.glb`, and gives what the kernel printed.
pub(super) fn tessellate(kernel: &StepKernel, folder: &Path, cx: &Context) -> Result<String> {
    // Only the limit on memory is worth a second try, so running out of time is no error here.
    let attempt = |limits: &crate::Limits| run(kernel, folder, limits.max_step_memory_bytes, cx);
    let Some(status) = cx.limits.decode(attempt)? else {
        let (seconds, unit) = (cx.limits.max_step_seconds, "seconds in the CAD kernel");
        return Err(Cause::LimitExceeded(seconds, unit, "max_step_seconds").into());
    };
    let mut log = Vec::new();
    File::open(folder.join("log"))
        .and_then(|file| file.take(LONGEST_LOG_BYTES).read_to_end(&mut log))
        .map_err(cannot_run)?;
    let log = text::string(&log).into_owned();
    match status.code() {
        Some(0) => Ok(log),
        Some(NO_KERNEL) => Err(Cause::NoStepKernel(format!(
            "the CAD kernel for STEP files does not load ({}). It needs the C++ runtime, and to \
             fit {}; delete {} if it is damaged",
            log.trim(),
            kernel.python.display(),
            kernel.folder.display()
        ))
        .into()),
        Some(REFUSED) => Err(Error::malformed("the CAD kernel finds no shape in it")),
        _ => Err(Error::malformed(format!(
            "the CAD kernel crashed on it ({status})"
        ))),
    }
}

/// None if its time ran out.
fn run(
    kernel: &StepKernel,
    folder: &Path,
    memory_bytes: u64,
    cx: &Context,
) -> Result<Option<ExitStatus>> {
    let seconds = cx.limits.max_step_seconds;
    let mut child = start(kernel, folder, seconds, memory_bytes).map_err(cannot_run)?;
    let started = Instant::now();
    let out_of_memory = || {
        let unit = "bytes of memory in the CAD kernel";
        Cause::LimitExceeded(memory_bytes, unit, "max_step_memory_bytes").into()
    };
    loop {
        cx.check_stop()?;
        if started.elapsed().as_secs() >= seconds {
            return Ok(None);
        }
        match child.0.try_wait().map_err(cannot_run)? {
            Some(status) if status.code() == Some(OUT_OF_MEMORY) => return Err(out_of_memory()),
            Some(status) => return Ok(Some(status)),
            None if peak_bytes(&child.0) > Some(memory_bytes) => return Err(out_of_memory()),
            None => std::thread::sleep(BETWEEN_CHECKS),
        }
    }
}

fn start(kernel: &StepKernel, folder: &Path, seconds: u64, bytes: u64) -> io::Result<Running> {
    let log = File::create(folder.join("log"))?;
    let passed = PASSED_VARIABLES.map(|name| Some((name, std::env::var_os(name)?)));
    let mut command = Command::new(&kernel.python);
    command
        // No module of the user's, or of the working folder, is ever imported.
        .args(["-I", "-S", "-B", "-c", SCRIPT])
        .arg(&kernel.folder)
        .args([seconds, bytes].map(|limit| limit.to_string()))
        .current_dir(folder)
        .env_clear()
        .envs(passed.into_iter().flatten())
        .envs(["TMPDIR", "TEMP"].map(|name| (name, folder)))
        .stdin(Stdio::null())
        .stdout(log.try_clone()?)
        .stderr(log);
    // A Ctrl-C is for the parent to act on, and must not look like a crash.
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(&mut command, 0);
    command.spawn().map(Running)
}

/// The peak of resident memory, which only Linux reports. A kernel whose allocation fails may skip
/// a face and go on, so this is what ends it, and the script sets `RLIMIT_AS` well above the limit.
fn peak_bytes(child: &Child) -> Option<u64> {
    let status = std::fs::read_to_string(format!("/proc/{}/status", child.id())).ok()?;
    let kilobytes = status.split_once("VmHWM:")?.1.split_whitespace().next()?;
    Some(kilobytes.parse::<u64>().ok()? << 10)
}
