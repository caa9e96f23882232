//! Edits a label file in place: comments stay, and a crash leaves the old or the new file.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;

use toml_edit::{ArrayOfTables, DocumentMut, Item, Table};

use super::captions::SecondLayer;
use crate::{Error, Label, LabelSet, builtin, file, toml_file, words};

/// Creates the file or appends the labels that it lacks. Returns its labels, without lookup.
pub(super) fn add_labels(path: &Path, labels: &LabelSet) -> Result<LabelSet, Error> {
    if fs::metadata(path).map_or_else(
        |error| error.kind() == io::ErrorKind::NotFound,
        |file| file.len() == 0,
    ) {
        return save(path, &labels.to_toml());
    }
    edit(path, |tables| {
        let present: Vec<String> = tables.iter().map(name_key).collect();
        for label in labels.labels() {
            if !present.iter().any(|key| key == label.key()) {
                tables.push(toml_file::label_table(labels, label));
            }
        }
    })
}

pub(super) fn add_second_layer(
    path: &Path,
    label: &Label,
    layer: &SecondLayer,
) -> Result<(), Error> {
    let is_unwritten = |table: &Table, key| {
        table
            .get(key)
            .and_then(Item::as_array)
            .map_or(!table.contains_key(key), |texts| texts.is_empty())
    };
    // The file is read afresh, since the user may have edited it while the model wrote.
    edit(path, |tables| {
        let has = |name: &str| {
            tables
                .iter()
                .any(|table| name_key(table) == words::key(name))
        };
        let distinction = layer.distinction.as_ref().filter(|(rival, _)| has(rival));
        let Some(table) = tables
            .iter_mut()
            .find(|table| name_key(table) == label.key())
        else {
            return;
        };
        if is_unwritten(table, "descriptions") {
            set_keeping_comment(
                table,
                "descriptions",
                toml_file::multiline_array(&layer.descriptions),
            );
        }
        if let Some((rival, text)) = distinction.filter(|_| is_unwritten(table, "distinctions")) {
            let entry = toml_file::distinction_table(&[rival], text);
            set_keeping_comment(table, "distinctions", toml_file::multiline_array([entry]));
        }
    })
    .map(drop)
}

fn set_keeping_comment(table: &mut Table, key: &str, mut item: Item) {
    if let (Some(old), Some(new)) = (table.get(key).and_then(Item::as_array), item.as_array_mut()) {
        *new.decor_mut() = old.decor().clone();
        if old
            .trailing()
            .as_str()
            .is_some_and(|inside| inside.contains('#'))
        {
            new.set_trailing(old.trailing().clone());
        }
    }
    table[key] = item;
}

fn name_key(table: &Table) -> String {
    words::key(table.get("name").and_then(Item::as_str).unwrap_or_default())
}

fn edit(path: &Path, change: impl FnOnce(&mut ArrayOfTables)) -> Result<LabelSet, Error> {
    let refuse = |problem: &str| Error::bad_file(problem).in_file(path);
    let (text, _) = file::read_text(path)?;
    if !file::is_toml(&text) {
        return Err(refuse(
            "this is not a TOML label file, so it is left as it is; name another file to write",
        ));
    }
    toml_file::parse(&text).map_err(|error| error.in_file(path))?;
    let mut document = text
        .parse::<DocumentMut>()
        .map_err(|error| refuse(error.message()))?;
    let labels = document
        .entry("label")
        .or_insert(Item::ArrayOfTables(ArrayOfTables::new()));
    change(labels.as_array_of_tables_mut().ok_or_else(|| {
        refuse("write each label as a [[label]] table, so that it can be edited")
    })?);
    save(path, &document.to_string())
}

/// Writes `text` only if it is a valid label file.
fn save(path: &Path, text: &str) -> Result<LabelSet, Error> {
    let set = toml_file::parse(text)
        .and_then(|contents| contents.into_set(builtin::VOCABULARY.without_lookup_by_name()))
        .map_err(|error| error.in_file(path))?;
    replace(path, text).map_err(|cause| Error::Io {
        action: "write",
        path: path.to_owned(),
        cause,
    })?;
    Ok(set)
}

fn replace(path: &Path, text: &str) -> io::Result<()> {
    // Following a link first keeps it a link.
    let path = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
    let old = fs::metadata(&path).ok();
    if old
        .as_ref()
        .is_some_and(|old| !old.is_file() || old.permissions().readonly())
    {
        return Err(io::Error::other("it is read-only, or not an ordinary file"));
    }
    let folder = path.parent().unwrap_or(&path);
    let mut temporary = tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?;
    if let Some(old) = old {
        temporary.as_file().set_permissions(old.permissions())?;
    }
    temporary.write_all(text.as_bytes())?;
    temporary.as_file().sync_all()?;
    temporary.persist(&path)?;
    Ok(())
}
