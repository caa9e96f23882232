//! From a file's text to checked labels, with the line of any fault.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use serde::Deserialize;
use serde_spanned::Spanned;

use super::VERSION;
use crate::file::Lines;
use crate::label::Distinction;
use crate::look_up::{Borrows, Draft, Known};
use crate::rarity::RAREST;
use crate::words::{self, MAX_NAME_CHARS, MAX_SENTENCE_CHARS};
use crate::{Error, LabelSet, language, template};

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
    /// For the labels that give none.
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

/// What one or more label files say.
#[derive(Default)]
pub(crate) struct Contents {
    language: Option<String>,
    templates: Vec<String>,
    drafts: Vec<Draft>,
    /// Every rival that a distinction names, with its line.
    rivals: Vec<(String, usize)>,
}

impl FromIterator<Self> for Contents {
    fn from_iter<I: IntoIterator<Item = Self>>(parts: I) -> Self {
        let mut whole = Self::default();
        for part in parts {
            whole.templates.extend(part.templates);
            whole.drafts.extend(part.drafts);
            whole.rivals.extend(part.rivals);
        }
        whole
    }
}

impl Contents {
    pub fn into_set(mut self, known: Known) -> Result<LabelSet, Error> {
        let mut rival_keys: HashMap<String, String> = HashMap::new();
        for Draft { label, .. } in &self.drafts {
            rival_keys.insert(label.key().to_owned(), label.key().to_owned());
        }
        for Draft { label, .. } in &self.drafts {
            for name in label.other_names() {
                rival_keys
                    .entry(words::key(name))
                    .or_insert_with(|| label.key().to_owned());
            }
        }
        for (name, line) in &self.rivals {
            if let Entry::Vacant(slot) = rival_keys.entry(words::key(name)) {
                // Known rivals may be absent, so that labels can be deleted from an exported set.
                let (entry, _) = (known.find)(name).ok_or_else(|| {
                    let problem = format!(
                        "the rival {name:?} is not a label of this file; correct or remove it"
                    );
                    Error::bad_file(problem).at(*line)
                })?;
                slot.insert(entry.key().to_owned());
            }
        }
        let distinctions = self
            .drafts
            .iter_mut()
            .flat_map(|draft| &mut draft.label.distinctions);
        for key in distinctions.flat_map(|distinction| &mut distinction.rival_keys) {
            key.clone_from(&rival_keys[key]);
        }

        let set = LabelSet::from_drafts(self.drafts, known)?;
        let set = self
            .language
            .iter()
            .try_fold(set, |set, code| set.with_language(code))?;
        if self.templates.is_empty() {
            Ok(set)
        } else {
            set.with_templates(self.templates)
        }
    }
}

pub(crate) fn parse(text: &str) -> Result<Contents, Error> {
    let lines = Lines::of(text);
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
    let mut contents = Contents::default();
    if let Some(code) = &file.language {
        contents.language = language::other_than_english(code.get_ref())
            .map_err(|error| error.at(line_of(code)))?;
    }
    for text in &file.templates {
        contents
            .templates
            .push(template::checked(text.get_ref()).map_err(|error| error.at(line_of(text)))?);
    }
    for entry in &file.label {
        contents
            .drafts
            .push(draft(entry, file.category.as_ref(), line_of)?);
        let rivals = entry
            .distinctions
            .iter()
            .flat_map(|distinction| &distinction.from);
        contents
            .rivals
            .extend(rivals.map(|rival| (rival.get_ref().clone(), line_of(rival))));
    }
    Ok(contents)
}

fn draft(
    entry: &LabelV1,
    usual_category: Option<&Text>,
    line_of: impl Fn(&Text) -> usize,
) -> Result<Draft, Error> {
    let checked = |text: &Text, max_chars| {
        words::checked(text.get_ref(), max_chars).map_err(|error| error.at(line_of(text)))
    };
    let name = |text| checked(text, MAX_NAME_CHARS);
    let sentence = |text| checked(text, MAX_SENTENCE_CHARS);

    let mut draft = Draft::named(entry.name.get_ref(), Some(line_of(&entry.name)))?;
    let label = &mut draft.label;
    label.id = entry.id.as_ref().map(name).transpose()?;
    label.category = entry
        .category
        .as_ref()
        .or(usual_category)
        .map(name)
        .transpose()?;
    if entry.rarity > Some(RAREST) {
        let problem = format!("a rarity runs from 0 to {RAREST}");
        return Err(Error::bad_file(problem).at(line_of(&entry.name)));
    }
    label.given_rarity = entry.rarity;
    label.wording = entry.wording.as_ref().map(name).transpose()?;
    label.synonyms = entry.synonyms.iter().map(name).collect::<Result<_, _>>()?;
    label.aliases = entry.aliases.iter().map(name).collect::<Result<_, _>>()?;
    label.descriptions = entry
        .descriptions
        .iter()
        .flatten()
        .map(sentence)
        .collect::<Result<_, _>>()?;
    for distinction in &entry.distinctions {
        let rival_keys = distinction
            .from
            .iter()
            .map(|rival| words::key(rival.get_ref()))
            .collect();
        label.distinctions.push(Distinction {
            rival_keys,
            text: sentence(&distinction.text)?,
        });
    }
    if let Some(like) = &entry.like {
        draft.borrows = Borrows::Like(name(like)?);
    } else if entry.descriptions.is_some() {
        draft.borrows = Borrows::Nothing;
    }
    Ok(draft)
}
