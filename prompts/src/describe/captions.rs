//! Builds the chat request for one label, and checks the captions in the reply.

use serde::Deserialize;
use serde_json::{Value, json};

use crate::{Label, LabelSet, template, words};

/// This keeps the request within a small model's context.
const MAX_RIVALS: usize = 40;
const CAPTION_WORDS: std::ops::RangeInclusive<usize> = 4..=30;
/// A CLIP model reads "not a table" as "table".
const NEGATIONS: [&str; 7] = ["no", "not", "never", "without", "unlike", "lacks", "cannot"];
/// The phrases of the worked example. Small models copy them whatever the object is.
const EXAMPLE_PHRASES: [&str; 3] = [
    "for perching on at a bar or counter",
    "with a small round seat on tall thin legs",
    "topped by just a small round seat",
];

pub(super) struct SecondLayer {
    pub descriptions: [String; 2],
    /// A rival's name, and the caption that sets the label apart from it.
    pub distinction: Option<(String, String)>,
}

pub(super) struct CaptionRequest<'a> {
    pub label: &'a Label,
    wording: String,
    rivals: Vec<&'a Label>,
}

#[derive(Deserialize)]
struct CaptionReply {
    #[serde(rename = "for")]
    purpose: String,
    looks: String,
    rival: Option<String>,
    #[serde(rename = "trait")]
    feature: Option<String>,
}

impl<'a> CaptionRequest<'a> {
    pub fn new(label: &'a Label, set: &'a LabelSet) -> Self {
        // In a long list, related labels tend to stand near each other.
        let position = set.position(&label.name).unwrap_or(0);
        let nearby = set
            .labels()
            .iter()
            .skip(position.saturating_sub(MAX_RIVALS / 2));
        let rivals = nearby
            .filter(|other| other.key() != label.key())
            .take(MAX_RIVALS)
            .collect();
        Self {
            label,
            wording: label.first_wording(),
            rivals,
        }
    }

    /// The instructions, a worked example, and the label as JSON data.
    pub fn messages(&self) -> Value {
        let example = json!({ "object": "stool", "others": ["chair", "kettle"] });
        let [purpose, looks, feature] = EXAMPLE_PHRASES;
        let example_answer = json!({
            "for": format!("a stool {purpose}"),
            "looks": format!("a stool {looks}"),
            "rival": "chair",
            "trait": format!("a tall narrow stool {feature}"),
        });
        let others: Vec<String> = self.rival_wordings().collect();
        let question = json!({ "object": self.wording, "others": others });
        json!([
            { "role": "system", "content": include_str!("../../data/describe.txt") },
            { "role": "user", "content": example.to_string() },
            { "role": "assistant", "content": example_answer.to_string() },
            { "role": "user", "content": question.to_string() },
        ])
    }

    pub fn reply_schema(&self) -> Value {
        let caption = json!({ "type": "string", "maxLength": words::MAX_SENTENCE_CHARS });
        let rivals: Vec<String> = self.rival_wordings().chain([String::new()]).collect();
        json!({
            "type": "object",
            "properties": {
                "for": caption,
                "looks": caption,
                "rival": { "type": "string", "enum": rivals },
                "trait": caption,
            },
            "required": ["for", "looks", "rival", "trait"],
            "additionalProperties": false,
        })
    }

    /// The reply's captions, or what is wrong with it. A bad distinction is dropped, not an error.
    pub fn read_reply(&self, reply: &str) -> Result<SecondLayer, &'static str> {
        // Models put thoughts, chatter and code fences around their JSON.
        let reply = reply.rsplit("</think>").next().unwrap_or(reply);
        let json = &reply[reply.find('{').unwrap_or(0)..];
        let answer = CaptionReply::deserialize(&mut serde_json::Deserializer::from_str(json))
            .map_err(|_| "is not the JSON that was asked for")?;
        let descriptions = [self.caption(&answer.purpose)?, self.caption(&answer.looks)?];
        let distinction = answer
            .rival
            .zip(answer.feature)
            .and_then(|(rival, feature)| {
                let rival = self
                    .rivals
                    .iter()
                    .find(|other| words::key(&other.first_wording()) == words::key(&rival))?;
                let caption = self.caption(&feature).ok()?;
                let names_rival =
                    mentions(&caption.replace(&self.wording, ""), &rival.first_wording());
                (!names_rival).then(|| (rival.name.clone(), caption))
            });
        Ok(SecondLayer {
            descriptions,
            distinction,
        })
    }

    fn rival_wordings(&self) -> impl Iterator<Item = String> {
        self.rivals.iter().map(|rival| rival.first_wording())
    }

    fn caption(&self, text: &str) -> Result<String, &'static str> {
        let mut caption = words::lowercase_words(text.trim().trim_end_matches('.'));
        if !CAPTION_WORDS.contains(&caption.split(' ').count()) {
            return Err("has a caption that is too short or too long");
        }
        if !self.wording.contains("stool")
            && EXAMPLE_PHRASES
                .iter()
                .any(|phrase| caption.ends_with(last_words(phrase)))
        {
            return Err("copies the example in the question");
        }
        let is_negated = |word: &&str| mentions(&caption.replace(&self.wording, ""), word);
        if NEGATIONS.iter().any(is_negated) || caption.contains("n't ") {
            return Err("has a caption with a negation");
        }
        if !mentions(&caption, &self.wording) {
            caption = format!("{}, {caption}", template::fill("{a} {}", &self.wording));
        }
        words::checked(&caption, words::MAX_SENTENCE_CHARS).map_err(|_| "has an unreadable caption")
    }
}

/// The last four words, which survive when a model copies loosely.
fn last_words(phrase: &str) -> &str {
    phrase
        .rmatch_indices(' ')
        .nth(3)
        .map_or(phrase, |(start, _)| &phrase[start..])
}

/// Whether `text` holds `phrase` as whole words.
fn mentions(text: &str, phrase: &str) -> bool {
    let padded = |text: &str| format!(" {} ", text.replace(|c: char| !c.is_alphanumeric(), " "));
    padded(text).contains(&padded(phrase))
}
