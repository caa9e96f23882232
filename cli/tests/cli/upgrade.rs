//! A catalog that the first release wrote stays whole, whatever is done with it.

use std::{fs, thread};

use serde_json::Value;
use shapeclip::Score;
use shapeclip_catalog::{Catalog, FORMAT_VERSION, Source};

use crate::{Folder, QUICK, Ran, stored::Rows};

const CATALOG: &[u8] = include_bytes!("../fixtures/first-release/catalog.db");
const ANSWERS: &str = include_str!("../fixtures/first-release/answers.tsv");
const HITS: &str = include_str!("../fixtures/first-release/search.jsonl");
const HITS_SHEET: &[u8] = include_bytes!("../fixtures/first-release/search.png");
const SEARCH: &str = "search 'a cup of tea' --json --sheet hits.png --catalog";

/// The catalog as `old.db`, and its meshes in `shapes`, which is another place than it knows.
fn old() -> Folder {
    let folder = Folder::with(&[
        ("shapes/chair.obj", "chair"),
        ("shapes/guitar.obj", "guitar"),
        ("shapes/mug.obj", "mug"),
    ]);
    folder.write("old.db", CATALOG);
    folder
}

/// Each run's flags, with what it printed.
fn released_runs() -> Vec<(&'static str, Vec<Value>)> {
    let lines = Vec::from_iter(ANSWERS.lines().map(|line| line.split_once('\t').unwrap()));
    let runs = lines.chunk_by(|a, b| a.0 == b.0).map(|run| {
        let printed = Ran {
            status: 0,
            stdout: String::from_iter(run.iter().map(|(_, row)| format!("{row}\n"))),
            stderr: String::new(),
        };
        (run[0].0, printed.answers())
    });
    runs.collect()
}

/// Every column of format 1 but the stamp, table by table.
fn contents(folder: &Folder, catalog: &str) -> Vec<Rows> {
    [
        "shape, pipeline, view, embedding FROM views",
        "shape, model, model_name, embedding FROM shapes",
        "shape, jpeg FROM thumbnails",
        "shape, question, first_up, prediction, scores FROM results",
        "path, member, shape, first_up, warnings, companions FROM files",
    ]
    .map(|what| folder.select(catalog, &format!("SELECT {what}")))
    .into()
}

#[track_caller]
fn assert_whole(folder: &Folder, catalog: &str) {
    folder.write("original.db", CATALOG);
    let (original, now) = (contents(folder, "original.db"), contents(folder, catalog));
    for (table, (original, now)) in original.iter().zip(now).enumerate() {
        assert!(original.len() >= 3);
        assert!(
            original.iter().all(|row| now.contains(row)),
            "table {table}"
        );
    }
    let check = folder.select(catalog, "PRAGMA integrity_check");
    assert_eq!(check, [["ok".to_owned().into()]]);
}

fn version(folder: &Folder, catalog: &str) -> i32 {
    folder.number(catalog, "PRAGMA user_version") as i32
}

#[test]
fn it_is_searched_as_before_and_without_a_write() {
    let folder = old();
    let hits = folder.ok(&format!("{SEARCH} old.db")).rows();
    assert_eq!(hits.len(), 3);
    for (hit, released) in hits.iter().zip(HITS.lines()) {
        let released: Value = serde_json::from_str(released).unwrap();
        assert_eq!(hit["file"], released["file"]);
        let [now, then] = [hit, &released].map(|hit| hit["score"].as_f64().unwrap());
        assert!((now - then).abs() < 1e-4, "{now} and {then}");
    }
    let sheet = image::open(folder.path("hits.png")).unwrap();
    assert!(sheet == image::load_from_memory(HITS_SHEET).unwrap());
    folder.ok("prune --dry-run --catalog old.db");
    folder.ok("merge old.db --catalog new.db");
    assert!(fs::read(folder.path("old.db")).unwrap() == CATALOG);
}

#[test]
fn its_views_are_found_and_give_its_answers_again() {
    let folder = old();
    let runs = released_runs();
    assert_eq!(runs.len(), 6);
    for (flags, released) in runs {
        let ran = folder.ok(&format!("classify shapes --catalog old.db --json {flags}"));
        assert_eq!(
            (ran.count("new views"), ran.rows().len()),
            (0, 3),
            "{flags}"
        );
        for (now, then) in ran.rows().iter().zip(&released) {
            assert_eq!(
                (&now["label"], &now["up"]),
                (&then["label"], &then["up"]),
                "{flags}"
            );
            // `general` has grown, so only given labels share a view's score as they did.
            if flags.contains("--label") {
                let [now, then] = [now, then].map(|row| row["views"][0]["score"].as_f64());
                assert!((now.unwrap() - then.unwrap()).abs() < 1e-3, "{flags}");
            }
        }
    }
}

#[test]
fn classifying_upgrades_it_and_leaves_every_row() {
    let folder = old();
    let portraits = folder.portraits("old.db");
    // Under their old names, the files would count as moved, and take their rows along.
    for name in ["chair", "guitar", "mug"] {
        folder.rename(
            &format!("shapes/{name}.obj"),
            &format!("shapes/{name} 2.obj"),
        );
    }
    folder.ok("classify shapes --catalog old.db");
    folder.ok("classify shapes --catalog old.db --clay --labels red,green");
    assert_eq!(version(&folder, "old.db"), FORMAT_VERSION);
    assert_whole(&folder, "old.db");
    assert!(folder.portraits("old.db") == portraits);
}

