//! Times the image towers side by side, and prints how close each stays to float32.
//!
//! `cargo run --release -p shapeclip-clip --example towers -- [--threads N] [VIEW.png...]`

use std::error::Error;
use std::path::{Path, PathBuf};
use std::time::Instant;

use shapeclip_clip::{ImageTower, Interrupt, Model, Precision};

const PRECISIONS: [Precision; 3] = [Precision::Float32, Precision::Int8, Precision::Int8Fast];

fn main() -> Result<(), Box<dyn Error>> {
    let mut arguments: Vec<String> = std::env::args().skip(1).collect();
    let mut threads = 1;
    if arguments.first().is_some_and(|first| first == "--threads") {
        threads = arguments
            .get(1)
            .ok_or("--threads needs a number")?
            .parse()?;
        arguments.drain(..2);
    }
    let mut paths: Vec<PathBuf> = arguments.iter().map(PathBuf::from).collect();
    if paths.is_empty() {
        let fixtures = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/views");
        paths = fixtures
            .read_dir()?
            .map(|entry| Ok(entry?.path()))
            .collect::<std::io::Result<_>>()?;
    }

    let model = Model::open(shapeclip_models::DEFAULT_MODEL, &|_| {})?;
    let interrupt = Interrupt::new();
    let mut towers = Vec::new();
    for precision in PRECISIONS {
        let tower = ImageTower::load(&model, precision, &|_| {})?;
        let start = Instant::now();
        let mut encoder = tower.session(threads)?;
        let load_secs = start.elapsed().as_secs_f64();
        // The first run allocates.
        encoder.embed(&image::open(&paths[0])?.to_rgb8(), &interrupt)?;
        towers.push((encoder, load_secs, 0.0, Vec::new()));
    }
    // The towers take turns at each view, so that a busy spell slows them all alike.
    for path in &paths {
        let view = image::open(path)?.to_rgb8();
        let mut reference = None;
        for (encoder, _, total_secs, cosines) in &mut towers {
            let start = Instant::now();
            let embedding = encoder.embed(&view, &interrupt)?;
            *total_secs += start.elapsed().as_secs_f64();
            let reference = reference.get_or_insert_with(|| embedding.clone());
            cosines.push(
                reference
                    .iter()
                    .zip(&embedding)
                    .map(|(a, b)| a * b)
                    .sum::<f32>(),
            );
        }
    }

    println!("{} views, {threads} thread(s)", paths.len());
    println!("tower      load ms  ms a view  time ratio  mean cosine  lowest");
    for (precision, (_, load_secs, total_secs, cosines)) in PRECISIONS.iter().zip(&towers) {
        println!(
            "{precision:<10} {:7.0} {:10.1} {:11.3} {:12.4} {:7.4}",
            1e3 * load_secs,
            1e3 * total_secs / paths.len() as f64,
            total_secs / towers[0].2,
            cosines.iter().sum::<f32>() / paths.len() as f32,
            cosines.iter().copied().fold(1.0, f32::min),
        );
    }
    Ok(())
}
