//! Times the image towers for `bench/speed.py`, and prints one JSON object.
//!
//! `towers PROFILE_FOLDER VIEW.png...`
//!
//! For each tower it gives the seconds a view with one session on all cores and with one
//! session a core, and the embeddings. The int8 tower also leaves its profiles, with and
//! without our own blocks.

use std::collections::BTreeMap;
use std::error::Error;
use std::path::Path;
use std::time::{Duration, Instant};

use image::RgbImage;
use shapeclip_clip::{Device, ImageEncoder, ImageTower, Interrupt, Model, Precision};

type Embeddings = Vec<Vec<f32>>;

/// A quick tower is done with all views in a moment, which a neighbour on the machine may spoil. So
/// rounds are repeated for this long, and the best counts, as for the floor in `bench/towers.py`.
const MEASURING_TIME: Duration = Duration::from_secs(6);

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let Some((profile, paths @ [_, ..])) = arguments.split_first() else {
        return Err("usage: towers PROFILE_FOLDER VIEW.png...".into());
    };
    let views = paths.iter().map(|path| Ok(image::open(path)?.to_rgb8()));
    let views = views.collect::<image::ImageResult<Vec<_>>>()?;
    let cores = std::thread::available_parallelism()?.get();
    let model = Model::open(shapeclip_models::DEFAULT_MODEL, &|_| {})?;

    let mut report = BTreeMap::new();
    let load = |precision| ImageTower::load(&model, precision, Device::Cpu, &|_| {});
    for (name, tower) in [
        ("float32", load(Precision::Float32)?),
        (
            "int8, plain blocks",
            load(Precision::Int8)?.with_plain_blocks(),
        ),
        ("int8", load(Precision::Int8)?),
        ("int8-fast", load(Precision::Int8Fast)?),
    ] {
        let (together_secs, embeddings) = time(&tower, 1, cores, &views)?;
        let (apart_secs, _) = time(&tower, cores, 1, &views)?;
        if tower.precision() == Precision::Int8 {
            let prefix = format!("{profile}/{name}_");
            embed(&mut tower.profiled_session(Path::new(&prefix))?, &views)?;
        }
        let figures = serde_json::json!({
            "together_secs": together_secs, "apart_secs": apart_secs, "embeddings": embeddings,
        });
        report.insert(name, figures);
    }
    println!("{}", serde_json::to_string(&report)?);
    Ok(())
}

/// The seconds a view, where the sessions share the views among them.
fn time(
    tower: &ImageTower,
    sessions: usize,
    threads: usize,
    views: &[RgbImage],
) -> shapeclip_clip::Result<(f64, Embeddings)> {
    let mut encoders = Vec::new();
    for _ in 0..sessions {
        let mut encoder = tower.session(threads)?;
        // The first run allocates.
        embed(&mut encoder, &views[..1])?;
        encoders.push(encoder);
    }
    let (first_start, mut best_secs) = (Instant::now(), f64::INFINITY);
    loop {
        let start = Instant::now();
        let shares = views.chunks(views.len().div_ceil(sessions));
        let embeddings = std::thread::scope(|scope| {
            let workers: Vec<_> = (encoders.iter_mut().zip(shares))
                .map(|(encoder, share)| scope.spawn(|| embed(encoder, share)))
                .collect();
            let results = workers
                .into_iter()
                .map(|worker| worker.join().expect("no run panics"));
            results.collect::<Result<Vec<_>, _>>()
        })?;
        best_secs = best_secs.min(start.elapsed().as_secs_f64() / views.len() as f64);
        if first_start.elapsed() > MEASURING_TIME {
            return Ok((best_secs, embeddings.concat()));
        }
    }
}

fn embed(encoder: &mut ImageEncoder, views: &[RgbImage]) -> shapeclip_clip::Result<Embeddings> {
    let interrupt = Interrupt::new();
    views
        .iter()
        .map(|view| encoder.embed(view, &interrupt))
        .collect()
}
