use std::fs;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use ndarray::Array2;
use shapeclip_clip::{Interrupt, Model, Progress, TextCache, TextEncoder};

use crate::{DEFAULT, Scratch, strings};

/// Embeds with a new encoder, as a new process would, and counts the texts that were not cached.
fn embed(model: &Model, texts: &[&str], cache: TextCache) -> (Array2<f32>, usize) {
    let encoded = Arc::new(AtomicUsize::new(0));
    let counter = Arc::clone(&encoded);
    let encoder = TextEncoder::new(model).with_progress(Arc::new(move |event| {
        if let Progress::EncodeTexts { done, .. } = event {
            counter.store(done, Ordering::Relaxed);
        }
    }));
    let embeddings = encoder
        .embed(&strings(texts), cache, &Interrupt::new())
        .unwrap();
    (embeddings, encoded.load(Ordering::Relaxed))
}

fn cache_dir(model: &Model) -> PathBuf {
    model.derived_dir().join("texts-v1")
}

#[test]
fn unreadable_texts_are_refused_by_name() {
    let encoder = TextEncoder::new(&DEFAULT);
    let (fits, too_long, huge) = (
        "chair ".repeat(63),
        "chair ".repeat(64),
        "x".repeat(1 << 24),
    );
    let cases = [
        ("chair", None),
        ("café chair", None),
        ("chair 🪑", None),
        (fits.as_str(), None),
        (too_long.as_str(), Some("text_too_long")),
        (huge.as_str(), Some("text_too_long")),
        ("", Some("untokenisable_text")),
        (" _-\n", Some("untokenisable_text")),
        ("?!...", Some("untokenisable_text")),
        ("🪑", Some("untokenisable_text")),
        ("椅子", Some("untokenisable_text")),
        ("\0", Some("untokenisable_text")),
    ];
    let actual = cases.map(|(text, _)| encoder.check(text).err().map(|error| error.code()));
    assert_eq!(actual, cases.map(|case| case.1));

    let error = encoder
        .embed(
            &strings(&["chair", "?!"]),
            TextCache::MemoryOnly,
            &Interrupt::new(),
        )
        .unwrap_err();
    assert!(error.to_string().contains("\"?!\""), "{error}");
    assert!(encoder.check(&huge).unwrap_err().to_string().len() < 200);
}

#[test]
fn separators_are_spaces_and_special_tokens_are_text() {
    let encoder = TextEncoder::new(&DEFAULT);
    let ids = |text| encoder.token_ids(text).unwrap();
    assert_eq!(
        [ids("night_stand"), ids("Night-Stand")],
        [ids("night stand"), ids("night stand")]
    );
    let end = *ids("a").last().unwrap();
    let spelled = ids("a </s> chair");
    assert!(
        spelled
            .iter()
            .skip_while(|&&id| id != end)
            .all(|&id| id == end),
        "{spelled:?}"
    );
}

#[test]
fn embedding_depends_on_neither_batch_nor_threads() {
    let texts = strings(&["a wobbly three legged stool", "an unusually tall teapot"]);
    let run = |threads, texts: &[String]| {
        let encoder = TextEncoder::new(&DEFAULT).with_threads(threads);
        encoder
            .embed(texts, TextCache::MemoryOnly, &Interrupt::new())
            .unwrap()
    };
    assert_eq!(run(3, &texts).row(1), run(1, &texts[1..]).row(0));
}

#[test]
fn disk_cache_spares_the_tower_and_the_tokenizer() {
    let scratch = Scratch::of("tiny-clip");
    let model = scratch.open();
    let texts = ["night stand", "lamp", "night_stand"];
    let (first, encoded) = embed(&model, &texts, TextCache::Disk);
    assert_eq!(encoded, 2);
    assert_eq!(first.row(0), first.row(2));
    assert_ne!(first.row(0), first.row(1));

    fs::remove_file(scratch.file("tokenizer.json")).unwrap();
    assert_eq!(embed(&model, &texts, TextCache::MemoryOnly), (first, 0));
    TextEncoder::new(&model).check("lamp").unwrap();
    assert_eq!(
        embed(&model, &[], TextCache::Disk).0.dim(),
        (0, model.embedding_size())
    );
}

#[test]
fn memory_only_leaves_nothing_on_disk() {
    let scratch = Scratch::of("tiny-clip");
    let model = scratch.open();
    let (encoder, texts) = (TextEncoder::new(&model), strings(&["a secret"]));
    let first = encoder
        .embed(&texts, TextCache::MemoryOnly, &Interrupt::new())
        .unwrap();
    encoder.check(&texts[0]).unwrap();
    assert!(!cache_dir(&model).exists());

    encoder.release();
    let both = encoder
        .embed(
            &strings(&["a secret", "new"]),
            TextCache::Disk,
            &Interrupt::new(),
        )
        .unwrap();
    assert_eq!(both.row(0), first.row(0));
    assert_eq!(cache_dir(&model).read_dir().unwrap().count(), 2);
}

#[test]
fn damaged_or_unwritable_cache_only_costs_time() {
    let scratch = Scratch::of("tiny-clip");
    let model = scratch.open();
    let texts = ["chair", "lamp", "mug"];
    let (expected, _) = embed(&model, &texts, TextCache::Disk);
    let files: Vec<_> = cache_dir(&model)
        .read_dir()
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .collect();
    let mut bytes = fs::read(&files[0]).unwrap();
    fs::write(&files[1], &bytes).unwrap();
    fs::write(&files[2], &bytes[..10]).unwrap();
    bytes[5] ^= 1;
    fs::write(&files[0], &bytes).unwrap();
    assert_eq!(
        embed(&model, &texts, TextCache::Disk),
        (expected.clone(), 3)
    );
    assert_eq!(
        embed(&model, &texts, TextCache::Disk),
        (expected.clone(), 0)
    );

    fs::remove_dir_all(cache_dir(&model)).unwrap();
    fs::write(cache_dir(&model), "a file where the folder belongs").unwrap();
    assert_eq!(embed(&model, &texts, TextCache::Disk), (expected, 3));
}

#[test]
fn interrupt_stops_between_texts_and_keeps_what_is_done() {
    let scratch = Scratch::of("tiny-clip");
    let model = scratch.open();
    let interrupt = Interrupt::new();
    let trigger = interrupt.clone();
    let encoder = TextEncoder::new(&model).with_progress(Arc::new(move |event| {
        if matches!(event, Progress::EncodeTexts { .. }) {
            trigger.trigger();
        }
    }));
    let error = encoder
        .embed(&strings(&["a", "b", "c"]), TextCache::Disk, &interrupt)
        .unwrap_err();
    assert_eq!(error.code(), "interrupted");
    assert_eq!(embed(&model, &["a", "b", "c"], TextCache::Disk).1, 2);
}
