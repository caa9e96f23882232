//! Prints one line of JSON for each mesh file: what was read, and how long it took.

use std::process::ExitCode;
use std::time::Instant;

use serde_json::json;
use shapeclip_mesh::Mesh;

fn main() -> ExitCode {
    let mut status = ExitCode::SUCCESS;
    for path in std::env::args_os().skip(1) {
        let start = Instant::now();
        let line = match Mesh::open(&path) {
            Ok(mesh) => json!({
                "seconds": start.elapsed().as_secs_f64(),
                "file": path.to_string_lossy(),
                "format": mesh.format().name(),
                "triangles": mesh.triangles().len(),
                "area": mesh.area(),
                "bounds": {"min": mesh.bounds().min, "max": mesh.bounds().max},
                "parts": mesh.parts().len(),
                "colors": mesh.colors().is_some(),
                "textures": mesh.textures().len(),
                "warnings": mesh.warnings(),
            }),
            Err(error) => {
                status = ExitCode::FAILURE;
                let error = json!({"code": error.code(), "message": error.to_string()});
                json!({"file": path.to_string_lossy(), "error": error})
            }
        };
        println!("{line}");
    }
    status
}
