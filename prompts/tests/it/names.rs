//! Users' own words: spelling, look-up and templates.

use shapeclip_prompts::LabelSet;

use crate::{assert_none, differs, names_of};

fn with_plain_template(names: &[&str]) -> LabelSet {
    LabelSet::from_names(names)
        .unwrap()
        .with_templates(["{a} {}"])
        .unwrap()
}

#[test]
fn every_spelling_of_a_known_thing_gives_the_shipped_sentences() {
    let general = LabelSet::builtin("general").unwrap();
    let cases = [
        ("night_stand", "nightstand"),
        ("Night Stand", "nightstand"),
        ("night-stand", "nightstand"),
        ("NightStands", "nightstand"),
        ("TVStand", "tv stand"),
        ("BENCHES", "bench"),
        ("knives", "knife"),
        ("bookshelves", "bookshelf"),
        ("butterflies", "butterfly"),
        ("people", "person"),
        ("Scissors", "scissors"),
        ("coffee\u{a0}maker", "coffee maker"),
    ];
    assert_none(cases.iter().filter_map(|(given, known)| {
        let set = LabelSet::from_names([given]).unwrap();
        let index = general.position(known).unwrap();
        let found = (names_of(&set), set.first_layer(0), set.descriptions(0));
        differs(
            given,
            found,
            (
                vec![*given],
                general.first_layer(index),
                general.descriptions(index),
            ),
        )
    }));
}

#[test]
fn words_read_naturally_and_get_descriptions_only_when_their_sense_is_clear() {
    let cases = [
        ("couch", "a couch", true),
        ("Couches", "a couch", true),
        ("pliers", "a pair of pliers", true),
        ("glasses", "a pair of glasses", true),
        ("hourglass", "an hourglass", true),
        ("unicorn", "a unicorn", true),
        ("umbrella", "an umbrella", true),
        ("USB stick", "a usb stick", true),
        ("mouse", "a mouse", false),
        ("mice", "a mice", false),
        ("bat", "a bat", false),
        ("keyboard", "a keyboard", false),
        ("glass", "a glass", false),
        ("nut", "a nut", false),
        ("crane", "a crane", false),
        ("FluxCapacitor", "a flux capacitor", false),
        ("iPhone", "an iphone", false),
        ("SUV", "an suv", false),
        ("M3_insert", "an m3 insert", false),
        ("Éclair", "an éclair", false),
        ("the Eiffel Tower", "the eiffel tower", false),
        ("odd {a} {} name", "an odd {a} {} name", false),
    ];
    assert_none(cases.iter().filter_map(|&(name, sentence, is_known)| {
        let set = with_plain_template(&[name]);
        differs(
            name,
            (set.first_layer(0), !set.descriptions(0).is_empty()),
            (vec![sentence.to_owned()], is_known),
        )
    }));
}

#[test]
fn labels_for_one_known_thing_stay_distinguishable() {
    let cases = [
        ["sofa", "couch"],
        ["couch", "settee"],
        ["chair", "chairs"],
        ["couch", "couches"],
        ["scissors", "pair of scissors"],
    ];
    assert_none(cases.iter().filter_map(|names| {
        let set = with_plain_template(names);
        let share_descriptions = set
            .descriptions(0)
            .iter()
            .any(|text| set.descriptions(1).contains(text));
        let positions = names.map(|name| set.position(name));
        let is_confused = set.first_layer(0) == set.first_layer(1) || share_descriptions;
        (is_confused || positions != [Some(0), Some(1)]).then(|| format!("{names:?}"))
    }));
}

#[test]
fn distinctions_follow_a_rival_under_another_name() {
    let set = LabelSet::from_names(["ChestOfDrawers", "bedside table", "apple"]).unwrap();
    assert!(set.distinctions(0, 1)[0].contains("dresser"));
    assert!(set.distinctions(1, 0)[0].contains("nightstand"));
    assert!(set.distinctions(0, 2).is_empty());
}

#[test]
fn bare_names_are_not_looked_up() {
    let set = LabelSet::from_names_without_lookup(["desk", "table", "sofa"]).unwrap();
    assert!(set.descriptions(0).is_empty() && set.distinctions(0, 1).is_empty());
    assert_eq!(set.position("couch"), None);
}

#[test]
fn position_prefers_names_and_refuses_to_guess() {
    let set = LabelSet::from_names([
        "sofa",
        "Night Stand",
        "computer mouse",
        "rat",
        "M3 10",
        "M31 0",
    ])
    .unwrap();
    let cases = [
        ("couch", Some(0)),
        ("sofas", Some(0)),
        ("night_stand", Some(1)),
        ("mouse", None),
        ("m31-0", Some(5)),
        ("", None),
    ];
    assert_none(
        cases
            .iter()
            .filter_map(|&(name, expected)| differs(name, set.position(name), expected)),
    );
}

#[test]
fn bad_labels_and_templates_are_refused() {
    let long = "long ".repeat(30);
    let cases: [(&[&str], &str); 7] = [
        (&[], "no_labels"),
        (&["chair", " "], "empty_label"),
        (&["night_stand", "Night Stand"], "duplicate_label"),
        (&["café", "cafe\u{301}"], "duplicate_label"),
        (&[&long], "label_too_long"),
        (&["?!"], "unreadable_label"),
        (&["a\u{1b}[2Jb"], "unreadable_label"),
    ];
    assert_none(cases.iter().filter_map(|&(names, code)| {
        differs(
            names,
            LabelSet::from_names(names).err().map(|error| error.code()),
            Some(code),
        )
    }));
    let templates: [&[&str]; 4] = [&[], &["a model"], &["a {label}"], &["{an} {}"]];
    assert_none(templates.iter().filter_map(|&templates| {
        let result = with_plain_template(&["chair"]).with_templates(templates);
        differs(
            templates,
            result.err().map(|error| error.code()),
            Some("bad_template"),
        )
    }));
}
