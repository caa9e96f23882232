//! An ordered set of distinct labels, and their texts.

use std::collections::HashMap;
use std::path::Path;

use encoding_rs::{Encoding, WINDOWS_1252};

use crate::lookup::{self, LabelSpec, Vocabulary};
use crate::{Error, Label, builtin, file, language, separators, template, toml_file, words};

/// The labels to choose from, with the texts of both prompt layers.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct LabelSet {
    labels: Vec<Label>,
    templates: Vec<String>,
    language: Option<String>,
    /// Whether the labels come from a file that was decoded as Windows-1252.
    is_from_windows_1252: bool,
    /// The positions of the labels that each key matches: one, unless the word is ambiguous.
    positions: HashMap<String, Vec<usize>>,
}

impl LabelSet {
    /// Labels from any words. A word that is found in `general` inherits its second layer.
    pub fn from_names(names: impl IntoIterator<Item = impl AsRef<str>>) -> Result<Self, Error> {
        Self::named(names, builtin::VOCABULARY)
    }

    /// Labels from any words, with a first layer only.
    pub fn from_names_without_lookup(
        names: impl IntoIterator<Item = impl AsRef<str>>,
    ) -> Result<Self, Error> {
        Self::named(names, builtin::VOCABULARY.without_lookup_by_name())
    }

    /// Splits a typed list into names, at commas and semicolons, including those of Chinese,
    /// Japanese and Arabic. A name in quotes is kept whole.
    ///
    /// ```
    /// let names = shapeclip_prompts::LabelSet::split_names("nut; \"bolt, hex\"、gear");
    /// assert_eq!(names, ["nut", "bolt, hex", "gear"]);
    /// ```
    pub fn split_names(list: &str) -> Vec<String> {
        separators::split(list, &[',', ';'])
    }

    /// One of the sets in [`Self::builtin_names`].
    pub fn builtin(name: &str) -> Result<Self, Error> {
        builtin::named(name).cloned()
    }

