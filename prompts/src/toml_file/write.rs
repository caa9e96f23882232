//! Writes a set as a self-contained TOML label file.

use toml_edit::{Array, ArrayOfTables, DocumentMut, InlineTable, Item, Table, Value, value};

use super::read::VERSION;
use crate::{Label, LabelSet};

pub(crate) fn write(set: &LabelSet) -> DocumentMut {
    let mut document = DocumentMut::new();
    document["version"] = value(VERSION.cast_signed());
    if let Some(language) = set.language() {
        document["language"] = value(language);
    }
    document["templates"] = multiline_array(set.templates());
    let tables = set.labels().iter().map(|label| label_table(set, label));
    document["label"] = Item::ArrayOfTables(tables.collect::<ArrayOfTables>());
    document
}

pub(crate) fn label_table(set: &LabelSet, label: &Label) -> Table {
    let mut table = Table::new();
    table["name"] = value(&label.name);
    for (key, text) in [
        ("id", &label.id),
        ("category", &label.category),
        ("wording", &label.wording),
    ] {
        if let Some(text) = text {
            table[key] = value(text);
        }
    }
    if let Some(rarity) = label.given_rarity {
        table["rarity"] = value(i64::from(rarity));
    }
    for (key, names) in [("synonyms", &label.synonyms), ("aliases", &label.aliases)] {
        if !names.is_empty() {
            table[key] = value(Array::from_iter(names));
        }
    }
    // Written even when empty, which keeps the label from being looked up.
    table["descriptions"] = multiline_array(&label.descriptions);
    let distinctions: Vec<InlineTable> = label
        .distinctions
        .iter()
        .filter_map(|distinction| {
            let others = set
                .labels()
                .iter()
                .filter(|other| other.key() != label.key());
            let rivals = others.filter(|other| distinction.applies_to(other));
            let names: Vec<&str> = rivals.map(Label::name).collect();
            (!names.is_empty()).then(|| distinction_table(&names, &distinction.text))
        })
        .collect();
    if !distinctions.is_empty() {
        table["distinctions"] = multiline_array(distinctions);
    }
    table
}

pub(crate) fn distinction_table(rivals: &[&str], text: &str) -> InlineTable {
    let from = Array::from_iter(rivals.iter().copied());
    InlineTable::from_iter([("from", Value::from(from)), ("text", Value::from(text))])
}

pub(crate) fn multiline_array(values: impl IntoIterator<Item = impl Into<Value>>) -> Item {
    let mut array: Array = values
        .into_iter()
        .map(|item| item.into().decorated("\n  ", ""))
        .collect();
    if !array.is_empty() {
        array.set_trailing_comma(true);
        array.set_trailing("\n");
    }
    value(array)
}
