//! The user's label stays with a file that is saved again, and can always be listed and cleared.

use std::fs;

use crate::{
    Folder, example,
    teaching::{changed, library, told},
};

/// The mug as an exporter would write it again, with one vertex moved by a thousandth.
pub fn nudged(text: &str) -> String {
    let (before, rest) = text.split_once("\nv ").unwrap();
    let (x, rest) = rest.split_once(' ').unwrap();
    format!(
        "{before}\nv {} {rest}",
        1.001 * x.parse::<f64>().unwrap() + 1e-5
    )
}

impl Folder {
    pub fn orphans(&self) -> Vec<String> {
        told(&self.ok("list --orphans --json --catalog c.db"))
    }
}

fn tagged() -> Folder {
    let folder = library();
    folder.ok("tag in/mug.obj --label beaker --catalog c.db");
    folder
}

#[test]
fn a_file_that_still_looks_the_same_keeps_its_label() {
    let folder = tagged();
    let mug = String::from_utf8(example("mug")).unwrap();
    let rounded = changed("mug", |point| {
        point.map(|value| (value * 1e3).round() / 1e3)
    });
    let turned = changed("mug", |[x, y, z]| [25.4 * x, -25.4 * z, 25.4 * y]);
    let wider = changed("mug", |[x, y, z]| [1.1 * x, y, 1.1 * z]);
    for version in [nudged(&mug), rounded, turned, mug.clone(), wider] {
        folder.write("in/mug.obj", version);
        let ran = folder.classify_into("in");
        assert_eq!(told(&ran)[2], "mug.obj beaker user");
        assert_eq!(folder.listed("c.db"), told(&ran));
        assert_eq!(folder.orphans(), [""; 0]);
    }

    // No earlier version goes on teaching, or brings the label back.
    folder.ok("tag in/mug.obj --clear --catalog c.db");
    let cleared = ["mug.obj mug zero-shot", "tall.obj mug zero-shot"];
    assert_eq!(folder.listed("c.db")[2..], cleared);
    folder.write("in/mug.obj", mug);
    assert_eq!(told(&folder.classify_into("in"))[2..], cleared);
}

#[test]
fn the_label_outlasts_a_half_written_file_and_a_merge_of_the_new_version() {
    let folder = tagged();
    folder.write("in/mug.obj", "");
    folder.run(&format!("classify in {} --catalog c.db", crate::QUICK));
    let second = nudged(&String::from_utf8(example("mug")).unwrap());
    folder.write("in/mug.obj", &second);
    assert_eq!(told(&folder.classify_into("in"))[2], "mug.obj beaker user");

    folder.write("in/mug.obj", nudged(&second));
    folder.ok(&format!("classify in {} --catalog d.db", crate::QUICK));
    folder.ok("merge d.db --catalog c.db");
    assert_eq!(told(&folder.classify_into("in"))[2], "mug.obj beaker user");
}

#[test]
fn a_kept_copy_of_the_old_version_has_a_label_of_its_own() {
    let folder = tagged();
    folder.rename("in/mug.obj", "in/old.obj");
    folder.write("in/mug.obj", nudged(&folder.read("in/old.obj")));
    assert_eq!(
        told(&folder.classify_into("in"))[2..4],
        ["mug.obj beaker user", "old.obj beaker user"]
    );
    folder.ok("tag in/mug.obj --label cup --catalog c.db");
    assert_eq!(
        folder.listed("c.db")[2..4],
        ["mug.obj cup user", "old.obj beaker user"]
    );
}

#[test]
fn a_label_that_is_left_behind_is_reported_listed_and_cleared() {
    let folder = tagged();
    folder.write("in/mug.obj", example("airplane"));
    let warnings = || folder.classify_into("in").rows()[2]["warnings"].to_string();
    assert!(warnings().contains(r#"your label \"beaker\" stays with the old one"#));
    assert_eq!(warnings(), "[]");
    assert_eq!(
        folder.listed("c.db")[2..],
        ["mug.obj airplane zero-shot", "tall.obj beaker examples"]
    );
    folder
        .ok("list --catalog c.db")
        .notes("1 labels of yours have no file");

    folder.ok("tag in/guitar.obj --label axe --catalog c.db");
    fs::remove_file(folder.path("in/guitar.obj")).unwrap();
    folder.classify_into("in");
    folder.ok("prune --catalog c.db");
    assert_eq!(
        folder.orphans(),
        ["guitar.obj axe user", "mug.obj beaker user"]
    );
    let ran = folder.ok("tag in/guitar.obj in/mug.obj --clear --catalog c.db");
    assert!(ran.stdout.contains("(was axe)") && ran.stdout.contains("(was beaker)"));
    assert_eq!(folder.orphans(), [""; 0]);
    assert_eq!(folder.listed("c.db")[2], "tall.obj mug zero-shot");
}
