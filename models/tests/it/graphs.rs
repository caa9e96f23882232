use std::fs;
use std::sync::atomic::{AtomicUsize, Ordering};

use shapeclip_models::{Model, Progress, Store, write_atomically};
use tempfile::TempDir;

use crate::{DAMAGES, files_under, fixture, quiet};

fn tiny_model() -> (Model, TempDir) {
    let dir = tempfile::tempdir().unwrap();
    let model = Store::isolated(dir.path()).open(fixture("tiny-clip").to_str().unwrap(), &quiet);
    (model.unwrap(), dir)
}

#[test]
fn graph_is_built_when_needed_and_once_for_all_who_ask() {
    let (model, dir) = tiny_model();
    assert!(files_under(dir.path()).is_empty());
    let builds = AtomicUsize::new(0);
    let count = |event: Progress| {
        if let Progress::BuildGraph { graph } = event {
            assert_eq!(graph, "text-float32");
            builds.fetch_add(1, Ordering::Relaxed);
            std::thread::sleep(std::time::Duration::from_millis(200));
        }
    };
    std::thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| assert!(model.text_graph(&count).unwrap().path.is_file()));
        }
    });
    model.text_graph(&count).unwrap();
    assert_eq!(builds.into_inner(), 1);
}

#[test]
fn damaged_graph_is_built_again() {
    let (model, _dir) = tiny_model();
    let path = model.text_graph(&quiet).unwrap().path;
    let mut failures = Vec::new();
    for file in ["onnx", "onnx_data", "sha256"].map(|extension| path.with_extension(extension)) {
        let intact = fs::read(&file).unwrap();
        for (what, damage) in DAMAGES {
            damage(&file);
            if model.text_graph(&quiet).is_err() || fs::read(&file).ok().as_ref() != Some(&intact) {
                failures.push((file.clone(), what));
            }
        }
    }
    assert_eq!(failures, []);
}

#[cfg(target_os = "linux")]
#[test]
fn full_disk_leaves_no_graph() {
    let (model, _dir) = tiny_model();
    let path = model.text_graph(&quiet).unwrap().path;
    fs::remove_dir_all(model.derived_dir()).unwrap();
    fs::create_dir(model.derived_dir()).unwrap();
    std::os::unix::fs::symlink("/dev/full", path.with_extension("onnx_data.incomplete")).unwrap();
    let error = model.text_graph(&quiet).unwrap_err();
    assert!(error.to_string().contains("No space left"), "{error}");
    assert!(
        ["onnx", "onnx_data", "sha256"]
            .iter()
            .all(|extension| !path.with_extension(extension).exists())
    );
    assert!(model.text_graph(&quiet).unwrap().path.is_file());
}

#[test]
fn atomic_write_replaces_a_file_and_cleans_up_after_a_failure() {
    let dir = tempfile::tempdir().unwrap();
    let path = dir.path().join("new/file");
    for content in ["a long first version", "second"] {
        write_atomically(&path, content.as_bytes()).unwrap();
        assert_eq!(fs::read_to_string(&path).unwrap(), content);
    }
    assert_eq!(
        write_atomically(&dir.path().join("new"), b"x")
            .unwrap_err()
            .code(),
        "write_failed"
    );
    assert_eq!(files_under(dir.path()), [path]);
}
