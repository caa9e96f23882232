//! Which systems Microsoft builds ONNX Runtime for, and what to do on the others.

use std::env::consts::{ARCH, OS};

/// The version of ONNX Runtime that is fetched.
pub const RUNTIME_VERSION: &str = "1.32.0";
const RELEASES: &str = "https://github.com/microsoft/onnxruntime/releases";
/// The oldest release that is known to work. 1.22 loads, but can abort when a tower is opened.
const OLDEST_VERSION: &str = "1.23.2";
/// The last release for Intel Macs, and for macOS 13.4.
const OLDER_MAC_VERSION: &str = "1.23.2";

/// This system as `Wheel` names it. No wheel loads on musl, so that counts as another system.
pub(crate) const SYSTEM: (&str, &str) = if cfg!(target_env = "musl") {
    ("musl", ARCH)
} else {
    (OS, ARCH)
};

/// What ONNX Runtime needs on this kind of system, and where another library can be had.
pub fn runtime_advice() -> String {
    advice_for(SYSTEM)
}

pub(crate) fn advice_for(system: (&str, &str)) -> String {
    let own_build = format!("build release {OLDEST_VERSION} or later from source");
    match system {
        ("linux", "x86_64" | "aarch64") => format!(
            "Release {RUNTIME_VERSION}, from {RELEASES}, needs glibc 2.28 or later, as in Debian 10, \
             Ubuntu 20.04 and RHEL 8; on an older system use a container, or {own_build}"
        ),
        ("musl", _) => format!(
            "Microsoft has no build for musl, as on Alpine; use a system with glibc 2.28 or later, \
             or {own_build} and link shapeclip dynamically"
        ),
        ("macos", "aarch64") => format!(
            "Release {RUNTIME_VERSION}, from {RELEASES}, needs macOS 14 or later; on macOS 13.4 to 13.7 take \
             release {OLDER_MAC_VERSION}"
        ),
        ("macos", _) => format!(
            "The last release for Intel Macs is {OLDER_MAC_VERSION}, from {RELEASES}, which needs \
             macOS 13.4 or later"
        ),
        ("windows", "x86_64" | "aarch64") => format!(
            "Release {RUNTIME_VERSION}, from {RELEASES}, needs Windows 10 or later and the Visual \
             C++ runtime"
        ),
        _ => format!("Microsoft has no build for this system; {own_build}"),
    }
}
