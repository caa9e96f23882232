//! One class, with its names and its second layer.

use crate::{Error, words};

/// The tier of the rarest things.
pub(crate) const MAX_RARITY: u8 = 4;

/// One class that a shape can be given.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Label {
    pub(crate) name: String,
    pub(crate) id: Option<String>,
    pub(crate) category: Option<String>,
    /// Overrides the built-in rarity.
    pub(crate) given_rarity: Option<u8>,
    /// Replaces the name in the templates.
    pub(crate) wording: Option<String>,
    pub(crate) synonyms: Vec<String>,
    pub(crate) aliases: Vec<String>,
    pub(crate) descriptions: Vec<String>,
    pub(crate) distinctions: Vec<Distinction>,
    /// The keys by which distinctions refer to this label: its own, then the inherited ones.
    pub(crate) keys: Vec<String>,
    /// The label before a lookup by name, which is restored if it turns out not to be English.
    pub(crate) before_lookup: Option<Box<Label>>,
}

/// A caption that sets its label apart from some rivals.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Distinction {
    pub rival_keys: Vec<String>,
    pub text: String,
}

impl Distinction {
    pub fn applies_to(&self, rival: &Label) -> bool {
        self.rival_keys.iter().any(|key| rival.keys.contains(key))
    }
}

impl Label {
    pub(crate) fn new(name: &str) -> Result<Self, Error> {
        if words::trimmed(name).is_empty() {
            return Err(Error::EmptyLabel);
        }
        let name = words::checked(name, words::MAX_NAME_CHARS)?;
        Ok(Self {
            keys: vec![words::key(&name)],
            name,
            id: None,
            category: None,
            given_rarity: None,
            before_lookup: None,
            wording: None,
            synonyms: Vec::new(),
            aliases: Vec::new(),
            descriptions: Vec::new(),
            distinctions: Vec::new(),
        })
    }

    /// A key for comparing names that ignores case and separators, so that `TV stand` and
    /// `tv_stand` have the same one.
    pub fn spelling_key(name: &str) -> String {
        words::key(name)
    }

    /// The name as it was given, without the space around it.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The class's id in a data set, such as a WordNet synset offset.
    pub fn id(&self) -> Option<&str> {
        self.id.as_deref()
    }

    /// The broad kind of thing that it is, such as "furniture".
    pub fn category(&self) -> Option<&str> {
        self.category.as_deref()
    }

    /// Other names that go into the first layer too.
    pub fn synonyms(&self) -> &[String] {
        &self.synonyms
    }

    /// Other names that find this label, and that the model never reads.
    pub fn aliases(&self) -> &[String] {
        &self.aliases
    }

    pub(crate) fn key(&self) -> &str {
        &self.keys[0]
    }

    /// The names that no other label of a set may share.
    pub(crate) fn name_and_id(&self) -> impl Iterator<Item = &String> {
        std::iter::once(&self.name).chain(&self.id)
    }

    pub(crate) fn other_names(&self) -> impl Iterator<Item = &String> {
        self.wording
            .iter()
            .chain(&self.synonyms)
            .chain(&self.aliases)
    }

    /// The label as it reads in a sentence.
    pub(crate) fn first_wording(&self) -> String {
        words::lowercase_words(self.wording.as_ref().unwrap_or(&self.name))
    }

    /// The phrases that are put into the templates.
    pub(crate) fn wordings(&self) -> impl Iterator<Item = String> {
        let synonyms = self
            .synonyms
            .iter()
            .map(|name| words::lowercase_words(name));
        std::iter::once(self.first_wording()).chain(synonyms)
    }
}
