//! Sorting files into one folder of links a label. The files themselves are never touched.

use std::{
    collections::{BTreeMap, BTreeSet, HashMap, HashSet},
    ffi::{OsStr, OsString},
    fs, io,
    path::{Path, PathBuf},
};

#[cfg(unix)]
use std::os::unix::fs::symlink;
#[cfg(windows)]
use std::os::windows::fs::symlink_file as symlink;

use shapeclip::Label;
use walkdir::{DirEntry, WalkDir};

use crate::{Error, Listed};

/// The folder of the shapes that fit no label.
const UNKNOWN: &str = "unknown";
/// Leaves room for a number within the 255 bytes of a name.
const MOST_NAME_BYTES: usize = 200;

/// What [`link_into`] did.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Linked {
    /// The labels' folders.
    pub folders: usize,
    /// Links that were made.
    pub new: usize,
    /// Links that were there already.
    pub kept: usize,
    /// Other links to these files, as from a sorting before a correction. They may be the user's own,
    /// so they are left there.
    pub others: Vec<PathBuf>,
    /// Files that are not on the disk, and got no link.
    pub gone: usize,
}

/// Makes `<folder>/<label>/<name>` a symbolic link to each of `files`. A name that is taken gets a
/// number, and nothing is removed.
pub fn link_into(folder: &Path, files: &[&Listed]) -> Result<Linked, Error> {
    let at =
        |error: io::Error| io::Error::new(error.kind(), format!("{}: {error}", folder.display()));
    let sorted = fs::create_dir_all(folder).and_then(|()| sort(&folder.canonicalize()?, files));
    Ok(sorted.map_err(at)?)
}

fn sort(root: &Path, files: &[&Listed]) -> io::Result<Linked> {
    let mut linked = Linked::default();
    let mut by_label = BTreeMap::<String, (&str, BTreeSet<&Path>)>::new();
    // A run over a folder that holds `root` has listed the links of the last sorting too.
    let is_link_here = |path: &Path| path.starts_with(root) && path.is_symlink();
    for Listed { file, verdict, .. } in files
        .iter()
        .filter(|listed| !is_link_here(&listed.file.path))
    {
        let label = if verdict.unknown {
            UNKNOWN
        } else {
            &verdict.label
        };
        if file.path.exists() {
            let (_, targets) = by_label
                .entry(Label::spelling_key(label))
                .or_insert((label, BTreeSet::new()));
            targets.insert(&file.path);
        } else {
            linked.gone += 1;
        }
    }
    let (mut folders, mut links) = (HashSet::new(), HashSet::new());
    for (label, targets) in by_label.values() {
        // A link in the place of a label's folder is not followed, since it could lead outside `root`.
        let is_free = |path: &Path| path.symlink_metadata().map_or(true, |found| found.is_dir());
        let mut names =
            numbered(OsStr::new(&folder_name(label)), None, 1).map(|name| root.join(name));
        let folder = names.find(|path| is_free(path) && !folders.contains(path));
        let folder = folder.ok_or(io::ErrorKind::AlreadyExists)?;
        fs::create_dir_all(&folder)?;
        link_all(&folder, targets, &mut links, &mut linked)?;
        folders.insert(folder);
    }
    linked.folders = folders.len();

    let targets =
        HashSet::<&Path>::from_iter(by_label.into_values().flat_map(|(_, targets)| targets));
    let entries = WalkDir::new(root)
        .min_depth(2)
        .max_depth(2)
        .sort_by_file_name();
    let is_other = |path: &PathBuf| {
        !links.contains(path) && fs::read_link(path).is_ok_and(|target| targets.contains(&*target))
    };
    linked.others = entries
        .into_iter()
        .flatten()
        .map(DirEntry::into_path)
        .filter(is_other)
        .collect();
    Ok(linked)
}

fn link_all(
    folder: &Path,
    targets: &BTreeSet<&Path>,
    links: &mut HashSet<PathBuf>,
    linked: &mut Linked,
) -> io::Result<()> {
    let entries = fs::read_dir(folder)?.flatten().map(|entry| entry.path());
    let present: HashMap<_, _> = entries
        .filter_map(|link| Some((fs::read_link(&link).ok()?, link)))
        .collect();
    // Thousands of files may be named `model.obj`, so each name resumes at its last number.
    let mut next_numbers = HashMap::new();
    for target in targets {
        if let Some(link) = present.get(*target) {
            links.insert(link.clone());
            linked.kept += 1;
            continue;
        }
        let next = next_numbers.entry(target.file_name()).or_insert(1);
        for name in numbered(
            target.file_stem().unwrap_or_default(),
            target.extension(),
            *next,
        ) {
            *next += 1;
            let link = folder.join(name);
            match symlink(target, &link) {
                Err(error) if error.kind() == io::ErrorKind::AlreadyExists => continue,
                made => made?,
            }
            links.insert(link);
            linked.new += 1;
            break;
        }
    }
    Ok(())
}

/// `stem.ext`, `stem (2).ext` and so on, from the number `first`.
fn numbered(
    stem: &OsStr,
    extension: Option<&OsStr>,
    first: usize,
) -> impl Iterator<Item = OsString> + use<> {
    let (stem, extension) = (shortened(stem), extension.map(OsStr::to_owned));
    (first..).map(move |number| {
        let mut name = stem.clone();
        if number > 1 {
            name.push(format!(" ({number})"));
        }
        name.extend(
            extension
                .iter()
                .flat_map(|extension| [OsStr::new("."), extension]),
        );
        name
    })
}

fn shortened(name: &OsStr) -> OsString {
    if name.len() <= MOST_NAME_BYTES {
        return name.to_owned();
    }
    let text = name.to_string_lossy();
    text[..text.floor_char_boundary(MOST_NAME_BYTES)].into()
}

/// A name that any system takes for one plain, visible folder.
fn folder_name(label: &str) -> String {
    let is_special = |letter: char| letter.is_control() || r#"/\:*?"<>|"#.contains(letter);
    match label.replace(is_special, "_").trim_matches(['.', ' ']) {
        "" => "_".to_owned(),
        name => name.to_owned(),
    }
}