    /// The names of the built-in sets, the default one first.
    pub fn builtin_names() -> &'static [&'static str] {
        builtin::names()
    }

    /// Reads a plain list or a TOML label file. Labels without descriptions are looked up.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        file::open(path.as_ref(), builtin::VOCABULARY)
    }

    /// Like [`Self::open`], but labels get only what the file says.
    pub fn open_without_lookup(path: impl AsRef<Path>) -> Result<Self, Error> {
        file::open(path.as_ref(), builtin::VOCABULARY.without_lookup_by_name())
    }

    /// Reads the text of a TOML label file, such as [`Self::to_toml`] writes.
    pub fn from_toml(text: &str) -> Result<Self, Error> {
        toml_file::parse(text)?.into_set(builtin::VOCABULARY)
    }

    /// Replaces the templates. Each holds `{}` for the label, and may hold `{a}` for "a" or "an".
    pub fn with_templates(
        mut self,
        templates: impl IntoIterator<Item = impl AsRef<str>>,
    ) -> Result<Self, Error> {
        let checked = templates
            .into_iter()
            .map(|text| template::checked(text.as_ref()));
        self.templates = checked.collect::<Result<_, _>>()?;
        if self.templates.is_empty() {
            return Err(Error::BadTemplate {
                template: String::new(),
                problem: "is missing",
            });
        }
        Ok(self)
    }

    /// Says which language the labels are in, by a code such as `de` or `zh-Hans`. For labels that
    /// are not English the lookup by name is undone, since the German `Boot` is not footwear.
    ///
    /// Fails if the labels come from a file that was not Unicode, and Windows-1252 is not this
    /// language's code page: they would be garbled.
    pub fn with_language(mut self, code: &str) -> Result<Self, Error> {
        self.language = language::other_than_english(code)?;
        if self.language.is_none() {
            return Ok(self);
        }
        let as_written =
            |mut label: Label| label.before_lookup.take().map_or(label, |label| *label);
        let specs = self.labels.drain(..).map(as_written);
        let specs = specs.map(LabelSpec::complete).collect();
        self.with_labels(specs, builtin::VOCABULARY)?
            .unless_garbled()
    }

    /// Adds more words, which are looked up. A word that is already a label stops counting as rare.
    pub fn with_added(
        self,
        names: impl IntoIterator<Item = impl AsRef<str>>,
    ) -> Result<Self, Error> {
        self.added(names, builtin::VOCABULARY)
    }

    /// Like [`Self::with_added`], but the new labels get a first layer only.
    pub fn with_added_without_lookup(
        self,
        names: impl IntoIterator<Item = impl AsRef<str>>,
    ) -> Result<Self, Error> {
        self.added(names, builtin::VOCABULARY.without_lookup_by_name())
    }

    /// The language that was given for the labels; none for English.
    pub fn language(&self) -> Option<&str> {
        self.language.as_deref()
    }

    /// False if another language was given, or a label is written in another script.
    pub fn is_english(&self) -> bool {
        let mut wordings = self.labels.iter().flat_map(Label::wordings);
        self.language.is_none() && !wordings.any(|wording| language::has_other_script(&wording))
    }

    /// A self-contained label file that gives the same texts as this set.
    pub fn to_toml(&self) -> String {
        toml_file::write(self).to_string()
    }

    /// The number of labels, which is at least 1.
    #[allow(clippy::len_without_is_empty, reason = "a set is never empty")]
    pub fn len(&self) -> usize {
        self.labels.len()
    }

    /// The labels, in the order given.
    pub fn labels(&self) -> &[Label] {
        &self.labels
    }

    /// Whether the set uses the default templates, which a tuned model may replace with its own.
    pub fn has_default_templates(&self) -> bool {
        self.templates == builtin::templates()
    }

    /// Whether every label of `general` is among these, so that any everyday object has a label.
    pub fn includes_general(&self) -> bool {
        let mut general = builtin::general().labels.iter();
        general.all(|entry| self.with_key(entry.key()).is_some())
    }

    /// Whether a label has a description that the user wrote, meaning one that is in no built-in
    /// set. Panics if `index` is out of range.
    pub fn has_own_descriptions(&self, index: usize) -> bool {
        let mut descriptions = self.labels[index].descriptions.iter();
        descriptions.any(|text| !builtin::has_description(text))
    }

    /// The labels that this one has [distinctions](Self::distinctions) from. Panics if `index` is
    /// out of range.
    pub fn rivals(&self, index: usize) -> Vec<usize> {
        if self.labels[index].distinctions.is_empty() {
            return Vec::new();
        }
        let others = 0..self.len();
        Vec::from_iter(others.filter(|&rival| !self.distinctions(index, rival).is_empty()))
    }

    /// The first layer's templates.
    pub(crate) fn templates(&self) -> &[String] {
        &self.templates
    }

    /// The label with this name, synonym, alias or id, ignoring case, separators and a plural
    /// ending. Names take precedence, and a word that matches several labels finds none.
    pub fn position(&self, name: &str) -> Option<usize> {
        self.find(name).map(|(position, _)| position)
    }

    /// The label with this name, ignoring case and separators. Unlike [`Self::position`], this does
    /// not match synonyms, aliases, ids or plurals.
    pub fn named_exactly(&self, name: &str) -> Option<&Label> {
        self.with_key(&words::key(name))
    }

    /// The category of the label that [`Self::position`] finds for a name. If this set gives none,
    /// the name is looked up in `general`.
    pub fn category_of(&self, name: &str) -> Option<String> {
        let category = |set: &Self| set.labels[set.position(name)?].category.clone();
        category(self).or_else(|| category(builtin::general()))
    }

    /// Every template filled with every wording of a label. Panics if `index` is out of range.
    pub fn first_layer(&self, index: usize) -> Vec<String> {
        distinct(self.labels[index].wordings().flat_map(|wording| {
            self.templates
                .iter()
                .map(move |text| template::fill(text, &wording))
        }))
    }

    /// What a label is for and how it looks; may be empty. Panics if `index` is out of range.
    pub fn descriptions(&self, index: usize) -> Vec<String> {
        distinct(self.labels[index].descriptions.iter().cloned())
    }

    /// Captions of a label that set it apart from a rival; may be empty. Panics if an index is
    /// out of range.
    pub fn distinctions(&self, index: usize, rival_index: usize) -> Vec<String> {
        let rival = &self.labels[rival_index];
        let all = self.labels[index].distinctions.iter();
        let applicable =
            all.filter(|distinction| index != rival_index && distinction.applies_to(rival));
        distinct(applicable.map(|distinction| distinction.text.clone()))
    }

    fn named(
        names: impl IntoIterator<Item = impl AsRef<str>>,
        vocabulary: Vocabulary,
    ) -> Result<Self, Error> {
        let specs = names
            .into_iter()
            .map(|name| LabelSpec::named(name.as_ref(), None));
        Self::from_specs(specs.collect::<Result<_, _>>()?, vocabulary)
    }

    fn added(
        mut self,
        names: impl IntoIterator<Item = impl AsRef<str>>,
        vocabulary: Vocabulary,
    ) -> Result<Self, Error> {
        let mut specs = Vec::from_iter(self.labels.drain(..).map(LabelSpec::complete));
        for name in names {
            let spec = LabelSpec::named(name.as_ref(), None)?;
            let is_same = |old: &LabelSpec| {
                let mut names = old.label.name_and_id();
                names.any(|name| words::key(name) == spec.label.key())
            };
            match specs.iter().position(is_same) {
                Some(position) => specs[position].label.cap_rarity(),
                None => specs.push(spec),
            }
        }
        let vocabulary = match self.language {
            Some(_) => vocabulary.without_lookup_by_name(),
            None => vocabulary,
        };
        self.with_labels(specs, vocabulary)
    }

    /// Replaces the labels, and keeps the set's other settings.
    fn with_labels(self, specs: Vec<LabelSpec>, vocabulary: Vocabulary) -> Result<Self, Error> {
        let Self {
            labels, positions, ..
        } = Self::from_specs(specs, vocabulary)?;
        Ok(Self {
            labels,
            positions,
            ..self
        })
    }

    /// Records the encoding of the file that the labels were read from.
    pub(crate) fn with_file_encoding(mut self, encoding: &'static Encoding) -> Result<Self, Error> {
        self.is_from_windows_1252 = encoding == WINDOWS_1252;
        self.unless_garbled()
    }

    /// A Polish or a very short Japanese file passes for Windows-1252, and only its language shows
    /// the mistake.
    fn unless_garbled(self) -> Result<Self, Error> {
        if self.is_from_windows_1252 && self.language().is_some_and(language::has_other_code_page) {
            return Err(Error::not_utf8());
        }
        Ok(self)
    }

    /// The only constructor. It checks that the labels are distinct, and looks them up.
    pub(crate) fn from_specs(specs: Vec<LabelSpec>, vocabulary: Vocabulary) -> Result<Self, Error> {
        if specs.is_empty() {
            return Err(Error::NoLabels);
        }
        let mut owners = HashMap::new();
        for (position, LabelSpec { label, line, .. }) in specs.iter().enumerate() {
            for name in label.name_and_id() {
                let (owner, first) = *owners.entry(words::key(name)).or_insert((position, name));
                if owner != position {
                    let (first, second) = (first.clone(), name.clone());
                    return Err(Error::DuplicateLabel { first, second }.at(*line));
                }
            }
        }
        let mut positions: HashMap<_, _> = owners
            .into_iter()
            .map(|(key, (owner, _))| (key, vec![owner]))
            .collect();

        let labels = lookup::complete(specs, vocabulary)?;
        let mut by_other_name: HashMap<String, Vec<usize>> = HashMap::new();
        for (position, label) in labels.iter().enumerate() {
            for key in distinct(
                label
                    .other_names()
                    .chain(&label.id)
                    .map(|name| words::key(name)),
            ) {
                by_other_name.entry(key).or_default().push(position);
            }
        }
        for (key, matches) in by_other_name {
            positions.entry(key).or_insert(matches);
        }
        Ok(Self {
            labels,
            templates: builtin::templates(),
            language: None,
            is_from_windows_1252: false,
            positions,
        })
    }

    fn with_key(&self, key: &str) -> Option<&Label> {
        let label = &self.labels[self.positions.get(key)?[0]];
        (label.key() == key).then_some(label)
    }

    /// A label's position, and the key under which it was found.
    pub(crate) fn find(&self, name: &str) -> Option<(usize, &str)> {
        let (key, matches) = self.matches(name)?;
        (matches.len() == 1).then(|| (matches[0], key.as_str()))
    }

    /// The key under which a name is found, and the positions of all labels that it matches.
    pub(crate) fn matches(&self, name: &str) -> Option<(&String, &Vec<usize>)> {
        let key = words::key(name);
        let mut keys = std::iter::once(key.clone()).chain(words::singulars(&key));
        keys.find_map(|key| self.positions.get_key_value(&key))
    }
}

fn distinct(texts: impl Iterator<Item = String>) -> Vec<String> {
    let mut kept = Vec::new();
    for text in texts {
        if !kept.contains(&text) {
            kept.push(text);
        }
    }
    kept
}
