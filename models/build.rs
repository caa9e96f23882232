//! Lists the folders in `tuned/`, so that tuning another model adds no code.

use std::{env, fs, io, path::PathBuf};

const FILES: [&str; 4] = [
    "model.json",
    "activations.f16",
    "texts.bin",
    "neutral-view.f32",
];

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=tuned");
    let entries = fs::read_dir("tuned")?;
    let mut folders: Vec<PathBuf> = entries
        .map(|entry| Ok(entry?.path()))
        .collect::<io::Result<_>>()?;
    folders.retain(|folder| folder.join(FILES[0]).is_file());
    folders.sort();
    let rows = folders.iter().map(|folder| {
        // A folder that is being tuned lacks the files that the program itself is about to write.
        let contents = FILES.map(|name| match folder.join(name) {
            path if path.is_file() => {
                // Cargo reuses this list when the checkout has moved, so it names no absolute path.
                format!(r#"include_bytes!(concat!(env!("CARGO_MANIFEST_DIR"), "/", {path:?}))"#)
            }
            _ => "b\"\"".to_owned(),
        });
        format!("[{}],", contents.join(", "))
    });
    let out_dir = PathBuf::from(env::var_os("OUT_DIR").unwrap_or_default());
    let list = format!("&[{}]", rows.collect::<String>());
    fs::write(out_dir.join("tuned.rs"), list)
}
