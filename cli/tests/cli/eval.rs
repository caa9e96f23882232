use serde_json::{Value, json};

use crate::Folder;

const FLAGS: &str = "--up y --views 1 --no-cache --json";

fn figures(summary: &Value, names: &[&str]) -> Value {
    names.iter().map(|name| summary[name].clone()).collect()
}

#[test]
fn modelnet_folders_are_measured_and_reported() {
    let folder = Folder::with(&[
        ("download/Set/chair/test/1.obj", "chair"),
        ("download/Set/chair/test/2 <b>.obj", "guitar"),
        ("download/Set/chair/train/3.obj", "mug"),
        ("download/Set/guitar/test/4.obj", "guitar"),
        ("download/Set/train/train/5.obj", "mug"),
        ("download/__MACOSX/Set/chair/test/._1.obj", "mug"),
    ]);
    folder.write("download/Set/chair/test/.DS_Store", "junk");
    folder.write("download/Set/chair/test/6.off", "OFF\n3 1 0\n0 0 0\n");

    let ran = folder.run(&format!("eval download {FLAGS} --report out"));
    assert_eq!(ran.notes("6.off").status, 1);
    let summary = &ran.rows()[0];
    let names = ["shapes", "failed", "top1", "top5", "views_per_shape"];
    assert_eq!(figures(summary, &names), json!([4, 1, 0.5, 0.75, 1.0]));
    assert!((summary["mean_class"].as_f64().unwrap() - 2.0 / 3.0).abs() < 1e-9);
    // Wilson's interval for 2 of 4.
    assert!((summary["top1_interval"][0].as_f64().unwrap() - 0.15).abs() < 1e-3);
    // Three confident answers, of which one is wrong.
    assert!((summary["calibration_error"].as_f64().unwrap() - 1.0 / 3.0).abs() < 0.05);
    assert_eq!(
        summary["settings"]["labels"],
        json!(["chair", "guitar", "train"])
    );
    assert_eq!(
        summary["classes"]["chair"]["answers"],
        json!({ "chair": 1, "guitar": 1 })
    );

    assert_eq!(folder.read("out/shapes.csv").lines().count(), 5);
    let page = folder.read("out/index.html");
    assert!(
        page.contains("2 &lt;b&gt;.obj")
            && page.contains("data:image/jpeg")
            && page.contains("shapeclip eval download")
    );
    let repeated = folder.run(&format!(
        "eval download {FLAGS} --label-set out/labels.toml"
    ));
    assert_eq!(
        repeated.rows()[0]["calibration_error"],
        summary["calibration_error"]
    );

    let train = folder.ok(&format!(
        "eval download {FLAGS} --split train --per-class 1"
    ));
    assert_eq!(train.rows()[0]["shapes"], 2);
    assert_eq!(
        folder
            .run("eval download --labels chair,mug")
            .notes("guitar")
            .status,
        2
    );
    assert_eq!(
        folder
            .run("eval download --split val")
            .notes("\"val\"")
            .status,
        1
    );
}

#[test]
fn shapenet_is_read_with_and_without_its_split_file() {
    let folder = Folder::with(&[
        ("core/03001627/a1/models/model_normalized.obj", "chair"),
        ("core/03001627/b2/models/model_normalized.obj", "guitar"),
        ("core/03467517/c3/models/model_normalized.obj", "guitar"),
    ]);
    let measure = || {
        figures(
            &folder.ok(&format!("eval core {FLAGS}")).rows()[0],
            &["shapes", "top1"],
        )
    };
    assert_eq!(measure(), json!([3, 2.0 / 3.0]));
    let listed = "id,synsetId,subSynsetId,modelId,split\n1,03001627,0,a1,test\n2,03001627,0,b2,train\n3,03467517,0,c3,test\n";
    let from_a_spreadsheet = format!(
        "\u{feff}{}",
        listed
            .replace(",0", ",")
            .replace(',', ";")
            .replace('\n', "\r\n")
    );
    for text in [listed, &from_a_spreadsheet] {
        folder.write("core/all.csv", text);
        assert_eq!(measure(), json!([2, 1.0]));
    }
    folder.write("core/all.csv", format!("{listed}4,03001627,0,gone,test\n"));
    folder
        .ok(&format!("eval core {FLAGS}"))
        .notes("1 models of the split");
    folder.write("core/all.csv", format!("{listed}4,03001627\n"));
    folder.run("eval core").notes("line 5");
}

#[test]
fn a_second_run_takes_its_views_from_the_cache_and_turns_are_seeded() {
    let folder = Folder::with(&[("set/mug/1.obj", "mug"), ("set/table/2.obj", "table")]);
    let measure = |flags: &str| {
        let ran = folder.ok(&format!(
            "eval set --up y --views 1 --json --rotate any {flags}"
        ));
        (
            ran.rows()[0]["calibration_error"].clone(),
            ran.rows()[0]["new_views"].clone(),
        )
    };
    let fresh = measure("--no-cache");
    assert_eq!(fresh.1, 2);
    assert_eq!(measure("").0, fresh.0);
    assert_eq!(measure(""), (fresh.0.clone(), json!(0)));
    assert_ne!(measure("--seed 1 --no-cache").0, fresh.0);
}
