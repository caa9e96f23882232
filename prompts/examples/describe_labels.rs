//! Writes the second layer for a file of labels with a language model.
//!
//! `cargo run --release -p shapeclip-prompts --features describe --example describe_labels -- LABELS OUT.toml URL MODEL`

use std::process::ExitCode;

use shapeclip_prompts::{Endpoint, LabelSet, describe};

fn main() -> ExitCode {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [labels, output, url, model] = &arguments[..] else {
        eprintln!("usage: describe_labels LABELS OUT.toml URL MODEL");
        return ExitCode::from(2);
    };
    let endpoint = Endpoint::new(url, model);
    let described = LabelSet::open(labels).and_then(|labels| {
        describe(&labels, output, &endpoint, |progress| {
            eprintln!("{progress}")
        })
    });
    match described {
        Ok(count) => {
            println!("described {count} labels in {output}");
            ExitCode::SUCCESS
        }
        Err(error) => {
            eprintln!("{error}");
            ExitCode::FAILURE
        }
    }
}
