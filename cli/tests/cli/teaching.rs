//! The user's own labels, and what the other shapes learn from them.

use std::{fs, process::Stdio, thread, time::Duration};

use serde_json::{Value, json};

use crate::{Folder, QUICK, Ran, example, zip_of};

/// It is left out, so a mesh on it is another shape when all is drawn.
pub const FLOOR: &str = "v -300 0 -300\nv 300 0 -300\nv 300 0 300\nv -300 0 300\nf -4 -3 -2 -1\n";

/// An example mesh with every vertex changed.
pub fn changed(name: &str, change: impl Fn([f64; 3]) -> [f64; 3]) -> String {
    let line = |line: &str| match line.strip_prefix("v ") {
        Some(numbers) => {
            let numbers = Vec::from_iter(numbers.split(' ').map(|number| number.parse().unwrap()));
            let [x, y, z] = change([numbers[0], numbers[1], numbers[2]]);
            format!("v {x} {y} {z}\n")
        }
        None => format!("{line}\n"),
    };
    String::from_utf8(example(name))
        .unwrap()
        .lines()
        .map(line)
        .collect()
}

pub fn taller(name: &str) -> String {
    changed(name, |[x, y, z]| [x, 1.05 * y, z])
}

/// A chair, a guitar and two mugs that are nearly the same, classified into `c.db`.
pub fn library() -> Folder {
    let folder = Folder::with(&[
        ("in/chair.obj", "chair"),
        ("in/guitar.obj", "guitar"),
        ("in/mug.obj", "mug"),
    ]);
    folder.write("in/tall.obj", taller("mug"));
    folder.classify("");
    folder
}

impl Folder {
    fn classify(&self, flags: &str) -> Ran {
        self.ok(&format!(
            "classify in {QUICK} --json --catalog c.db {flags}"
        ))
    }

    pub fn listed(&self, catalog: &str) -> Vec<String> {
        told(&self.ok(&format!("list --json --catalog {catalog}")))
    }
}

/// Each row's file name, label and source.
pub fn told(ran: &Ran) -> Vec<String> {
    let line = |row: &Value| {
        let [file, label, source] =
            ["file", "label", "source"].map(|key| row[key].as_str().unwrap());
        format!("{} {label} {source}", file.rsplit('/').next().unwrap())
    };
    ran.rows().iter().map(line).collect()
}

#[test]
fn a_correction_teaches_its_like_with_no_new_view_and_can_be_taken_back() {
    let folder = library();
    let (before, listed) = (folder.classify("").answers(), folder.listed("c.db"));
    folder.ok("tag in/mug.obj --label ' =Bob/杯 ' --catalog c.db");
    assert_eq!(
        folder.listed("c.db")[2..],
        ["mug.obj =Bob/杯 user", "tall.obj =Bob/杯 examples"]
    );

    let ran = folder.classify("--csv t.csv");
    let taught = ["mug.obj =Bob/杯 user", "tall.obj =Bob/杯 examples"];
    assert_eq!(
        (&told(&ran)[2..], ran.count("new views")),
        (&taught.map(String::from)[..], 0)
    );
    assert_eq!(ran.answers()[..2], before[..2]);
    assert_eq!(ran.rows()[3]["zero_shot"]["label"], "mug");
    assert_eq!(folder.listed("c.db"), told(&ran));
    assert!(folder.read("t.csv").contains("mug.obj,'=Bob/杯,1.0000,"));
    assert_eq!(
        told(&folder.classify("--no-examples"))[2..],
        [taught[0], "tall.obj mug zero-shot"]
    );

    folder.ok("tag in/mug.obj --clear --catalog c.db");
    assert_eq!(folder.listed("c.db"), listed);
    assert_eq!(folder.classify("").answers(), before);
}

#[test]
fn a_folder_of_examples_teaches_as_corrections_do() {
    let folder = library();
    folder.write("known/Guitar/deep/a.obj", example("mug"));
    let by_folder = folder.ok(&format!(
        "classify in/tall.obj {QUICK} --json --examples known"
    ));
    assert_eq!(told(&by_folder), ["tall.obj guitar examples"]);
    folder.ok("tag in/mug.obj --label Guitar --catalog c.db");
    assert_eq!(
        folder.classify("").rows()[3]["scores"],
        by_folder.rows()[0]["scores"]
    );

    let refusal = || folder.run(&format!("classify in {QUICK} --examples known"));
    folder.write("known/Guitar/b.obj", "");
    assert_eq!(refusal().notes("b.obj: the file is empty").status, 1);
    folder.write("known/loose.obj", example("mug"));
    assert_eq!(refusal().notes("loose.obj has no label").status, 2);
}

