//! Label files that are not UTF-8 give the right labels or are refused.

use encoding_rs::{
    BIG5, EUC_KR, Encoding, GBK, KOI8_R, SHIFT_JIS, WINDOWS_1250, WINDOWS_1251, WINDOWS_1252,
    WINDOWS_1253, WINDOWS_1254, WINDOWS_1257,
};
use shapeclip_prompts::{Error, LabelSet};

use crate::{assert_none, differs, open, outcome};

/// Opens the `|`-separated labels, saved one a line in `encoding`.
fn saved_as(encoding: &'static Encoding, labels: &str) -> Result<LabelSet, Error> {
    open(encoding.encode(&labels.replace('|', "\r\n")).0)
}

fn unless_refused(case: &str, result: Result<LabelSet, Error>) -> Option<String> {
    match result {
        Err(error) if error.code() == "bad_label_file" && error.to_string().contains("UTF-8") => {
            None
        }
        other => Some(format!("{case}: {}", outcome(other))),
    }
}

#[test]
fn windows_1252_opens_however_short() {
    let lists = [
        ("de", "Tür|Löffel|Gefäß|Öl|Fuß"),
        ("fr", "vélo|fenêtre|œuf|poêle|île|maïs|dé"),
        ("es", "lámpara|árbol|ñu|piña|cigüeña"),
        ("pt", "maçã|xícara|pá|lâmpada"),
        ("sv", "fåtölj|båt|ö"),
        ("da", "køleskab|æble|ø"),
        ("fi", "pöytä|jääkaappi"),
        ("is", "borð|þyrla|bátur"),
        ("en", "µ|10 µF capacitor|90° elbow|Ø8 rod|¼-20 nut"),
        ("en", "LEGO® brick|£1 coin|kid’s chair|M3×10|m²"),
    ];
    assert_none(lists.into_iter().flat_map(|(language, list)| {
        list.split('|').chain([list]).filter_map(move |labels| {
            let set = saved_as(WINDOWS_1252, labels).and_then(|set| set.with_language(language));
            differs(labels, outcome(set), labels)
        })
    }));
}

#[test]
fn other_scripts_are_refused_with_no_language_given() {
    let cases = [
        (WINDOWS_1251, "стул|стол|лампа|кружка"),
        (KOI8_R, "стул|стол|лампа"),
        (SHIFT_JIS, "椅子|机|ボート"),
        (GBK, "齿轮|杯子|飞机"),
        (BIG5, "椅子|桌子|飛機"),
        (EUC_KR, "의자|책상|비행기"),
        (WINDOWS_1253, "καρέκλα|τραπέζι"),
    ];
    assert_none(
        cases
            .into_iter()
            .filter_map(|(encoding, labels)| unless_refused(labels, saved_as(encoding, labels))),
    );
}

#[test]
fn the_language_exposes_a_code_page_that_passes_for_windows_1252() {
    let cases = [
        ("ru", WINDOWS_1251, "стол"),
        ("ja", SHIFT_JIS, "ねじ|机"),
        ("zh-Hans", GBK, "椅子|桌子"),
        ("pl", WINDOWS_1250, "krzesło|stół"),
        ("tr", WINDOWS_1254, "kaşık|bıçak"),
        ("lt", WINDOWS_1257, "kėdė"),
    ];
    for (language, encoding, labels) in cases {
        let legacy = saved_as(encoding, labels)
            .and_then(|set| set.with_added(["gear"]))
            .and_then(|set| set.with_language(language));
        assert_none(unless_refused(labels, legacy));
        let unicode = saved_as(encoding_rs::UTF_8, labels).unwrap();
        assert_eq!(outcome(unicode.with_language(language)), labels);
    }
    let toml = "version = 1|language = \"pl\"|[[label]]|name = \"krzesło\"";
    assert_none(unless_refused(toml, saved_as(WINDOWS_1250, toml)));
}
