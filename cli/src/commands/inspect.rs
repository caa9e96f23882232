use std::path::PathBuf;

use anyhow::Result;
use serde_json::json;
use shapeclip::{Axis, Kind};
use shapeclip_catalog::{Refusal, answer_json, display_path};

use super::Done;
use crate::{args::ReadArgs, console};

#[derive(clap::Args)]
pub struct Args {
    /// The mesh
    file: PathBuf,
    /// Print a JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    read: ReadArgs,
}

pub fn run(args: &Args) -> Result<Done> {
    let file = display_path(&args.file);
    let mesh = match args.read.open(&args.file) {
        Err(error) if args.json => {
            let (code, message) = (error.code(), error.to_string());
            console::out_json(&answer_json(&file, Err(&Refusal { code, message })))?;
            return Err(error.into());
        }
        other => other?,
    };
    let (format, triangles, bounds) = (
        mesh.format().name(),
        mesh.triangles_in_file(),
        mesh.bounds(),
    );
    let (textures, up) = (mesh.textures_in_file(), Axis::of_format(&mesh));
    let (kind, points) = (mesh.kind(), mesh.points_in_file());
    if args.json {
        console::out_json(&json!({
            "file": file,
            "format": format,
            "kind": kind.name(),
            "triangles": triangles,
            "points": points,
            "area": mesh.area(),
            "bounds": { "min": bounds.min, "max": bounds.max },
            "textures": textures,
            "up": up,
            "warnings": mesh.warnings(),
        }))?;
        return Ok(Done::Fully);
    }
    for warning in mesh.warnings() {
        console::note(format_args!("warning: {file}: {warning}"));
    }
    let content = match kind {
        Kind::Mesh => format!("triangles  {triangles}\narea       {}", mesh.area()),
        _ => format!("{:<10} {points}", kind.name()),
    };
    console::out(format_args!(
        "format     {format}\n{content}\nbounds     {:?} to {:?}\ntextures   {textures}\nup         {up}, by convention",
        bounds.min, bounds.max,
    ))?;
    Ok(Done::Fully)
}
