//! Parses and checks a TOML label file. Errors carry their line number.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use serde::Deserialize;
use serde_spanned::Spanned;

use crate::label::{Distinction, MAX_RARITY};
use crate::line_index::LineIndex;
use crate::lookup::{Inherit, LabelSpec, Vocabulary};
use crate::words::{self, MAX_NAME_CHARS, MAX_SENTENCE_CHARS};
use crate::{Error, LabelSet, language, template};

pub(super) const VERSION: u64 = 1;

type Text = Spanned<String>;

#[derive(Deserialize)]
struct Versioned {
    version: Option<Spanned<u64>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct FileV1 {
    #[serde(rename = "version")]
    _version: u64,
    language: Option<Text>,
    /// The default for labels that have no category.
    category: Option<Text>,
    #[serde(default)]
    templates: Vec<Text>,
    #[serde(default)]
    label: Vec<LabelV1>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a [[label]] table with a name")]
struct LabelV1 {
    name: Text,
    id: Option<Text>,
    category: Option<Text>,
    rarity: Option<u8>,
    like: Option<Text>,
    wording: Option<Text>,
    #[serde(default)]
    synonyms: Vec<Text>,
    #[serde(default)]
    aliases: Vec<Text>,
    descriptions: Option<Vec<Text>>,
    #[serde(default)]
    distinctions: Vec<DistinctionV1>,
}

#[derive(Deserialize)]
#[serde(
    deny_unknown_fields,
    expecting = "{ from = [\"rival\"], text = \"caption\" }"
)]
struct DistinctionV1 {
    from: Vec<Text>,
    text: Text,
}

/// The contents of one or more label files, before the lookup.
#[derive(Default)]
pub(crate) struct ParsedFile {
    language: Option<String>,
    templates: Vec<String>,
    specs: Vec<LabelSpec>,
    /// Every rival that a distinction names, with its line.
    rivals: Vec<(String, usize)>,
}

impl FromIterator<Self> for ParsedFile {
    fn from_iter<I: IntoIterator<Item = Self>>(parts: I) -> Self {
        let mut whole = Self::default();
        for part in parts {
            whole.templates.extend(part.templates);
            whole.specs.extend(part.specs);
            whole.rivals.extend(part.rivals);
        }
        whole
    }
}

impl ParsedFile {
    pub fn into_set(mut self, vocabulary: Vocabulary) -> Result<LabelSet, Error> {
        let mut rival_keys: HashMap<String, String> = HashMap::new();
        for LabelSpec { label, .. } in &self.specs {
            rival_keys.insert(label.key().to_owned(), label.key().to_owned());
        }
        for LabelSpec { label, .. } in &self.specs {
            for name in label.other_names() {
                rival_keys
                    .entry(words::key(name))
                    .or_insert_with(|| label.key().to_owned());
            }
        }
        for (name, line) in &self.rivals {
            if let Entry::Vacant(slot) = rival_keys.entry(words::key(name)) {
                // A built-in rival may be absent, so that users can delete labels from an export.
                let (entry, _) = (vocabulary.find)(name).ok_or_else(|| {
                    let problem = format!(
                        "the rival {name:?} is not a label of this file; correct or remove it"
                    );
                    Error::bad_file(problem).at(*line)
                })?;
                slot.insert(entry.key().to_owned());
            }
        }
        let distinctions = self
            .specs
            .iter_mut()
            .flat_map(|spec| &mut spec.label.distinctions);
        for key in distinctions.flat_map(|distinction| &mut distinction.rival_keys) {
            key.clone_from(&rival_keys[key]);
        }

        let mut set = LabelSet::from_specs(self.specs, vocabulary)?;
        if let Some(code) = &self.language {
            set = set.with_language(code)?;
        }
        if !self.templates.is_empty() {
            set = set.with_templates(self.templates)?;
        }
        Ok(set)
    }
}

