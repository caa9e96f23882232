use std::path::PathBuf;

use anyhow::Result;
use shapeclip_catalog::{Catalog, Entry, Error, OwnLabel, walk_named};

use super::Done;
use crate::{
    args::{ReadArgs, usage},
    console::{self, printable},
};

const EXAMPLES: &str = "\
Examples:
  shapeclip tag thing.stl --label \"motor mount\" --catalog shapes.db
  shapeclip tag thing.stl --clear --catalog shapes.db

The label belongs to the shape, and the shapes that look like it learn from it at once.";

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
    /// Take your label back, also one that `list --orphans` shows under this name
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
    let find = |path| walk_named(path, args.read.member.as_deref(), &read).entries;
    let entries = Vec::from_iter(args.paths.iter().map(PathBuf::as_path).flat_map(find));
    anyhow::ensure!(!entries.is_empty(), "no meshes were found there");
    let (mut files, mut changes, mut failures) = (Vec::new(), Vec::new(), 0);
    let _open = catalog.keep_open();
    for Entry { source, .. } in &entries {
        let shapes = match label {
            Some(_) => catalog.shape_of(source, &read).map(|shape| vec![shape]),
            None => catalog.shapes_to_clear(source, &read),
        };
        match shapes {
            Ok(shapes) => {
                files.push((source, shapes.len()));
                changes.extend(shapes.into_iter().map(|shape| (shape, label)));
            }
            Err(Error::Classify(error)) => {
                console::note(format_args!("error: {error}"));
                failures += 1;
            }
            Err(error) => return Err(error.into()),
        }
    }
    let mut before = catalog.set_labels(&changes)?.into_iter();
    for (file, shapes) in files {
        let now = label.unwrap_or("no label of yours");
        let before = before
            .by_ref()
            .take(shapes)
            .flatten()
            .filter(|before| Some(before.as_str()) != label);
        let before = String::from_iter(before.map(|before| format!(" (was {before})")));
        console::out(printable(format_args!("{file}: {now}{before}")))?;
    }
    let changed = catalog.catch_up()?.len();
    if changed > 0 {
        console::note(format_args!(
            "That changed the labels of {changed} other shapes."
        ));
    }
    Ok(Done::unless(failures > 0))
}
