use std::{path::PathBuf, sync::Arc};

use anyhow::Result;
use shapeclip::{Axis, Camera, Up};
use shapeclip_render::{Error, Renderer, Tile};

use super::Done;
use crate::{
    args::{LookArgs, ReadArgs, usage},
    console,
};

const SHEET_COLUMNS: usize = 4;

#[derive(clap::Args)]
#[command(after_help = "With no model to ask, `--up auto` takes the format's convention.")]
pub struct Args {
    /// The mesh
    file: PathBuf,
    /// The picture to write
    #[arg(short, long, value_name = "OUT.png")]
    output: PathBuf,
    /// The side of a view, in pixels
    #[arg(long, value_name = "PIXELS", default_value = "512")]
    size: u32,
    /// Around the up axis, from the front
    #[arg(long, value_name = "DEGREES", allow_hyphen_values = true, value_parser = finite)]
    azimuth: Option<f32>,
    /// Above the horizon
    #[arg(long, value_name = "DEGREES", allow_hyphen_values = true, value_parser = finite)]
    elevation: Option<f32>,
    #[command(flatten)]
    look: LookArgs,
    #[command(flatten)]
    read: ReadArgs,
}

fn finite(text: &str) -> Result<f32, &'static str> {
    text.parse()
        .ok()
        .filter(|degrees: &f32| degrees.is_finite())
        .ok_or("expected a number of degrees")
}

pub fn run(args: &Args) -> Result<Done> {
    let options = args.look.options()?;
    let mesh = args.read.open(&args.file)?;
    for warning in mesh.warnings() {
        console::note(format_args!("warning: {}: {warning}", args.file.display()));
    }
    let mut first = Camera::three_quarter(match options.up {
        Up::Fixed(axis) => axis,
        Up::Auto => Axis::of_format(&mesh),
    });
    first.azimuth = args.azimuth.unwrap_or(first.azimuth);
    first.elevation = args.elevation.unwrap_or(first.elevation);
    let mut scene = Arc::new(Renderer::new()?)
        .upload(&mesh, options.surface, args.size, &|| false)
        .map_err(|error| {
            if matches!(error, Error::BadSize { .. }) {
                usage(error)
            } else {
                error.into()
            }
        })?;
    let mut tiles = Vec::new();
    for camera in first.ring(options.views.unwrap_or(1)) {
        let picture = scene.draw(camera, options.rotation, &|| false);
        let picture =
            picture.map_err(|error| anyhow::anyhow!("{}: {error}", args.file.display()))?;
        tiles.push(Tile::new(
            picture.image,
            format!("up {}, {:.0}°", camera.up, camera.azimuth),
            false,
        ));
    }
    match tiles.as_slice() {
        [only] => console::save_picture(&only.image, &args.output)?,
        several => console::save_picture(
            &shapeclip_render::sheet(several, SHEET_COLUMNS),
            &args.output,
        )?,
    }
    Ok(Done::Fully)
}
