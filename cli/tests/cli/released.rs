//! Whatever a script could use in a released program is still there. Names may be added.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::Folder;

const FLAGS: &str = include_str!("../fixtures/format-3/flags.txt");
const FIELDS: &str = include_str!("../fixtures/format-3/fields.txt");

fn pairs(table: &str) -> impl Iterator<Item = (&str, &str)> {
    table.lines().map(|line| line.split_once('\t').unwrap())
}

#[test]
fn every_command_flag_and_variable_is_still_there() {
    let folder = Folder::with(&[]);
    for (command, released) in pairs(FLAGS) {
        let help = folder.ok(&format!("{command} --help")).stdout;
        // A flag that only another's description names does not count.
        let entries = help
            .lines()
            .map(str::trim)
            .filter(|line| line.starts_with('-'));
        let flags = entries.flat_map(|line| {
            let words = line.split([',', ' ']).filter(|word| !word.is_empty());
            words.take_while(|word| word.starts_with('-'))
        });
        let variables = help.split("[env:").skip(1);
        let variables = variables.filter_map(|rest| rest.trim_start().split(['=', ']']).next());
        let names = BTreeSet::from_iter(flags.chain(variables));
        for name in released.split_whitespace() {
            assert!(names.contains(name), "`{command}` has lost {name}");
        }
    }
}

fn add_fields(value: &Value, path: &str, fields: &mut BTreeSet<String>) {
    let kind = match value {
        Value::Object(object) => {
            for (name, value) in object {
                add_fields(value, &format!("{path}.{name}"), fields);
            }
            return;
        }
        Value::Array(items) => {
            for item in items {
                add_fields(item, &format!("{path}[]"), fields);
            }
            return;
        }
        Value::Null => "",
        Value::Bool(_) => "bool",
        Value::Number(_) => "number",
        Value::String(_) => "text",
    };
    fields.insert(format!("{path}:{kind}"));
}

#[test]
fn every_json_field_keeps_its_type_and_every_column_its_place() {
    let folder = Folder::with(&[("set/chair/a.obj", "chair"), ("set/table/b.obj", "table")]);
    folder.write("set/table/bad.obj", "");
    for (source, released) in pairs(FIELDS) {
        if !source.contains(' ') {
            let header = folder.read(source).replacen('\n', ",", 1);
            assert!(header.starts_with(&format!("{released},")), "{header}");
            continue;
        }
        let mut fields = BTreeSet::new();
        for row in folder.run(source).rows() {
            add_fields(&row, "", &mut fields);
        }
        for field in released.split_whitespace() {
            // One that was null may hold something by now.
            let is_filled = |path| {
                fields
                    .iter()
                    .any(|now| now.starts_with(&format!("{path}.")))
            };
            let is_there = fields.contains(field) || field.strip_suffix(':').is_some_and(is_filled);
            assert!(is_there, "`{source}` has lost {field}");
        }
    }
}

/// What `now` lacks of an OpenAPI description, but for the prose. Lists may grow.
#[cfg(unix)]
pub fn missing_from(now: &Value, released: &Value, path: &str) -> Vec<String> {
    const PROSE: [&str; 3] = ["description", "summary", "version"];
    match released {
        Value::Object(object) => object
            .iter()
            .filter(|(name, value)| !(value.is_string() && PROSE.contains(&name.as_str())))
            .flat_map(|(name, value)| missing_from(&now[name], value, &format!("{path}/{name}")))
            .collect(),
        Value::Array(items) => {
            let is_kept = |item: &&Value| {
                let mut candidates = now.as_array().into_iter().flatten();
                candidates.any(|candidate| missing_from(candidate, item, "").is_empty())
            };
            let lost = items.iter().filter(|item| !is_kept(item));
            lost.map(|item| format!("{path}: {item}")).collect()
        }
        _ if now == released => Vec::new(),
        _ => vec![format!("{path}: {released}")],
    }
}
