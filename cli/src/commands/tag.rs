use std::path::PathBuf;

use anyhow::Result;
use shapeclip_catalog::{Catalog, Entry, Error, OwnLabel, entries_named};

use super::Done;
use crate::{
    args::{ReadArgs, usage},
    console::{self, printable},
};

const EXAMPLES: &str = "\
Examples:
  shapeclip tag thing.stl --label \"motor mount\" --catalog shapes.db
  shapeclip tag thing.stl --clear --catalog shapes.db

The label belongs to the shape, and is an example for the others from the next `classify` on.";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Meshes, folders and zips; one mesh of a zip is `pack.zip!/name.stl`
    #[arg(required = true, value_name = "FILE")]
    paths: Vec<PathBuf>,
    /// Your own label: any text
    #[arg(
        long,
        required_unless_present = "clear",
        conflicts_with = "clear",
        allow_hyphen_values = true
    )]
    label: Option<String>,
    /// Take your label back
    #[arg(long)]
    clear: bool,
    /// A catalog that `classify --catalog` made
    #[arg(long, value_name = "FILE")]
    catalog: PathBuf,
    #[command(flatten)]
    read: ReadArgs,
}

pub fn run(args: &Args) -> Result<Done> {
    let label = args.label.as_deref().map(OwnLabel::checked);
    let label = label.transpose().map_err(usage)?;
    let (catalog, read) = (Catalog::open(&args.catalog)?, args.read.options());
    let find = |path| entries_named(path, args.read.member.as_deref(), &read);
    let entries = Vec::from_iter(args.paths.iter().map(PathBuf::as_path).flat_map(find));
    anyhow::ensure!(!entries.is_empty(), "no meshes were found there");
    let (mut files, mut changes) = (Vec::new(), Vec::new());
    for Entry { source, .. } in &entries {
        match catalog.shape_of(source, &read) {
            Ok(shape) => {
                files.push(source);
                changes.push((shape, label));
            }
            Err(Error::Classify(error)) => console::note(format_args!("error: {error}")),
            Err(error) => return Err(error.into()),
        }
    }
    for (file, before) in files.iter().zip(catalog.set_labels(&changes)?) {
        let now = label.unwrap_or("no label of yours");
        let before = before.filter(|before| Some(before.as_str()) != label);
        let before = before.map_or(String::new(), |before| format!(" (was {before})"));
        console::out(printable(format_args!("{file}: {now}{before}")))?;
    }
    Ok(Done::unless(files.len() < entries.len()))
}
