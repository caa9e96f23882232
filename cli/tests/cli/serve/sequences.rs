//! Random sequences of what happens to a library in ordinary life.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
};

use fastrand::Rng;
use serde_json::{Value, json};

use super::{Server, eventually, library::serve};
use crate::{Folder, QUICK, resaving::nudged, teaching::changed};

const SEEDS: [u64; 2] = [1, 2];
const STEPS: usize = 32;
const LABELS: [&str; 3] = ["mine", "yours", "guitar"];

/// What is true of one file, whatever the catalog says.
struct File {
    path: String,
    label: Option<&'static str>,
    /// Whether the catalog has not seen it as it is now. One that then moves too cannot be traced.
    is_resaved: bool,
}

struct World {
    folder: Folder,
    files: Vec<File>,
    is_mounted: bool,
    /// Whether a run has seen all that has happened on the disk.
    is_classified: bool,
    random: Rng,
    history: Vec<String>,
}

fn list(folder: &Folder, flags: &str) -> Vec<Value> {
    folder.ok(&format!("list --json {flags}")).rows()
}

/// The page's counts and its table are those of `list`.
pub fn assert_page_agrees(server: &Server, folder: &Folder) {
    let listed = list(folder, "--catalog c.db");
    let shapes = |test: &dyn Fn(&Value) -> bool| {
        BTreeSet::from_iter(
            listed
                .iter()
                .filter(|row| test(row))
                .map(|row| row["id"].to_string()),
        )
        .len()
    };
    let labels = BTreeMap::from_iter(listed.iter().map(|row| {
        (
            row["label"].to_string(),
            shapes(&|other| other["label"] == row["label"]),
        )
    }));
    let expected = json!([
        listed.len(),
        shapes(&|_| true),
        shapes(&|row| row["unknown"] == true || row["score"].as_f64() < Some(0.8)),
        shapes(&|row| row["source"] == "user"),
        shapes(&|row| row["missing"] == true),
        labels,
    ]);
    let counts = || {
        let page = server.get("/v1/library").json();
        let mut labels = BTreeMap::<_, u64>::new();
        for category in page["categories"].as_array().unwrap() {
            for label in category["labels"].as_array().unwrap() {
                *labels.entry(label["name"].to_string()).or_default() +=
                    label["count"].as_u64().unwrap();
            }
        }
        json!([
            page["files"],
            page["shapes"],
            page["unsure"],
            page["corrected"],
            page["missing"],
            labels
        ])
    };
    eventually(&format!("the page to count {expected}"), || {
        counts() == expected
    });
}

impl World {
    /// Three kinds of shape, each with two variants that learn from each other.
    fn new(seed: u64) -> Self {
        let (folder, mut files) = (
            Folder::with(&[("in/local/stays.obj", "airplane")]),
            Vec::new(),
        );
        for name in ["chair", "mug", "bottle"] {
            for (place, height) in [("local", 1.0), ("drive", 1.05)] {
                let path = format!("in/{place}/{name}.obj");
                folder.write(&path, changed(name, |[x, y, z]| [x, height * y, z]));
                files.push(File {
                    path,
                    label: None,
                    is_resaved: false,
                });
            }
        }
        folder.classify_into("in");
        fs::copy(folder.path("c.db"), folder.path("backup.db")).unwrap();
        Self {
            folder,
            files,
            is_mounted: true,
            is_classified: true,
            random: Rng::with_seed(seed),
            history: Vec::new(),
        }
    }

    fn is_there(&self, file: &File) -> bool {
        self.is_mounted || !file.path.starts_with("in/drive")
    }

