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
    // SQLite's header counts the transactions that have changed the file.
    let transactions = [0, 1, 2].map(|index| {
        writeln!(child.stdin.as_ref().unwrap(), "in/{index:02}.obj").unwrap();
        rows.next().unwrap().unwrap();
        let header = fs::read(folder.path("c.db")).unwrap();
        u32::from_be_bytes(header[24..28].try_into().unwrap())
    });
    child.kill().unwrap();
    child.wait().unwrap();
    assert_eq!(transactions.map(|count| count - transactions[0]), [0, 1, 2]);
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
    for kilobytes in [64, 240] {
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