#[test]
fn a_label_stays_with_its_shape() {
    let folder = library();
    let lamp = changed("lamp", |point| point);
    folder.write("new/lamp.obj", lamp + FLOOR);
    folder.ok("tag new/lamp.obj in/chair.obj --label mine --catalog c.db");
    fs::rename(folder.path("new/lamp.obj"), folder.path("in/moved.obj")).unwrap();
    fs::copy(folder.path("in/chair.obj"), folder.path("in/copy.obj")).unwrap();
    let own = |flags: &str| {
        let ran = folder.ok(&format!(
            "classify in new --up y --views 1 --labels a,b --json --catalog c.db {flags}"
        ));
        Vec::from_iter(
            told(&ran)
                .into_iter()
                .filter_map(|line| Some(line.strip_suffix(" user")?.to_owned())),
        )
    };
    let all = ["chair.obj mine", "copy.obj mine", "moved.obj mine"];
    assert_eq!(own("--draw-everything"), all);
    assert_eq!(folder.count("c.db", "labels"), 3, "the lamp is two shapes");
    folder.ok("tag in/moved.obj --label other --catalog c.db");
    assert_eq!(own("--clay")[2], "moved.obj other");

    fs::rename(folder.path("in/chair.obj"), folder.path("chair.obj")).unwrap();
    folder.write("in/copy.obj", example("sofa"));
    assert_eq!(
        own(""),
        ["moved.obj other"],
        "another shape under the old name has no label"
    );
    folder.ok("prune --catalog c.db");
    folder.write("in/variant.obj", taller("chair"));
    assert_eq!(
        told(&folder.classify("")).last().unwrap(),
        "variant.obj mine examples"
    );
    fs::rename(folder.path("chair.obj"), folder.path("in/back.obj")).unwrap();
    assert_eq!(own("")[0], "back.obj mine");
}

#[test]
fn the_newer_label_wins_a_merge_in_either_direction() {
    let folder = library();
    folder.ok("tag in/chair.obj --label seat --catalog c.db");
    fs::copy(folder.path("c.db"), folder.path("d.db")).unwrap();
    for line in [
        "in/guitar.obj in/mug.obj --label first --catalog c.db",
        "in/mug.obj --label second --catalog d.db",
        "in/chair.obj in/guitar.obj --clear --catalog d.db",
    ] {
        folder.ok(&format!("tag {line}"));
    }
    for (sources, merged) in [("c.db d.db", "e.db"), ("d.db c.db", "f.db")] {
        let ran = folder.ok(&format!("merge {sources} --catalog {merged}"));
        ran.notes("mug.obj: kept the newer \"second\" over \"first\"")
            .notes("2 labels disagreed");
        assert_eq!(
            folder.listed(merged)[..3],
            [
                "chair.obj chair zero-shot",
                "guitar.obj first user",
                "mug.obj second user"
            ]
        );
    }
}

#[test]
fn a_label_outlives_a_touch_and_a_merge_with_a_catalog_that_drew_everything() {
    let folder = Folder::with(&[]);
    let scene = changed("lamp", |point| point) + FLOOR;
    folder.write("in/lamp.obj", &scene);
    folder.classify("");
    folder.write("in/lamp.obj", &scene);
    folder.ok("tag in --label mine --catalog c.db");
    fs::copy(folder.path("c.db"), folder.path("d.db")).unwrap();
    folder.ok(&format!(
        "classify in {QUICK} --draw-everything --catalog all.db"
    ));
    folder.ok("merge all.db --catalog d.db");
    assert_eq!(folder.listed("d.db"), ["lamp.obj mine user"]);
    fs::rename(folder.path("in/lamp.obj"), folder.path("in/moved.obj")).unwrap();
    assert_eq!(
        told(&folder.classify("--draw-everything")),
        ["moved.obj mine user"]
    );
}