#[test]
fn its_files_keep_their_last_answers_and_gain_embeddings_on_a_rerun() {
    let folder = old();
    let catalog = Catalog::open(folder.path("old.db")).unwrap();
    let runs = released_runs();
    for released in &runs.last().unwrap().1 {
        let source = Source::new(released["file"].as_str().unwrap(), None);
        let answer = catalog.answer(&source).unwrap().unwrap();
        let best: Score = serde_json::from_value(released["scores"][0].clone()).unwrap();
        assert_eq!(answer.prediction.scores, [best]);
        assert!(catalog.question(&answer.question).unwrap().is_none());
    }

    // The first run's labels gave each shape the vector that its search row was made from.
    let source = Source::new(folder.path("shapes/mug.obj"), None);
    let embedding = |name: &str| {
        folder.ok(&format!("classify shapes --catalog {name} {}", runs[0].0));
        let answer = Catalog::open(folder.path(name)).unwrap().answer(&source);
        answer.unwrap().unwrap().prediction.embedding
    };
    let (adopted, fresh) = (embedding("old.db"), embedding("new.db"));
    let cosine: f32 = adopted.iter().zip(&fresh).map(|(a, b)| a * b).sum();
    assert!((cosine - 1.0).abs() < 0.01, "{cosine}");
}

#[test]
fn a_refusal_drops_only_those_of_its_files_that_have_changed() {
    let folder = old();
    let here = folder.path("").canonicalize().unwrap();
    let moved = format!("CAST('{}' || CAST(path AS TEXT) AS BLOB)", here.display());
    folder.select("old.db", &format!("UPDATE files SET path = {moved}"));
    folder.write("shapes/mug.obj", "");
    let ran = folder.run("classify shapes --catalog old.db --max-triangles 10");
    ran.notes("1 empty, 2 limit_exceeded");
    assert_eq!(folder.count("old.db", "files"), 2);
}

#[test]
fn it_merges_with_a_new_one_in_both_directions() {
    let folder = old();
    folder.write("more/sofa.obj", crate::example("sofa"));
    folder.ok(&format!("classify more {QUICK} --catalog new.db"));
    fs::copy(folder.path("new.db"), folder.path("into-new.db")).unwrap();
    folder.write("into-old.db", CATALOG);
    folder.ok("merge old.db --catalog into-new.db");
    folder.ok("merge new.db --catalog into-old.db");
    for merged in ["into-new.db", "into-old.db"] {
        assert_whole(&folder, merged);
        let sofa = Source::new(folder.path("more/sofa.obj"), None);
        let answer = Catalog::open(folder.path(merged)).unwrap().answer(&sofa);
        assert_eq!(answer.unwrap().unwrap().prediction.scores.len(), 4);
        assert_eq!(folder.ok(&format!("{SEARCH} {merged}")).rows().len(), 4);
        let rerun = format!("classify shapes more {QUICK} --catalog {merged}");
        assert_eq!(folder.ok(&rerun).count("new views"), 0);
    }
    let leftovers = fs::read_dir(folder.path("")).unwrap().flatten();
    assert!(!{ leftovers }.any(|file| file.file_name().to_string_lossy().starts_with('.')));
}

/// The system kills a program at its first write past `ulimit -f`. As that limit grows, the kill
/// moves through the log, and then through the pages of the catalog itself.
#[cfg(unix)]
#[test]
fn a_kill_at_any_point_of_the_upgrade_leaves_it_whole() {
    let folder = old();
    let (mut kills, mut half_written) = (0, 0);
    for kilobytes in (0..).step_by(8) {
        folder.write("old.db", CATALOG);
        let script = format!(
            "-c 'ulimit -c 0 -f {kilobytes}; exec \"$0\" merge old.db --catalog old.db' '{}'",
            env!("CARGO_BIN_EXE_shapeclip")
        );
        let status = folder.command_of("bash", &script).status().unwrap();
        if status.success() {
            break;
        }
        assert_eq!(status.code(), None, "it ends by the signal");
        kills += 1;
        half_written += usize::from(fs::read(folder.path("old.db")).unwrap() != CATALOG);
        let left = Catalog::open(folder.path("old.db"))
            .unwrap()
            .format_version();
        assert!([1, FORMAT_VERSION].contains(&left.unwrap()));
        assert_whole(&folder, "old.db");
        drop(Catalog::open_or_create(folder.path("old.db")).unwrap());
        assert_eq!(version(&folder, "old.db"), FORMAT_VERSION);
        assert_whole(&folder, "old.db");
    }
    assert!(0 < half_written && half_written < kills);
}

#[test]
fn many_may_upgrade_it_at_once() {
    let folder = old();
    for _ in 0..5 {
        folder.write("old.db", CATALOG);
        thread::scope(|scope| {
            for _ in 0..6 {
                scope.spawn(|| folder.ok("merge old.db --catalog old.db"));
            }
        });
        assert_eq!(version(&folder, "old.db"), FORMAT_VERSION);
        assert_whole(&folder, "old.db");
    }
}

#[test]
fn a_catalog_that_a_later_release_upgrades_meanwhile_is_not_written_to() {
    let folder = old();
    let catalog = Catalog::open_or_create(folder.path("old.db")).unwrap();
    let later = format!("PRAGMA user_version = {}", FORMAT_VERSION + 1);
    folder.select("old.db", &later);
    assert_eq!(
        catalog.prune(Default::default()).unwrap_err().code(),
        "catalog_too_new"
    );
}
