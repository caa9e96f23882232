//! Choosing a graphics device, and losing it.

use crate::{Folder, QUICK, Ran};

#[test]
fn an_adapter_is_chosen_by_a_part_of_its_name() {
    let folder = Folder::with(&[("a.obj", "mug")]);
    let render = |name: &str| {
        let mut command = folder.command("render a.obj --size 32 -o a.png");
        Ran::from(command.env("WGPU_ADAPTER_NAME", name).output().unwrap())
    };
    let renderer = shapeclip_render::Renderer::new().unwrap();
    let name = &renderer.adapter().name;
    assert_eq!(render(&name[1..].to_uppercase()).status, 0);
    assert_eq!(render("").status, 0);
    assert_eq!(render("no such card").notes(name).status, 1);
}

/// A driver's threads may read the environment, so the library must change it before it opens one.
#[test]
fn the_environment_is_set_before_the_driver_starts() {
    const NO_ADAPTER: (&str, &str) = ("WGPU_ADAPTER_NAME", "no such card");
    if std::env::var(NO_ADAPTER.0).as_deref() == Ok(NO_ADAPTER.1) {
        assert!(shapeclip::Classifier::builder().build().is_err());
        return assert_eq!(std::env::var("ORT_DISABLE_TELEMETRY").as_deref(), Ok("1"));
    }
    let mut alone = std::process::Command::new(std::env::current_exe().unwrap());
    alone.arg("the_environment_is_set_before_the_driver_starts");
    let ran = Ran::from(
        alone
            .envs([NO_ADAPTER])
            .env_remove("ORT_DISABLE_TELEMETRY")
            .output()
            .unwrap(),
    );
    assert!(ran.stdout.contains("ok. 1 passed"), "{}", ran.stdout);
}

#[cfg(target_os = "linux")]
mod lost {
    use super::*;

    /// Runs with a Vulkan loader that loses the device at each of the counted waits.
    fn losing_at(folder: &Folder, waits: &str, line: &str) -> Ran {
        let source = concat!(
            env!("CARGO_MANIFEST_DIR"),
            "/tests/fixtures/losing_vulkan.c"
        );
        let compile = format!("-shared -fPIC -o libvulkan.so.1 '{source}' -ldl");
        assert!(
            folder
                .command_of("cc", &compile)
                .status()
                .unwrap()
                .success()
        );
        let libraries = folder.command_of("/sbin/ldconfig", "-p").output().unwrap();
        let libraries = String::from_utf8(libraries.stdout).unwrap();
        let mut paths = libraries
            .lines()
            .filter_map(|line| line.split(" => ").nth(1));
        let real = paths
            .find(|path| path.ends_with("/libvulkan.so.1"))
            .unwrap();
        let mut command = folder.command(line);
        command.env("LD_LIBRARY_PATH", folder.path(""));
        command.env("WGPU_BACKEND", "vulkan");
        command.env("REAL_VULKAN", real).env("LOSE_AT", waits);
        command.output().unwrap().into()
    }

    fn collection() -> Folder {
        Folder::with(&[
            ("in/a.obj", "chair"),
            ("in/b.obj", "mug"),
            ("in/c.obj", "guitar"),
            ("in/d.obj", "airplane"),
        ])
    }

    #[test]
    fn a_lost_device_is_renewed_and_no_answer_changes() {
        let folder = collection();
        let tag = format!("classify in {QUICK} --json");
        let undisturbed = folder.ok(&tag).answers();
        for waits in ["1", "2", "7,30"] {
            let ran = losing_at(&folder, waits, &format!("{tag} --catalog {waits}.db"));
            assert_eq!(
                ran.notes("the test loses the device").status,
                0,
                "{}",
                ran.stderr
            );
            assert!(!ran.stderr.contains("panicked"), "{}", ran.stderr);
            assert_eq!(ran.answers(), undisturbed);
        }
    }

    #[test]
    fn a_mesh_that_loses_every_device_costs_only_its_own_row() {
        let folder = collection();
        let ran = losing_at(
            &folder,
            "1,2,3",
            &format!("classify in/a.obj {QUICK} --json"),
        );
        assert_eq!(ran.outcomes(), ["in/a.obj graphics_device_failed"]);
        let ran = losing_at(&folder, "1", "render in/a.obj -o a.png");
        assert_eq!(ran.notes("the graphics device failed").status, 1);
    }
}
