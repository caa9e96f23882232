//! A catalog survives whatever ends its writer.

use std::{
    fs,
    io::{BufRead, BufReader, Write},
    process::Stdio,
    thread,
    time::Duration,
};

use crate::{Folder, QUICK};

/// Different shapes, with the answers of an undisturbed run over them.
fn collection() -> (Folder, Vec<serde_json::Value>) {
    let folder = Folder::with(&[]);
    for index in 0..16 {
        let text = format!(
            "v 0 0 0\nv 1 0 0\nv 0 0 1\nv 0.3 0.{} 0.3\nf 1 2 3\nf 1 2 4\nf 2 3 4\nf 3 1 4\n",
            30 + 4 * index
        );
        folder.write(format!("in/{index:02}.obj"), text);
    }
    let undisturbed = folder.ok(&format!("classify in {QUICK} --json")).answers();
    (folder, undisturbed)
}

fn tag() -> String {
    format!("classify in {QUICK} --json --catalog c.db")
}

fn assert_finishes(folder: &Folder, undisturbed: &[serde_json::Value]) {
    assert_eq!(folder.ok(&tag()).answers(), undisturbed);
    assert_eq!(
        folder
            .ok("search pyramid --catalog c.db --top 99 --json --sheet all.png")
            .rows()
            .len(),
        undisturbed.len()
    );
}

#[test]
fn kills_at_random_moments_lose_nothing() {
    let (folder, undisturbed) = collection();
    let mut random = fastrand::Rng::with_seed(8);
    for rows_first in [0, 0, 1, 3, 5, 7, 9] {
        let mut child = folder
            .command(&tag())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        let mut rows = BufReader::new(child.stdout.take().unwrap()).lines();
        assert_eq!(rows.by_ref().take(rows_first).count(), rows_first);
        thread::sleep(Duration::from_micros(random.u64(..120_000)));
        child.kill().unwrap();
        child.wait().unwrap();
    }
    assert_finishes(&folder, &undisturbed);
}

#[test]
fn a_file_costs_one_transaction_which_ends_before_its_row_is_printed() {
    let (folder, undisturbed) = collection();
    let mut child = folder
        .command(&format!("classify - {QUICK} --json --catalog c.db"))
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    let mut rows = BufReader::new(child.stdout.take().unwrap()).lines();
    let mut ask = |index: usize| {
        writeln!(child.stdin.as_ref().unwrap(), "in/{index:02}.obj").unwrap();
        rows.next().unwrap().unwrap();
    };
    ask(0);
    // While a reader is open, the log keeps every frame. One that ends a transaction gives the file's size.
    let reader = rusqlite::Connection::open(folder.path("c.db")).unwrap();
    reader
        .execute_batch("BEGIN; SELECT count(*) FROM files")
        .unwrap();
    let transactions = [1, 2].map(|index| {
        ask(index);
        let log = fs::read(folder.path("c.db-wal")).unwrap();
        let page_bytes = u32::from_be_bytes(log[8..12].try_into().unwrap()) as usize;
        log[32..]
            .chunks(24 + page_bytes)
            .filter(|frame| frame[4..8] != [0; 4])
            .count()
    });
    child.kill().unwrap();
    child.wait().unwrap();
    assert_eq!(transactions, [1, 2]);
    drop(reader);
    assert_eq!(folder.ok("list --catalog c.db --json").rows().len(), 3);
    let other_question =
        format!("classify in/00.obj in/01.obj in/02.obj {QUICK},lamp --catalog c.db");
    folder.ok(&other_question).notes(" 0 new views");
    assert_finishes(&folder, &undisturbed);
}

/// A limit on file size fails writes as a full disk does, and needs no privilege to set up.
#[cfg(unix)]
#[test]
fn a_full_disk_is_an_error_and_the_rerun_finishes() {
    let (folder, undisturbed) = collection();
    for kilobytes in [64, 480] {
        let script = format!(
            "-c 'trap \"\" XFSZ; ulimit -f {kilobytes}; exec \"$0\" {}' '{}'",
            tag(),
            env!("CARGO_BIN_EXE_shapeclip")
        );
        let full = crate::Ran::from(folder.command_of("bash", &script).output().unwrap());
        assert!(full.notes("catalog c.db").status == 1 && full.rows().len() < undisturbed.len());
    }
    assert_finishes(&folder, &undisturbed);
}

