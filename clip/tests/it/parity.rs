//! Against what `fixtures/make_fixtures.py` recorded from transformers.

use image::{Rgb, RgbImage, imageops};
use serde::Deserialize;
use shapeclip_clip::{Device, ImageTower, Interrupt, Model, Precision, TextCache, TextEncoder};
use shapeclip_models::{Store, Tuning};
use tempfile::TempDir;

use crate::{Scratch, dot, fixture, picture};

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
        // The margin that `make_fixtures.py` gives a picture that is too small.
        let mut padded =
            RgbImage::from_pixel(model.image_size(), model.image_size(), Rgb([255; 3]));
        imageops::replace(&mut padded, &picture(&image.file), 0, 0);
        dot(
            &encoder.embed(&padded, &Interrupt::new()).unwrap(),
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

/// With fresh graphs, so that a test sees today's code and not what an earlier version cached.
fn tuned_models() -> impl Iterator<Item = (Model, String, TempDir)> {
    Tuning::all().iter().map(|tuning| {
        let scratch = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
        let cached = Model::open(&tuning.name, &|_| {}).unwrap();
        let store = Store::isolated(scratch.path());
        let model = store.open(cached.dir().to_str().unwrap(), &|_| {}).unwrap();
        assert_eq!(
            model.id(),
            tuning.model_id(),
            "a folder with the same files is the same model"
        );
        assert_eq!(model.tuning().unwrap().name, tuning.name);
        let (_, name) = tuning.name.split_once('/').unwrap();
        (model, format!("{name}.json"), scratch)
    })
}

/// On x86 without VNNI, this also shows that the integer products do not saturate.
#[test]
fn tuned_models_match_transformers_and_stay_close_in_int8() {
    for (model, name, _scratch) in tuned_models() {
        assert_float32_parity(&model, &name);
        for (precision, least) in [(Precision::Int8, 0.98), (Precision::Int8Fast, 0.95)] {
            let cosines = image_cosines(&model, precision, &reference(&name));
            let mean = cosines.iter().sum::<f32>() / cosines.len() as f32;
            println!("{name} {precision}: {mean}");
            assert!(mean >= least, "{name} {precision}: {mean}");
        }
    }
}

#[test]
fn clip_checkpoint_matches_transformers() {
    assert_float32_parity(&Scratch::of("tiny-clip").open(), "tiny-clip.json");
}

#[test]
fn clip_export_matches_transformers() {
    assert_float32_parity(&Scratch::of("tiny-clip-onnx").open(), "tiny-clip.json");
}
