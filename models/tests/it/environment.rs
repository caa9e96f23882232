//! What environment variables do. Each case runs in a child process, with no variable but its own.

use std::ffi::OsStr;
use std::process::Command;

use shapeclip_models::{Model, find_runtime};

use crate::mock_hub::{MockHub, NAME};
use crate::{WEIGHTS, files_under, quiet};

#[test]
#[ignore = "the other tests of this file run it as their child process"]
fn child() {
    let outcome = match std::env::var("TASK").as_deref() {
        Ok("model") => {
            Model::open(NAME, &quiet).and_then(|model| Ok(model.text_graph(&quiet)?.path))
        }
        Ok("runtime") => find_runtime(&quiet),
        _ => return,
    };
    match outcome {
        Ok(path) => println!("ok: {}", path.display()),
        Err(error) => println!("{}: {error}", error.code()),
    }
}

fn run(task: &str, variables: &[(&str, &dyn AsRef<OsStr>)]) -> String {
    let mut command = Command::new(std::env::current_exe().unwrap());
    command
        .args(["--exact", "environment::child", "--ignored", "--nocapture"])
        .env_clear();
    let output = command
        .env("TASK", task)
        .envs(variables.iter().copied())
        .output()
        .unwrap();
    String::from_utf8(output.stdout).unwrap()
}

#[cfg(unix)]
#[test]
fn hub_variables_are_honoured() {
    let hub = MockHub::new();
    let (home, cache) = (hub.dir.path(), hub.dir.path().join("ours"));
    let with = |name: &str, value: &dyn AsRef<OsStr>| {
        let common: [(&str, &dyn AsRef<OsStr>); 3] = [
            ("HF_ENDPOINT", &hub.store.endpoint),
            ("HF_HOME", &home),
            ("SHAPECLIP_CACHE_DIR", &cache),
        ];
        run("model", &[&common[..], &[(name, value)]].concat())
    };
    assert!(with("HF_HUB_OFFLINE", &"1").contains("offline: "));
    assert!(with("HF_TOKEN", &"secret\n").contains(&format!("ok: {}", cache.display())));
    assert!(hub.has_intact(WEIGHTS));
    assert!(hub.requests_for_weights()[0].contains("authorization: bearer secret"));
    assert!(with("HF_HUB_OFFLINE", &"true").contains("ok: "));
    assert!(with("HF_HUB_CACHE", &home.join("elsewhere")).contains("ok: "));
    assert!(home.join("elsewhere/models--someone--tiny-clip").is_dir());
}

#[cfg(unix)]
#[test]
fn runtime_problems_say_what_to_do() {
    use std::os::unix::fs::PermissionsExt;

    let dir = tempfile::tempdir().unwrap();
    let (bin, cache) = (dir.path(), dir.path().join("cache"));
    let with_library = |path: &dyn AsRef<OsStr>| {
        run(
            "runtime",
            &[
                ("PATH", &bin),
                ("SHAPECLIP_CACHE_DIR", &cache),
                ("ORT_DYLIB_PATH", path),
            ],
        )
    };
    let with_pip = |download: &str| {
        std::fs::write(
            bin.join("pip"),
            format!("#!/bin/sh\n[ $1 = --version ] && exit\n{download}\n"),
        )
        .unwrap();
        std::fs::set_permissions(bin.join("pip"), PermissionsExt::from_mode(0o755)).unwrap();
        with_library(&"")
    };
    let cases = [
        (
            with_library(&""),
            "pip, which would fetch it, was not found",
        ),
        (with_library(&""), "set ORT_DYLIB_PATH"),
        (
            with_pip("echo 'ERROR: no network' >&2; exit 1"),
            "ERROR: no network",
        ),
        (
            with_pip("echo something else > onnxruntime.whl"),
            "download_mismatch: ",
        ),
        (
            with_library(&bin.join("missing.so")),
            "missing.so, which is not a file",
        ),
        (with_library(&bin.join("pip")), "ok: "),
    ];
    let wrong: Vec<_> = cases
        .iter()
        .filter(|(output, expected)| !output.contains(expected))
        .collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
    assert!(
        files_under(&cache)
            .iter()
            .all(|file| file.ends_with("lock"))
    );
}
