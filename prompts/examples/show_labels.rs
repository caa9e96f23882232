//! Prints a label file or a built-in set as it is read, with every text of both layers.
//!
//! `cargo run --release -p shapeclip-prompts --example show_labels -- FILE_OR_SET`

use std::io::{self, Write};
use std::process::ExitCode;

use shapeclip_prompts::LabelSet;

fn main() -> ExitCode {
    let Some(source) = std::env::args().nth(1) else {
        eprintln!("usage: show_labels FILE_OR_SET");
        return ExitCode::from(2);
    };
    match LabelSet::builtin(&source).or_else(|_| LabelSet::open(&source)) {
        Ok(set) => print(&set).map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS),
        Err(error) => {
            eprintln!("{error}");
            ExitCode::FAILURE
        }
    }
}

fn print(set: &LabelSet) -> io::Result<()> {
    let mut out = io::stdout().lock();
    for (index, label) in set.labels().iter().enumerate() {
        writeln!(out, "{}", label.name())?;
        for text in set.first_layer(index) {
            writeln!(out, "  first layer: {text}")?;
        }
        for text in set.descriptions(index) {
            writeln!(out, "  description: {text}")?;
        }
        for (rival_index, rival) in set.labels().iter().enumerate() {
            for text in set.distinctions(index, rival_index) {
                writeln!(out, "  against {}: {text}", rival.name())?;
            }
        }
    }
    Ok(())
}
