//! Writes the second layer of new labels with a language model.

mod captions;
mod client;
mod output;
mod progress;

use std::path::Path;

use self::captions::{CaptionRequest, SecondLayer};
use self::client::Client;
pub use self::client::Endpoint;
pub use self::progress::Progress;
use crate::{Error, Label, LabelSet};

/// Small models often miss the format, and often manage when asked again.
const ATTEMPTS_PER_LABEL: usize = 3;

/// Adds `labels` to the TOML label file `output`, and asks a language model to describe those
/// that have no descriptions. Returns how many it described.
///
/// What `output` already holds is kept, with its comments. It is saved after each label, so
/// after any error the same call resumes.
pub fn describe(
    labels: &LabelSet,
    output: impl AsRef<Path>,
    endpoint: &Endpoint,
    mut progress: impl FnMut(Progress<'_>),
) -> Result<usize, Error> {
    let output = output.as_ref();
    let mut client = Client::new(endpoint)?;
    let saved = output::add_labels(output, labels)?;
    let is_wanted = |label: &&Label| {
        let given = labels
            .position(&label.name)
            .map(|index| &labels.labels()[index]);
        given.is_some_and(|given| given.key() == label.key() && given.descriptions.is_empty())
    };
    let bare = saved
        .labels()
        .iter()
        .filter(|label| label.descriptions.is_empty());
    let wanted: Vec<&Label> = bare.filter(is_wanted).collect();

    let mut undescribed = Vec::new();
    for (done, label) in wanted.iter().enumerate() {
        progress(Progress::Asking {
            label: &label.name,
            done,
            total: wanted.len(),
        });
        match ask(
            &mut client,
            &CaptionRequest::new(label, &saved),
            &mut progress,
        )? {
            Some(layer) => output::add_second_layer(output, label, &layer)?,
            None => undescribed.push(label.name.clone()),
        }
    }
    if undescribed.is_empty() {
        Ok(wanted.len())
    } else {
        Err(Error::Undescribed {
            labels: undescribed,
        })
    }
}

fn ask(
    client: &mut Client,
    request: &CaptionRequest,
    progress: &mut impl FnMut(Progress<'_>),
) -> Result<Option<SecondLayer>, Error> {
    for _ in 0..ATTEMPTS_PER_LABEL {
        let reply = client.chat(&request.messages(), &request.reply_schema(), progress)?;
        match request.read_reply(&reply) {
            Ok(layer) => return Ok(Some(layer)),
            Err(problem) => progress(Progress::Rejected {
                label: &request.label.name,
                problem,
            }),
        }
    }
    Ok(None)
}
