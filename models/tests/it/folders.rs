use std::fs;
use std::path::Path;

use half::{bf16, f16};
use serde_json::{Map, Value, json};
use shapeclip_models::{Model, Store};

use crate::{Damage, WEIGHTS, copy_of_fixture, edit, flip_last_bit, quiet};

fn open(folder: &Path) -> shapeclip_models::Result<Model> {
    Store::isolated(folder.parent().unwrap()).open(folder.to_str().unwrap(), &quiet)
}

fn replace(path: &Path, from: &str, to: &str) {
    fs::write(path, fs::read_to_string(path).unwrap().replace(from, to)).unwrap();
}

/// The tensor then takes twice the space that its shape needs.
fn halve_first_number_type(path: &Path) {
    edit(path, |bytes| {
        let at = bytes.windows(3).position(|word| word == b"F32").unwrap();
        bytes[at..at + 3].copy_from_slice(b"F16");
    });
}

#[test]
fn broken_folders_are_refused_with_the_cause() {
    let cases: [(&str, Damage, &str); 14] = [
        (
            "config.json",
            |path| fs::write(path, r#"{"model_type": "owlvit"}"#).unwrap(),
            "`owlvit`",
        ),
        (
            "config.json",
            |path| fs::write(path, "{}").unwrap(),
            "no `model_type`",
        ),
        (
            "config.json",
            |path| fs::write(path, "<html>").unwrap(),
            "not JSON",
        ),
        (
            "config.json",
            |path| replace(path, "heads\": 3", "heads\": 5"),
            "5 heads",
        ),
        (
            "config.json",
            |path| replace(path, "\"patch_size\": 8", "\"patch_size\": 0"),
            "`patch_size`",
        ),
        (
            "config.json",
            |path| replace(path, "\"image_size\": 32", "\"image_size\": \"big\""),
            "`image_size`",
        ),
        (
            "preprocessor_config.json",
            |path| replace(path, "0.2,", "0,"),
            "`image_std`",
        ),
        (
            "tokenizer.json",
            |path| fs::remove_file(path).unwrap(),
            "lacks tokenizer.json",
        ),
        (
            WEIGHTS,
            |path| fs::rename(path, path.with_file_name("pytorch_model.bin")).unwrap(),
            "convert pytorch_model.bin",
        ),
        (
            WEIGHTS,
            |path| fs::write(path, "version https://git-lfs").unwrap(),
            "git lfs pull",
        ),
        (
            WEIGHTS,
            |path| edit(path, |bytes| bytes.truncate(bytes.len() - 1)),
            "cut short",
        ),
        (WEIGHTS, |path| edit(path, Vec::clear), "empty"),
        (
            WEIGHTS,
            |path| edit(path, |bytes| bytes[8] = b'?'),
            "header is damaged",
        ),
        (WEIGHTS, halve_first_number_type, "header is damaged"),
    ];
    let failures = cases.iter().filter_map(|(file, damage, expected)| {
        let dir = tempfile::tempdir().unwrap();
        let folder = copy_of_fixture("tiny-clip", dir.path());
        damage(&folder.join(file));
        let message = open(&folder)
            .err()
            .map(|error| error.to_string())
            .unwrap_or_default();
        (!message.contains(expected) || !message.contains("my model"))
            .then_some((expected, message))
    });
    assert_eq!(failures.collect::<Vec<_>>(), []);
}

#[test]
fn id_follows_the_content_even_of_a_file_whose_checksum_is_remembered() {
    let dir = tempfile::tempdir().unwrap();
    let folder = copy_of_fixture("tiny-clip", dir.path());
    let weights = folder.join(WEIGHTS);
    edit(&weights, |bytes| bytes.resize(5 << 20, 0));
    let first = open(&folder).unwrap();
    assert_eq!(
        dir.path()
            .join("shapeclip/checksums")
            .read_dir()
            .unwrap()
            .count(),
        1
    );
    assert_eq!(open(&folder).unwrap().id(), first.id());
    // File times move in steps of some milliseconds.
    std::thread::sleep(std::time::Duration::from_millis(50));
    flip_last_bit(&weights);
    assert_ne!(open(&folder).unwrap().id(), first.id());
}

/// Replaces the checkpoint by `shards` files of another number type.
fn rewrite(folder: &Path, shards: usize, dtype: &str, encode: fn(f32) -> Vec<u8>) {
    let bytes = fs::read(folder.join(WEIGHTS)).unwrap();
    fs::remove_file(folder.join(WEIGHTS)).unwrap();
    let (header, data) =
        bytes[8..].split_at(u64::from_le_bytes(bytes[..8].try_into().unwrap()) as usize);
    let mut tensors: Map<String, Value> = serde_json::from_slice(header).unwrap();
    tensors.remove("__metadata__");
    for shard in 0..shards {
        let (mut header, mut content) = (Map::new(), Vec::new());
        for (name, tensor) in tensors.iter().skip(shard).step_by(shards) {
            let [start, end] =
                [0, 1].map(|side| tensor["data_offsets"][side].as_u64().unwrap() as usize);
            let offset = content.len();
            // Sixty-fourths of this size are exact in all three types.
            let values = data[start..end]
                .as_chunks()
                .0
                .iter()
                .map(|&value| (f32::from_le_bytes(value) * 64.0).round() / 64.0);
            content.extend(values.flat_map(encode));
            let entry = json!({"dtype": dtype, "shape": tensor["shape"], "data_offsets": [offset, content.len()]});
            header.insert(name.clone(), entry);
        }
        let header = serde_json::to_vec(&header).unwrap();
        let name = format!("model-{:05}-of-{shards:05}.safetensors", shard + 1);
        fs::write(
            folder.join(name),
            [&(header.len() as u64).to_le_bytes()[..], &header, &content].concat(),
        )
        .unwrap();
    }
}

#[test]
fn half_precision_and_sharded_checkpoints_give_the_same_graph() {
    let graph_of = |shards, dtype, encode| {
        let dir = tempfile::tempdir().unwrap();
        let folder = copy_of_fixture("tiny-clip", dir.path());
        rewrite(&folder, shards, dtype, encode);
        let path = open(&folder).unwrap().text_graph(&quiet).unwrap().path;
        fs::read_to_string(path.with_extension("sha256")).unwrap()
    };
    let expected = graph_of(1, "F32", |value| value.to_le_bytes().into());
    assert_eq!(
        graph_of(3, "F16", |value| f16::from_f32(value).to_le_bytes().into()),
        expected
    );
    assert_eq!(
        graph_of(2, "BF16", |value| bf16::from_f32(value)
            .to_le_bytes()
            .into()),
        expected
    );
}
