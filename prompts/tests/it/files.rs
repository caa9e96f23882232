//! Label files, as people and programs save them.

use shapeclip_prompts::LabelSet;

use crate::{assert_none, differs, names_of, open, outcome};

const VERSION_1: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/files/version1.toml");

#[test]
fn a_version_1_file_opens_for_good() {
    let set = LabelSet::open(VERSION_1).unwrap();
    assert_eq!(names_of(&set), ["Hex_Standoff", "idler", "bolt", "gear"]);
    assert_eq!(
        set.first_layer(0),
        ["a scan of a hexagonal standoff", "a scan of a pcb pillar"]
    );
    assert_eq!(
        set.descriptions(0),
        ["a hexagonal standoff for raising a circuit board"]
    );
    assert_eq!(
        set.distinctions(0, 2),
        ["a standoff with a threaded hole in one end"]
    );
    assert!(set.distinctions(0, 3).is_empty());
    assert_eq!(set.labels()[0].id(), Some("P-104"));
    assert_eq!(
        ["P-104", "pcb pillar", "distance bolt"].map(|name| set.position(name)),
        [Some(0); 3]
    );

    assert_eq!(set.first_layer(1), ["a scan of an idler"]);
    assert!(set.descriptions(1)[0].contains("pulley"));
    assert_eq!(
        set.descriptions(1).last().unwrap(),
        "a small idler for tensioning a belt"
    );
    assert!(!set.descriptions(2).is_empty());
    assert!(set.descriptions(3).is_empty());

    let bare = LabelSet::open_without_lookup(VERSION_1).unwrap();
    assert_eq!(bare.descriptions(1), set.descriptions(1));
    assert!(bare.descriptions(2).is_empty());
}

#[test]
fn plain_lists_are_read_however_they_were_saved() {
    let texts = [
        "chair\ncafé table\n#10 screw",
        "\u{feff}chair\r\ncafé table\r\n#10 screw\r\n\r\n",
        "chair\rcafé table\r#10 screw\r",
        "# my labels\n\n  chair \n\tcafé table\u{a0}\n#10 screw\n",
        "chair, café table, #10 screw\n",
        "```text\nchair\ncafé table\n#10 screw\n```\n",
        "\"chair\", \"café table\", '#10 screw'",
        "chair,\ncafé table,\n,\n#10 screw,\n",
        "Furniture:\n- chair\n* café table\nParts:\n1. #10 screw\n",
        "Label\n\"chair\"\n\"café table\"\n\"#10 screw\"\n",
        "Workshop stock\n\nlabel\nchair\ncafé table\n#10 screw\n",
        "sep=;\nStock;;\nId;Name;Notes\n1;chair;\"old,\nworn\"\n2;café table;a, b\n3;#10 screw;\n",
        "#,label\n1,chair\n2,café table\n3,#10 screw\n",
        "0\tchair\n1\tcafé table\n2\t#10 screw\n",
    ];
    let mut files: Vec<Vec<u8>> = texts.map(Vec::from).into();
    files.push(b"chair\ncaf\xe9 table\n#10 screw\n".to_vec());
    files.push(texts[1].encode_utf16().flat_map(u16::to_le_bytes).collect());
    assert_none(files.iter().filter_map(|bytes| {
        differs(
            String::from_utf8_lossy(bytes),
            outcome(open(bytes)),
            "chair|café table|#10 screw",
        )
    }));
}

#[test]
fn labels_that_look_like_syntax_are_kept() {
    let set = open("\"bolt, hex\"\nname\n12\" ruler\n747\n").unwrap();
    assert_eq!(names_of(&set), ["bolt, hex", "name", "12\" ruler", "747"]);
}

#[test]
fn errors_give_the_file_the_line_and_the_cause() {
    let toml = |rest: &str| format!("version = 1\n[[label]]\nname = \"a\"\n{rest}");
    let cases = [
        (
            "id,label,notes\n".into(),
            "bad_label_file",
            "column heading",
        ),
        (String::new(), "no_labels", "labels: there are no labels"),
        (
            "chair\n\n# note\nChair\n".into(),
            "duplicate_label",
            "line 4",
        ),
        ("chair\ndesk, table\n".into(), "bad_label_file", "line 2"),
        (
            "label\nchair\nbolt, hex\n".into(),
            "bad_label_file",
            "line 3",
        ),
        ("id,label\n1,chair\n2,\n".into(), "empty_label", "line 3"),
        (
            "chair\n\"desk\ntable\n".into(),
            "unreadable_label",
            "line 2",
        ),
        ("[\"chair\", \"desk\"]".into(), "bad_label_file", "JSON"),
        (
            "PK\u{3}\u{4}\0\0".into(),
            "bad_label_file",
            "not a text file",
        ),
        (
            "version = 2\nnew_key = true\n".into(),
            "newer_label_file",
            "upgrade",
        ),
        (
            "[[label]]\nname = \"a\"\n".into(),
            "bad_label_file",
            "version = 1",
        ),
        (
            "version = 1\ntemplates = [\"x\"]\n".into(),
            "bad_template",
            "line 2",
        ),
        (
            toml("description = []"),
            "bad_label_file",
            "line 4: unknown field `description`",
        ),
        (toml("wording = “b”"), "bad_label_file", "straight quotes"),
        (
            toml("descriptions = [\n\"\"]"),
            "unreadable_label",
            "line 5",
        ),
        (
            toml("like = \"mouse\""),
            "bad_label_file",
            "no single known label",
        ),
        (toml("[[label]]\nname = \"A\""), "duplicate_label", "line 5"),
        (
            toml("id = \"1\"\n[[label]]\nname = \"b\"\nid = \"1\""),
            "duplicate_label",
            "line 6",
        ),
        (
            toml("distinctions = [{ from = [\"tabel\"], text = \"x\" }]"),
            "bad_label_file",
            "line 4: the rival \"tabel\"",
        ),
    ];
    assert_none(
        cases
            .iter()
            .filter_map(|(text, code, part)| match open(text) {
                Err(error) if error.code() == *code && error.to_string().contains(part) => None,
                other => Some(format!("{text:?}: {other:?}")),
            }),
    );
    assert_eq!(
        LabelSet::open("no such file").unwrap_err().code(),
        "label_file_io"
    );
}