    fn step(&mut self, kind: &str, server: &Server) {
        let there = (0..self.files.len()).filter(|&index| self.is_there(&self.files[index]));
        let index = self.random.choice(Vec::from_iter(there)).unwrap();
        let (folder, file) = (&self.folder, &mut self.files[index]);
        let label = self.random.choice(LABELS).unwrap();
        self.history.push(format!("{kind} {} {label}", file.path));
        let path = file.path.clone();
        match kind {
            "tag" | "clear" => {
                file.label = (kind == "tag").then_some(label);
                let rows = list(folder, "--catalog c.db");
                let row = rows
                    .iter()
                    .find(|row| row["file"].as_str().unwrap().ends_with(&path));
                match (
                    row.filter(|_| self.is_classified && self.random.bool()),
                    file.label,
                ) {
                    (Some(row), label) => {
                        let change =
                            json!({"labels": [{"id": row["id"], "label": label}], "learn": false});
                        server.post_json("/v1/labels", &change).json();
                    }
                    (None, Some(label)) => {
                        drop(folder.ok(&format!("tag {path} --label {label} --catalog c.db")))
                    }
                    (None, None) => drop(folder.ok(&format!("tag {path} --clear --catalog c.db"))),
                }
            }
            "move" if !file.is_resaved => {
                let (top, name) = (&path[.."in/local".len()], path.rsplit('/').next().unwrap());
                file.path = format!("{top}/{}/{name}", self.history.len());
                folder.rename(&path, &file.path);
                self.is_classified = false;
            }
            "move" => {}
            "re-save" => {
                folder.write(&path, nudged(&folder.read(&path)));
                (file.is_resaved, self.is_classified) = (true, false);
            }
            "unmount" => {
                if self.is_mounted {
                    folder.rename("in/drive", "away");
                    fs::create_dir(folder.path("in/drive")).unwrap();
                } else {
                    folder.rename("away", "in/drive");
                }
                (self.is_mounted, self.is_classified) = (!self.is_mounted, false);
            }
            "classify" => {
                folder.classify_into("in");
                let is_mounted = self.is_mounted;
                self.files.iter_mut().for_each(|file| {
                    file.is_resaved &= !is_mounted && file.path.starts_with("in/drive")
                });
                self.is_classified = true;
            }
            // A backup from the last merge brings old paths and old labels.
            "merge" => {
                folder.ok("merge backup.db --catalog c.db");
                fs::remove_file(folder.path("backup.db")).unwrap();
                folder.ok("merge c.db --catalog backup.db");
                self.is_classified = false;
            }
            _ => drop(folder.ok(&format!("{kind} --catalog c.db"))),
        }
    }

    fn check(&self, server: &Server) {
        let (folder, history) = (&self.folder, &self.history);
        let listed = list(folder, "--catalog c.db");
        let orphans = list(folder, "--orphans --catalog c.db");
        let stored = listed
            .iter()
            .chain(&orphans)
            .filter(|row| row["source"] == "user");
        let stored = BTreeSet::from_iter(stored.map(|row| row["label"].as_str().unwrap()));
        let given = BTreeSet::from_iter(self.files.iter().filter_map(|file| file.label));
        assert_eq!(stored, given, "{history:#?}");
        assert_page_agrees(server, folder);

        let _ = fs::remove_file(folder.path("fresh.db"));
        folder.select(
            "c.db",
            &format!("VACUUM INTO '{}'", folder.path("fresh.db").display()),
        );
        let fresh = folder
            .ok(&format!(
                "classify in {QUICK} --no-second-look --json --catalog fresh.db"
            ))
            .rows();
        let row_of = |rows: &[Value], file: &File| {
            let found = rows
                .iter()
                .find(|row| row["file"].as_str().unwrap().ends_with(&file.path));
            found
                .unwrap_or_else(|| panic!("{} has no row: {history:#?}", file.path))
                .clone()
        };
        for file in self.files.iter().filter(|file| self.is_there(file)) {
            let fresh = row_of(&fresh, file);
            let own = fresh["label"]
                .as_str()
                .filter(|_| fresh["source"] == "user");
            assert_eq!(own, file.label, "{}: {history:#?}", file.path);
            if self.is_classified {
                let listed = row_of(&listed, file);
                for field in ["label", "source", "unknown"] {
                    assert_eq!(listed[field], fresh[field], "{}: {history:#?}", file.path);
                }
                let gap = listed["score"].as_f64().unwrap()
                    - fresh["scores"][0]["score"].as_f64().unwrap();
                assert!(gap.abs() < 1e-3, "{}: {history:#?}", file.path);
            }
        }
        if self.is_classified {
            let present = listed.iter().filter(|row| row["missing"] == false).count();
            assert_eq!(present, fresh.len(), "{history:#?}");
        }
    }
}

#[test]
fn no_label_is_lost_and_list_the_page_and_a_fresh_run_agree() {
    const KINDS: [&str; 16] = [
        "tag",
        "tag",
        "tag",
        "clear",
        "clear",
        "move",
        "move",
        "re-save",
        "re-save",
        "unmount",
        "classify",
        "classify",
        "classify",
        "merge",
        "prune",
        "prune --missing",
    ];
    for seed in SEEDS {
        let mut world = World::new(seed);
        let server = serve(&world.folder, "");
        let mut kinds = KINDS.repeat(STEPS / KINDS.len());
        world.random.shuffle(&mut kinds);
        for kind in kinds {
            world.step(kind, &server);
            world.check(&server);
        }
    }
}
