//! Separators between labels, and the rows of a spreadsheet that are no labels.

use shapeclip_prompts::LabelSet;

use crate::{assert_none, differs, open, outcome};

fn assert_read_as(cases: &[(&str, &str)]) {
    let complaint = |&(text, labels): &(&str, &str)| differs(text, outcome(open(text)), labels);
    assert_none(cases.iter().filter_map(complaint));
}

#[test]
fn a_typed_list_is_split_at_every_kind_of_comma_and_semicolon() {
    let cases = [
        ("a,b; c、d，e；f، g", "a|b|c|d|e|f|g"),
        ("a,\n b c", "a|b c"),
        ("\"a, b\", “c; d”,'e、f'", "a, b|c; d|e、f"),
        (
            "'57 Chevy,kid's chair,12\" ruler",
            "'57 Chevy|kid's chair|12\" ruler",
        ),
        ("a,,b,", "a||b|"),
    ];
    assert_none(
        cases.iter().filter_map(|&(list, names)| {
            differs(list, LabelSet::split_names(list).join("|"), names)
        }),
    );
}

#[test]
fn a_file_may_use_the_separators_of_any_script() {
    assert_read_as(&[
        ("椅子、机、ボート", "椅子|机|ボート"),
        ("椅子，桌子；船\n", "椅子|桌子|船"),
        ("椅子, 机、ボート、", "椅子|机|ボート"),
        ("家具：\n椅子、\n机、\n", "椅子|机"),
        ("كرسي، طاولة", "كرسي|طاولة"),
        ("chair; desk", "chair|desk"),
        ("1、椅子\n2、桌子\n", "椅子|桌子"),
        ("12\" ruler、机", "12\" ruler|机"),
    ]);
    let unclear = open("椅子、机\nボート\n").unwrap_err().to_string();
    assert!(unclear.contains("line 1: this line has several cells"));
}

#[test]
fn quotes_and_cells_keep_a_separator_inside_a_label() {
    assert_read_as(&[
        ("\"ボルト、六角\"、机", "ボルト、六角|机"),
        ("\"ボルト、六角\"\n\"a;b\"\n", "ボルト、六角|a;b"),
        ("nut, \"bolt, hex\"", "nut|bolt, hex"),
        ("nut,\"12\"\", steel\"", "nut|12\", steel"),
        ("bolt, hex; nut", "bolt, hex|nut"),
        ("0\tbolt, hex\n1\tnut\n", "bolt, hex|nut"),
        ("label,notes\nボルト、六角,古い、赤い\n", "ボルト、六角"),
        ("version = 1\n[[label]]\nname = \"a、b;c\"", "a、b;c"),
    ]);
}

#[test]
fn a_totals_row_is_no_label() {
    let sheets = [
        "label,count\nchair,3\ndesk,4\nTotal,7\n",
        "label,count\nchair,3\nSubtotal,3\ndesk,4\n\nGRAND TOTAL:,\"1,007.50\"\n",
        "id,label,count\n1,chair,3\n2,desk,4\nTotal,,7\n",
        "id,label,count\n1,chair,3\n2,desk,4\n,Sum,=SUM(C2:C3)\n",
        "name;kg\nchair;3\ndesk;4\nGesamtergebnis;7,5 kg\n",
        "label,category\nchair,seats\ndesk,tables\nTotal,\n",
        "label\nchair\ndesk\nTotal\n",
        "chair,3\ndesk,4\nTotal,7\n",
        "chair\t3\ndesk\t4\n合計\t7\n",
        "chair;3\ndesk;4\nИтого;7\n",
    ];
    assert_read_as(&sheets.map(|sheet| (sheet, "chair|desk")));
}

#[test]
fn a_label_that_reads_like_a_total_is_kept() {
    assert_read_as(&[
        ("chair\ntotal\n", "chair|total"),
        ("total, 747", "total|747"),
        ("0,chair\n1,total\n", "chair|total"),
        ("label\nsum\nchair\n", "sum|chair"),
        ("label,category\nchair,seats\nsum,symbols\n", "chair|sum"),
        ("label,n\nchair,3\ntotal station,1\n", "chair|total station"),
    ]);
}

#[test]
fn a_title_above_a_table_without_a_header_is_refused() {
    let message = outcome(open("Stock report,\n,\nchair,3\ndesk,4\n"));
    assert!(message.contains("line 1: this may be a title"), "{message}");
    assert_read_as(&[("# Stock report,\n,\nchair,3\ndesk,4\n", "chair|desk")]);
}
