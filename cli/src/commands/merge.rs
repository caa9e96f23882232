use std::path::PathBuf;

use anyhow::Result;
use shapeclip_catalog::Catalog;

use super::Done;

#[derive(clap::Args)]
pub struct Args {
    /// The catalogs to take from; they are not changed
    #[arg(required = true, value_name = "CATALOG")]
    sources: Vec<PathBuf>,
    /// The catalog to add them to; it is made if there is none
    #[arg(long, value_name = "FILE")]
    catalog: PathBuf,
}

pub fn run(args: &Args) -> Result<Done> {
    let sources = args
        .sources
        .iter()
        .map(Catalog::open)
        .collect::<Result<Vec<_>, _>>()?;
    let target = Catalog::open_or_create(&args.catalog)?;
    sources.iter().try_for_each(|source| target.merge(source))?;
    Ok(Done::Fully)
}
