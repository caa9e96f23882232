//! Lists of labels as people type and save them.

use crate::Folder;

const CLASSIFY: &str = "classify mug.obj --up y --views 1 --json";

#[test]
fn the_flags_split_at_semicolons_and_at_the_commas_of_other_scripts() {
    let folder = Folder::with(&[("mug.obj", "mug")]);
    let flags = r#"--labels 'chair;mug、guitar' --add-labels 'airplane，"bolt, hex"'"#;
    let rows = folder.ok(&format!("{CLASSIFY} --top 9 {flags}")).rows();
    let scores = rows[0]["scores"].as_array().unwrap().iter();
    let mut labels = Vec::from_iter(scores.map(|score| score["label"].as_str().unwrap()));
    labels.sort_unstable();
    assert_eq!(labels, ["airplane", "bolt, hex", "chair", "guitar", "mug"]);
}

#[test]
fn a_label_file_in_another_code_page_is_refused() {
    let folder = Folder::with(&[("mug.obj", "mug")]);
    // "стул" and "лампа" in Windows-1251, and "krzesło" in Windows-1250.
    folder.write("ru.txt", b"\xf1\xf2\xf3\xeb\r\n\xeb\xe0\xec\xef\xe0\r\n");
    folder.write("pl.txt", b"krzes\xb3o\r\nkubek\r\n");
    for flags in ["ru.txt", "ru.txt --language ru", "pl.txt --language pl"] {
        let ran = folder.run(&format!("{CLASSIFY} --label-set {flags}"));
        assert_eq!(ran.status, 2, "{flags}: {}", ran.stderr);
        ran.notes("save it as UTF-8");
    }
}
