//! The rarity tier of each label, from which the classifier computes its rarity penalty.

use std::collections::HashMap;
use std::sync::LazyLock;

use crate::label::MAX_RARITY;
use crate::{Label, builtin, words};

/// A user who adds a label expects to meet it, so it counts as fairly common.
const ADDED_LABEL_RARITY: u8 = 1;

static TIERS: LazyLock<HashMap<String, u8>> = LazyLock::new(|| {
    let general = builtin::general().labels().iter();
    let mut tiers = HashMap::from_iter(general.map(|label| (label.key().to_owned(), MAX_RARITY)));
    tiers.extend(listed().map(|(name, tier)| (words::key(name), tier)));
    tiers
});

fn listed() -> impl Iterator<Item = (&'static str, u8)> {
    let paragraphs = include_str!("../data/commonness.txt").split("\n\n").skip(1);
    paragraphs.zip(0..).flat_map(|(names, tier)| {
        let names = names
            .split(',')
            .map(str::trim)
            .filter(|name| !name.is_empty());
        names.map(move |name| (name, tier))
    })
}

impl Label {
    /// How rare the object is among 3D files, from 0 for a common one such as "chair" to 4.
    pub fn rarity(&self) -> u8 {
        let built_in = || TIERS.get(self.key()).copied();
        self.given_rarity
            .or_else(built_in)
            .unwrap_or(ADDED_LABEL_RARITY)
    }

    pub(crate) fn cap_rarity(&mut self) {
        if self.rarity() > ADDED_LABEL_RARITY {
            self.given_rarity = Some(ADDED_LABEL_RARITY);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_listed_name_is_a_label_of_general_and_has_one_tier() {
        assert_eq!(TIERS.len(), builtin::general().len());
        let common = TIERS.values().filter(|&&tier| tier < MAX_RARITY);
        assert_eq!(common.count(), listed().count());
        let rarity = |name| Label::new(name).unwrap().rarity();
        assert_eq!(
            ["Chair", "trilobite", "flux capacitor"].map(rarity),
            [0, MAX_RARITY, ADDED_LABEL_RARITY]
        );
    }
}
