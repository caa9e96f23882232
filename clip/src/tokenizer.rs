//! Texts to token ids, refusing what the tower could not read in full.

use shapeclip_models::TextInput;

use crate::{Error, Result};

/// No token is this long, so a longer text is refused before it costs any time.
const MAX_BYTES_PER_TOKEN: usize = 256;

pub(crate) struct Tokenizer {
    inner: tokenizers::Tokenizer,
    input: TextInput,
    pub(crate) pad_id: i64,
}

/// The form in which a text is tokenised and cached. SigLIP was trained with these marks deleted,
/// which would turn `night_stand` into another word. Without `<` and `>`, no text can spell a
/// special token.
pub(crate) fn clean(text: &str) -> String {
    let words = text.split(|c: char| "_-/<>".contains(c) || c.is_whitespace());
    words
        .filter(|word| !word.is_empty())
        .collect::<Vec<_>>()
        .join(" ")
}

impl Tokenizer {
    pub(crate) fn load(input: &TextInput) -> Result<Self> {
        let path = &input.tokenizer_path;
        let mut inner =
            tokenizers::Tokenizer::from_file(path).map_err(|error| Error::bad_file(path, error))?;
        inner
            .with_padding(None)
            .with_truncation(None)
            .map_err(|error| Error::bad_file(path, error))?;
        let pad_id = inner.token_to_id(&input.pad_token);
        let pad_id = pad_id.ok_or_else(|| {
            Error::bad_file(
                path,
                format!("it has no padding token `{}`", input.pad_token),
            )
        })?;
        Ok(Self {
            inner,
            input: input.clone(),
            pad_id: pad_id.into(),
        })
    }

    /// The ids with the start and end tokens, and without padding.
    pub(crate) fn ids(&self, text: &str) -> Result<Vec<i64>> {
        let max_tokens = self.input.max_tokens;
        let too_long = || Error::TextTooLong {
            text: text.to_owned(),
            max_tokens,
        };
        let unreadable = || Error::UntokenisableText {
            text: text.to_owned(),
        };
        let cleaned = clean(text);
        if cleaned.len() > max_tokens * MAX_BYTES_PER_TOKEN {
            return Err(too_long());
        }
        let cleaned = if self.input.lowercase {
            cleaned.to_lowercase()
        } else {
            cleaned
        };
        let encoding = self.inner.encode(cleaned, true).map_err(|_| unreadable())?;
        let mut tokens = encoding
            .get_ids()
            .iter()
            .zip(encoding.get_special_tokens_mask());
        if !tokens.any(|(&id, &special)| special == 0 && self.is_meaningful(id)) {
            return Err(unreadable());
        }
        if encoding.len() > max_tokens {
            return Err(too_long());
        }
        Ok(encoding.get_ids().iter().map(|&id| id.into()).collect())
    }

    /// False for the unknown token, a bare word boundary, and the single bytes that SentencePiece
    /// falls back on for a script that it has not seen.
    fn is_meaningful(&self, id: u32) -> bool {
        self.inner.id_to_token(id).is_some_and(|token| {
            let is_byte = token.len() == 6 && token.starts_with("<0x");
            token != "▁" && !is_byte && !self.inner.get_added_vocabulary().is_special_token(&token)
        })
    }
}