pub(crate) fn parse(text: &str) -> Result<ParsedFile, Error> {
    let lines = LineIndex::of(text);
    let line_of = |text: &Text| lines.number_at(text.span().start);
    let syntax_error = |error: toml_edit::de::Error| {
        let line = error.span().map(|span| lines.number_at(span.start));
        let line_text = line.and_then(|line| text.lines().nth(line - 1));
        let curly = line_text.is_some_and(|text| text.contains(['“', '”']));
        let hint = if curly {
            "; write straight quotes (\") in place of curly ones"
        } else {
            ""
        };
        Error::bad_file(format!("{}{hint}", error.message().trim())).at(line)
    };

    // The version is read alone first: a newer file may hold keys that are unknown here.
    let Versioned { version } = toml_edit::de::from_str(text).map_err(syntax_error)?;
    match version.map(|found| (*found.get_ref(), lines.number_at(found.span().start))) {
        Some((VERSION, _)) => {}
        Some((found, line)) if found > VERSION => {
            return Err(Error::NewerVersion {
                found,
                supported: VERSION,
            }
            .at(line));
        }
        _ => {
            return Err(Error::bad_file(format!(
                "a TOML label file must start with `version = {VERSION}`"
            ))
            .at(1));
        }
    }

    let file: FileV1 = toml_edit::de::from_str(text).map_err(syntax_error)?;
    let mut parsed = ParsedFile::default();
    if let Some(code) = &file.language {
        parsed.language = language::other_than_english(code.get_ref())
            .map_err(|error| error.at(line_of(code)))?;
    }
    for text in &file.templates {
        let template = template::checked(text.get_ref()).map_err(|error| error.at(line_of(text)));
        parsed.templates.push(template?);
    }
    for entry in &file.label {
        let spec = spec(entry, file.category.as_ref(), line_of)?;
        parsed.specs.push(spec);
        for rival in entry.distinctions.iter().flat_map(|each| &each.from) {
            let name = rival.get_ref().clone();
            parsed.rivals.push((name, line_of(rival)));
        }
    }
    Ok(parsed)
}

fn spec(
    entry: &LabelV1,
    default_category: Option<&Text>,
    line_of: impl Fn(&Text) -> usize,
) -> Result<LabelSpec, Error> {
    let checked = |text: &Text, max_chars| {
        words::checked(text.get_ref(), max_chars).map_err(|error| error.at(line_of(text)))
    };
    let name = |text| checked(text, MAX_NAME_CHARS);
    let sentence = |text| checked(text, MAX_SENTENCE_CHARS);

    let mut spec = LabelSpec::named(entry.name.get_ref(), Some(line_of(&entry.name)))?;
    let label = &mut spec.label;
    label.id = entry.id.as_ref().map(name).transpose()?;
    let category = entry.category.as_ref().or(default_category);
    label.category = category.map(name).transpose()?;
    if entry.rarity > Some(MAX_RARITY) {
        let problem = format!("a rarity runs from 0 to {MAX_RARITY}");
        return Err(Error::bad_file(problem).at(line_of(&entry.name)));
    }
    label.given_rarity = entry.rarity;
    label.wording = entry.wording.as_ref().map(name).transpose()?;
    label.synonyms = entry.synonyms.iter().map(name).collect::<Result<_, _>>()?;
    label.aliases = entry.aliases.iter().map(name).collect::<Result<_, _>>()?;
    let descriptions = entry.descriptions.iter().flatten();
    label.descriptions = descriptions.map(sentence).collect::<Result<_, _>>()?;
    for distinction in &entry.distinctions {
        let rivals = distinction.from.iter();
        let rival_keys = rivals.map(|rival| words::key(rival.get_ref())).collect();
        label.distinctions.push(Distinction {
            rival_keys,
            text: sentence(&distinction.text)?,
        });
    }
    if let Some(like) = &entry.like {
        spec.inherit = Inherit::Like(name(like)?);
    } else if entry.descriptions.is_some() {
        spec.inherit = Inherit::Nothing;
    }
    Ok(spec)
}