#[test]
fn two_writers_at_once_lose_nothing() {
    let (folder, undisturbed) = collection();
    thread::scope(|scope| {
        for shard in ["0/2", "1/2"] {
            let folder = &folder;
            scope.spawn(move || folder.ok(&format!("{} --shard {shard}", tag())));
        }
    });
    assert_eq!(
        folder.ok(&tag()).notes("0 new views").answers(),
        undisturbed
    );
}

/// The system kills a program at its first write past `ulimit -f`, unless that signal is ignored.
#[cfg(unix)]
#[test]
fn a_merge_that_is_killed_or_fills_the_disk_leaves_no_copy_and_names_the_right_place() {
    let folder = Folder::with(&[("in/a.obj", "chair")]);
    folder.write(
        "db/old.db",
        include_bytes!("../fixtures/format-3/catalog.db"),
    );
    folder.ok(&format!("classify in {QUICK} --catalog db/target.db"));
    folder.ok("merge db/old.db --catalog db/source.db");
    for (source, trap) in [("source", ""), ("old", ""), ("source", "trap \"\" XFSZ;")] {
        let script = format!(
            "-c '{trap} ulimit -c 0 -f 128; exec \"$0\" merge db/{source}.db --catalog db/target.db' '{}'",
            env!("CARGO_BIN_EXE_shapeclip")
        );
        let mut merge = folder.command_of("bash", &script);
        let ran = crate::Ran::from(merge.env("TMPDIR", folder.path("db")).output().unwrap());
        assert_ne!(ran.status, 0);
        if !trap.is_empty() {
            assert!(
                !ran.notes("catalog db/target.db")
                    .stderr
                    .contains("source.db")
            );
        }
        for catalog in ["source", "old"] {
            assert_eq!(folder.listed(&format!("db/{catalog}.db")).len(), 7);
        }
        assert_eq!(folder.listed("db/target.db").len(), 1);
        assert_eq!(
            fs::read_dir(folder.path("db")).unwrap().count(),
            3,
            "{source}"
        );
    }
}

/// Root may write anywhere, so it runs a copy of the program as nobody.
#[cfg(unix)]
#[test]
fn a_catalog_is_read_where_nothing_can_be_written_and_nothing_is_left_beside_it() {
    use std::os::unix::{
        fs::{MetadataExt, PermissionsExt},
        process::CommandExt,
    };

    let folder = Folder::with(&[("in/a.obj", "chair"), ("in/b.obj", "chair")]);
    fs::create_dir(folder.path("d b?#")).unwrap();
    folder.ok(&format!("classify in {QUICK} --catalog 'd b?#/c.db'"));
    fs::copy(env!("CARGO_BIN_EXE_shapeclip"), folder.path("program")).unwrap();
    let set_mode = |name: &str, mode| {
        fs::set_permissions(folder.path(name), fs::Permissions::from_mode(mode)).unwrap()
    };
    set_mode("", 0o755);
    for (folder_mode, file_mode) in [(0o555, 0o444), (0o555, 0o666), (0o777, 0o444)] {
        set_mode("d b?#", folder_mode);
        set_mode("d b?#/c.db", file_mode);
        for (command, lines) in [
            ("list", 2),
            ("duplicates --json", 1),
            ("prune --dry-run", 1),
        ] {
            let mut command = folder.command_of(
                folder.path("program"),
                &format!("{command} --catalog 'd b?#/c.db'"),
            );
            if folder.path("in").metadata().unwrap().uid() == 0 {
                command.uid(65534);
            }
            let ran = crate::Ran::from(command.output().unwrap());
            assert_eq!(
                (ran.status, ran.stdout.lines().count()),
                (0, lines),
                "{}",
                ran.stderr
            );
            assert_eq!(fs::read_dir(folder.path("d b?#")).unwrap().count(), 1);
        }
    }
}
