//! Against what `fixtures/make_fixtures.py` recorded from transformers.

use serde::Deserialize;
use shapeclip_clip::{Device, ImageTower, Interrupt, Model, Precision, TextCache, TextEncoder};
use shapeclip_models::Store;

use crate::{DEFAULT, Scratch, dot, fixture, picture};

#[derive(Deserialize)]
struct Reference {
    logit_scale: f32,
    texts: Vec<Text>,
    images: Vec<Image>,
}

#[derive(Deserialize)]
struct Text {
    text: String,
    ids: Vec<i64>,
    embedding: Vec<f32>,
}

#[derive(Deserialize)]
struct Image {
    file: String,
    embedding: Vec<f32>,
}

fn reference(name: &str) -> Reference {
    serde_json::from_slice(&std::fs::read(fixture(name)).unwrap()).unwrap()
}

fn image_cosines(model: &Model, precision: Precision, reference: &Reference) -> Vec<f32> {
    let mut encoder = ImageTower::load(model, precision, Device::Cpu, &|_| {})
        .unwrap()
        .session(2)
        .unwrap();
    let cosine = |image: &Image| {
        dot(
            &encoder
                .embed(&picture(&image.file), &Interrupt::new())
                .unwrap(),
            &image.embedding,
        )
    };
    reference.images.iter().map(cosine).collect()
}

/// The model must have an empty text cache, or its text tower would not run.
pub fn assert_float32_parity(model: &Model, reference_name: &str) {
    let reference = reference(reference_name);
    let encoder = TextEncoder::new(model);
    let mut failures = Vec::new();
    let mut cosines = Vec::new();
    for Text {
        text,
        ids,
        embedding,
    } in &reference.texts
    {
        let actual = encoder.token_ids(text).unwrap();
        if actual != *ids {
            failures.push(format!("{text:?} has the ids {actual:?}, not {ids:?}"));
        }
        let actual = encoder
            .embed(
                std::slice::from_ref(text),
                TextCache::MemoryOnly,
                &Interrupt::new(),
            )
            .unwrap();
        cosines.push((text, dot(actual.as_slice().unwrap(), embedding)));
    }
    encoder.release();
    let files = reference.images.iter().map(|image| &image.file);
    cosines.extend(files.zip(image_cosines(model, Precision::Float32, &reference)));
    println!("{cosines:?}");
    let far = cosines
        .iter()
        .filter(|(_, cosine)| !(0.9999..1.0001).contains(cosine));
    failures.extend(far.map(|(what, cosine)| format!("{what:?} has cosine {cosine}")));
    assert!(failures.is_empty(), "{failures:#?}");
    assert!((model.logit_scale() / reference.logit_scale - 1.0).abs() < 1e-5);
}

#[test]
fn default_model_matches_transformers_in_float32() {
    // Fresh graphs, so that this tests today's code and not what an earlier version cached.
    let scratch = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    let model = Store::isolated(scratch.path())
        .open(DEFAULT.dir().to_str().unwrap(), &|_| {})
        .unwrap();
    assert!(
        model.is_default(),
        "a folder with the same files is the same model"
    );
    assert_float32_parity(&model, "default.json");
}

/// On x86 without VNNI, this also shows that the integer products do not saturate.
#[test]
fn int8_towers_stay_close_to_transformers() {
    let scratch = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    let model = Store::isolated(scratch.path())
        .open(DEFAULT.dir().to_str().unwrap(), &|_| {})
        .unwrap();
    let reference = reference("default.json");
    let results =
        [(Precision::Int8, 0.98), (Precision::Int8Fast, 0.95)].map(|(precision, least)| {
            let cosines = image_cosines(&model, precision, &reference);
            (
                precision,
                cosines.iter().sum::<f32>() / cosines.len() as f32,
                least,
            )
        });
    println!("{results:?}");
    assert!(
        results.iter().all(|(_, mean, least)| mean >= least),
        "{results:?}"
    );
}

#[test]
fn clip_checkpoint_matches_transformers() {
    assert_float32_parity(&Scratch::of("tiny-clip").open(), "tiny-clip.json");
}

#[test]
fn clip_export_matches_transformers() {
    assert_float32_parity(&Scratch::of("tiny-clip-onnx").open(), "tiny-clip.json");
}
