use std::path::PathBuf;

use anyhow::Result;
use indicatif::DecimalBytes;
use shapeclip_catalog::{Catalog, Pruning};

use super::Done;
use crate::console;

#[derive(clap::Args)]
#[command(
    after_help = "`classify` is what notices files that are gone, changed or missing. Your own labels always stay."
)]
pub struct Args {
    /// A catalog that `classify --catalog` made
    #[arg(long, value_name = "FILE")]
    catalog: PathBuf,
    /// Also remove the files that are marked as missing, unless they are back
    #[arg(long)]
    missing: bool,
    /// Only say what would be removed
    #[arg(long)]
    dry_run: bool,
}

pub fn run(args: &Args) -> Result<Done> {
    let catalog = Catalog::open(&args.catalog)?;
    let mut how = Pruning::default();
    (how.missing, how.dry_run) = (args.missing, args.dry_run);
    let unused = catalog.prune(how)?;
    let verb = if args.dry_run {
        "Would remove"
    } else {
        "Removed"
    };
    let files = match args.missing {
        true => format!("{} missing files, and ", unused.files),
        false => String::new(),
    };
    console::out(format_args!(
        "{verb} {files}{} shapes, {} views and {} answers that no file uses. The catalog takes {}.",
        unused.shapes,
        unused.views,
        unused.answers,
        DecimalBytes(args.catalog.metadata()?.len())
    ))?;
    Ok(Done::Fully)
}