#[test]
fn tag_takes_a_zip_s_member_and_says_what_it_cannot_take() {
    let folder = library();
    folder.write(
        "p.zip",
        zip_of(&[("a.obj", &example("sofa")), ("b/c.obj", &example("lamp"))]),
    );
    let ran = folder.run("tag 'p.zip!/b/c.obj' missing.obj --label -x --catalog c.db");
    assert_eq!(
        (ran.notes("missing.obj").status, &*ran.stdout),
        (1, "p.zip!/b/c.obj: -x\n")
    );
    assert_eq!(folder.listed("c.db")[4..], ["c.obj -x user"]);
    for wrong in ["--label ' '", "", "--label a --clear"] {
        assert_eq!(
            folder.run(&format!("tag in {wrong} --catalog c.db")).status,
            2,
            "{wrong}"
        );
    }
    folder
        .run("tag in --label a --catalog typo.db")
        .notes("does not exist");
}

#[test]
fn no_confirmed_label_is_lost_to_kills_or_to_a_run_beside_it() {
    let folder = library();
    let tetrahedron = |index: usize| {
        format!(
            "v 0 0 0\nv 1 0 0\nv 0 0 1\nv 0.3 0.{} 0.3\nf 1 2 3\nf 1 2 4\nf 2 3 4\nf 3 1 4\n",
            30 + index
        )
    };
    (0..40).for_each(|index| folder.write(format!("in/t{index:02}.obj"), tetrahedron(index)));
    let tag = |index: usize| {
        folder.command(&format!(
            "tag in/t{index:02}.obj --label l{index} --catalog c.db"
        ))
    };
    let (mut confirmed, mut killed) = (Vec::new(), 0);
    thread::scope(|scope| {
        scope.spawn(|| folder.classify(""));
        // Longer after a kill and shorter after a success, so that kills gather around the commit.
        let mut wait = Duration::from_millis(1);
        for index in 0..40 {
            let mut child = tag(index).stdout(Stdio::piped()).spawn().unwrap();
            if index % 4 > 0 {
                thread::sleep(wait);
                child.kill().unwrap();
            }
            let output = child.wait_with_output().unwrap();
            killed += usize::from(!output.status.success());
            wait = wait.mul_f32(if output.status.success() { 0.8 } else { 2.0 });
            confirmed.extend(
                (!output.stdout.is_empty()).then(|| format!("t{index:02}.obj l{index} user")),
            );
        }
    });
    assert!(killed > 0 && confirmed.len() >= 10);
    for told in [folder.listed("c.db"), told(&folder.classify(""))] {
        assert_eq!(told.len(), 44);
        assert!(
            confirmed.iter().all(|line| told.contains(line)),
            "{confirmed:?} {told:?}"
        );
    }
}

#[test]
fn eval_takes_shots_from_train_and_sets_a_run_beside_another() {
    let folder = Folder::with(&[
        ("set/guitar/train/a.obj", "mug"),
        ("set/mug/train/a.obj", "guitar"),
    ]);
    folder.write("set/guitar/test/b.obj", taller("mug"));
    folder.write("set/mug/test/b.obj", taller("guitar"));
    let eval = |flags: &str| folder.run(&format!("eval {QUICK} --no-cache {flags}"));
    let plain = eval("set --report plain --json").rows().remove(0);
    assert_eq!(
        (&plain["top1"], &plain["settings"]["shots"]),
        (&json!(0.0), &Value::Null)
    );

    let taught = eval("./set/ --shots 3 --seed 5 --against plain --report taught --json");
    let taught = taught.notes("2 classes have fewer than 3").rows().remove(0);
    assert_eq!(
        (&taught["top1"], &taught["settings"]["examples"]),
        (&json!(1.0), &json!(2))
    );
    assert_eq!(
        taught["against"]["mended"][0],
        json!({"file": "./set/guitar/test/b.obj", "before": "mug", "after": "guitar"})
    );
    assert!(
        folder
            .read("taught/index.html")
            .contains("Not zero-shot: 2 examples")
    );
    let back = eval("set --against taught/summary.json").stdout;
    assert!(
        back.contains("0 were mended and 2 broken: no more than chance (p = 0.500)"),
        "{back}"
    );

    assert_eq!(
        eval("set --split train --against plain")
            .notes("none of these shapes")
            .status,
        2
    );
    eval("set --split train --shots 1").notes("no shapes are left");
}
