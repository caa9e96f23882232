//! What an answer says is true of that answer.

use crate::{
    Folder, QUICK,
    teaching::{library, told},
};

#[test]
fn fit_is_that_of_the_label_that_is_given() {
    let folder = Folder::with(&[("a.obj", "chair")]);
    let ask = |labels: &str| {
        let flags = "--up y --views 1 --no-second-look --json";
        folder
            .ok(&format!("classify a.obj {flags} {labels}"))
            .rows()
            .remove(0)
    };
    // The descriptions decide, so one of the two answers is not the first layer's.
    let names = ["wooden chair", "kitchen chair"];
    for (winner, loser) in [(names[0], names[1]), (names[1], names[0])] {
        folder.write(
            "l.toml",
            format!(
                "version = 1\nlabel = [{{ name = '{winner}', descriptions = ['a 3d model of a chair'] }}, \
                 {{ name = '{loser}', descriptions = ['a photo of a stormy sea'] }}]"
            ),
        );
        let (answer, alone) = (
            ask("--label-set l.toml"),
            ask(&format!("--labels '{winner}'")),
        );
        assert_eq!(answer["label"], winner);
        let [fit, alone] = [&answer, &alone].map(|row| row["fit"].as_f64().unwrap());
        assert!((fit - alone).abs() < 1e-3, "{winner}: {fit} and {alone}");
    }
}

#[test]
fn a_correction_that_overrules_sure_words_leaves_its_neighbour_to_review() {
    let folder = library();
    folder.ok("tag in/mug.obj --label guitar --catalog c.db");
    let rows = folder.classify_into("in").rows();
    assert!(rows[3]["label"] == "guitar" && rows[3]["zero_shot"]["score"].as_f64() > Some(0.9));
    assert_eq!(
        told(&folder.ok("list --unsure --json --catalog c.db")),
        ["tall.obj guitar examples"]
    );
    // The model has not judged how well "guitar" fits either of them.
    assert!(rows[2]["fit"].is_null() && rows[3]["fit"].is_null() && rows[0]["fit"].is_number());
}

#[test]
fn a_model_that_is_not_tuned_learns_nothing_from_examples() {
    let folder = Folder::with(&[
        ("in/a.obj", "chair"),
        ("in/b.obj", "guitar"),
        ("in/c.obj", "mug"),
    ]);
    let tiny = concat!(
        env!("CARGO_MANIFEST_DIR"),
        "/../clip/tests/fixtures/tiny-clip"
    );
    let classify = || folder.classify_into(&format!("in --no-lookup --model '{tiny}'"));
    let before = told(&classify());
    folder.ok("tag in/a.obj --label throne --catalog c.db");
    let ran = classify();
    assert_eq!(told(&ran)[1..], before[1..]);
    ran.notes("examples and corrections teach it nothing");
}

#[test]
fn tables_write_a_negative_axis_as_it_is() {
    let folder = Folder::with(&[("set/chair/-a.obj", "chair")]);
    let flags = QUICK.replace("--up y", "--up=-z");
    folder.ok(&format!("classify set {flags} --csv t.csv"));
    folder.ok(&format!("eval set {flags} --no-cache --report report"));
    for table in ["t.csv", "report/shapes.csv"] {
        assert!(
            folder.read(table).contains(",-z,"),
            "{}",
            folder.read(table)
        );
    }
}
