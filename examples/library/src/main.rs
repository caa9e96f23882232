//! Classifies one mesh among your own labels:
//!
//! ```text
//! cargo run --release --bin shapeclip-example -- examples/lamp.obj chair desk lamp
//! ```

use std::{error::Error, process::ExitCode};

use shapeclip::{Classifier, LabelSet, Mesh};

fn classify() -> Result<(), Box<dyn Error>> {
    let mut arguments = std::env::args().skip(1);
    let path = arguments
        .next()
        .ok_or("usage: shapeclip-example MESH LABEL...")?;

    let classifier = Classifier::builder().build()?;
    let labels = classifier.prepare(&LabelSet::from_names(arguments)?)?;
    let prediction = classifier.classify(&Mesh::open(path)?, &labels)?;

    for score in &prediction.scores {
        println!("{:.3} {}", score.score, score.label);
    }
    Ok(())
}

fn main() -> ExitCode {
    classify()
        .inspect_err(|error| eprintln!("error: {error}"))
        .map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}
