use std::fs;

use serde_json::{Value, json};
use shapeclip_clip::{Device, ImageTower, Interrupt, Precision};

use crate::parity::assert_float32_parity;
use crate::{Scratch, picture};

fn edit_config(scratch: &Scratch, edit: impl Fn(&mut Value)) {
    let mut config =
        serde_json::from_slice(&fs::read(scratch.file("config.json")).unwrap()).unwrap();
    edit(&mut config);
    fs::write(scratch.file("config.json"), config.to_string()).unwrap();
}

fn embed_picture(scratch: &Scratch) -> shapeclip_clip::Result<Vec<f32>> {
    let tower = ImageTower::load(&scratch.open(), Precision::Float32, Device::Cpu, &|_| {})?;
    tower
        .session(1)?
        .embed(&picture("tiny-0.png"), &Interrupt::new())
}

#[test]
fn int8_is_not_applied_to_another_model() {
    for name in ["tiny-clip", "tiny-clip-onnx"] {
        let scratch = Scratch::of(name);
        let model = scratch.open();
        assert!(model.tuning().is_none());
        let [exact, asked] = [Precision::Float32, Precision::Int8]
            .map(|precision| ImageTower::load(&model, precision, Device::Cpu, &|_| {}).unwrap());
        assert_eq!(
            (asked.precision(), asked.id()),
            (Precision::Float32, exact.id())
        );
    }
}

#[test]
fn export_may_lie_in_an_onnx_folder() {
    let scratch = Scratch::of("tiny-clip-onnx");
    fs::create_dir(scratch.file("onnx")).unwrap();
    for name in ["vision_model.onnx", "text_model.onnx"] {
        fs::rename(scratch.file(name), scratch.file("onnx").join(name)).unwrap();
    }
    assert_float32_parity(&scratch.open(), "tiny-clip.json");
}

#[test]
fn export_without_a_logit_scale_says_what_is_assumed() {
    let scratch = Scratch::of("tiny-clip-onnx");
    assert!(scratch.open().warnings().is_empty());
    edit_config(&scratch, |config| config["logit_scale"] = Value::Null);
    let model = scratch.open();
    assert_eq!(model.logit_scale(), 100.0);
    assert!(model.warnings()[0].contains("logit_scale"));
}

#[test]
fn graphs_and_settings_that_disagree_are_refused() {
    type Damage = fn(&Scratch);
    let cases: [(&str, Damage, &str); 6] = [
        (
            "tiny-clip-onnx",
            |model| fs::write(model.file("vision_model.onnx"), "<html>").unwrap(),
            "vision_model.onnx",
        ),
        (
            "tiny-clip-onnx",
            |model| {
                _ = fs::copy(
                    model.file("text_model.onnx"),
                    model.file("vision_model.onnx"),
                )
                .unwrap()
            },
            "a tower takes `pixel_values`",
        ),
        (
            "tiny-clip-onnx",
            |model| edit_config(model, |config| config["projection_dim"] = json!(7)),
            "config.json implies 7",
        ),
        (
            "tiny-clip",
            |model| edit_config(model, |config| config["projection_dim"] = json!(7)),
            "visual_projection.weight",
        ),
        (
            "tiny-clip",
            |model| {
                edit_config(model, |config| {
                    config["vision_config"]["num_hidden_layers"] = json!(3)
                })
            },
            "no tensor",
        ),
        (
            "tiny-clip",
            |model| {
                edit_config(model, |config| {
                    config["vision_config"]["hidden_act"] = json!("silu")
                })
            },
            "`silu`",
        ),
    ];
    let failures = cases.iter().filter_map(|(name, damage, expected)| {
        let scratch = Scratch::of(name);
        damage(&scratch);
        let outcome = embed_picture(&scratch).map_err(|error| error.to_string());
        (!outcome
            .as_ref()
            .is_err_and(|message| message.contains(expected)))
        .then_some((expected, outcome))
    });
    assert_eq!(failures.collect::<Vec<_>>(), []);
}
