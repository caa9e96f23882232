//! After a run: what became of the files that it did not find.

use std::{
    collections::{BTreeMap, BTreeSet, HashSet},
    path::{Path, PathBuf},
};

use crate::{
    Error,
    source::path_from_bytes,
    store::{
        Catalog,
        files::{self, Census, FileKey},
    },
    walk::{
        Found,
        presence::{Locator, Presence, mount_points_above},
        stamp::Stamp,
    },
};

/// Compares a catalog with what a run's walks found. Begin it before the run, add each walk, and finish
/// it once all their files have their rows. The views of a file that loses its row stay until a prune.
pub struct Sweep<'a> {
    catalog: &'a Catalog,
    before: Census,
    walked: BTreeSet<FileKey>,
    roots: HashSet<PathBuf>,
    excluded: HashSet<PathBuf>,
}

/// What a sweep found.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Swept {
    /// Files that were found again under another path.
    pub moved: usize,
    /// Files that were deleted, and have lost their rows.
    pub gone: usize,
    /// Files that have lost their rows since they are excluded, or lie in a recycle bin.
    pub excluded: usize,
    /// How many files are out of reach below each folder. They keep all that they have.
    pub missing: BTreeMap<PathBuf, usize>,
}

impl Swept {
    /// What to tell the user of the missing files, one line each.
    pub fn warnings(&self) -> Vec<String> {
        const NAMED_FOLDERS: usize = 5;
        let mut lines = Vec::from_iter(self.missing.iter().take(NAMED_FOLDERS).map(|(folder, count)| {
            let folder = folder.display();
            format!("warning: {count} files are missing from {folder}, which may be on a disk that is not mounted")
        }));
        lines.extend((!lines.is_empty()).then(|| {
            "Missing files keep their labels and views. `shapeclip list --missing` shows them, and \
             `shapeclip prune --missing` removes them."
                .to_owned()
        }));
        lines
    }
}

enum Fate {
    Present,
    Missing(PathBuf),
    Gone,
    Excluded,
}

impl<'a> Sweep<'a> {
    /// Notes which files the catalog has now.
    pub fn begin(catalog: &'a Catalog) -> Result<Self, Error> {
        Ok(Self {
            catalog,
            before: catalog.read(files::census)?,
            walked: BTreeSet::new(),
            roots: HashSet::new(),
            excluded: HashSet::new(),
        })
    }

    /// Adds a walk. One that took a single member of each zip says nothing about the rest.
    pub fn add(&mut self, found: &Found) {
        if !found.is_narrowed {
            self.walked
                .extend(found.entries.iter().map(|entry| files::key(&entry.source)));
            self.roots.extend(found.roots.iter().cloned());
            self.excluded.extend(found.excluded.iter().cloned());
        }
    }

    /// Drops the rows of the files that are gone, and marks those that are out of reach as missing.
    /// Then all files [catch up](Catalog::catch_up) with what the run has added to the corrections.
    pub fn finish(self) -> Result<Swept, Error> {
        let (now, mut volumes) = self
            .catalog
            .read(|db| Ok((files::census(db)?, files::volumes(db)?)))?;
        let paths = Vec::from_iter(self.walked.iter().map(|(path, _)| path_from_bytes(path)));
        let mut mounted = mount_points_above(paths.iter().map(PathBuf::as_path));
        mounted.retain(|folder| !volumes.iter().any(|known| known == folder));
        volumes.extend(mounted.iter().map(|&folder| folder.to_owned()));

        let is_new = |key: &&FileKey| !self.before.contains_key(key);
        let arrived = HashSet::<_>::from_iter(now.keys().filter(is_new).map(|key| now[key].0));
        let moved = self
            .before
            .iter()
            .filter(|(key, (shape, _))| !now.contains_key(key) && arrived.contains(shape));
        let moved = Vec::from_iter(moved.map(|((path, _), _)| path_from_bytes(path)));
        let mut swept = Swept {
            moved: moved.len(),
            ..Swept::default()
        };

        let (mut dropped, mut marks) = (Vec::new(), Vec::new());
        for (key, fate) in self.fates(&now, &volumes, &moved)? {
            let (shape, was_missing) = now[key];
            if matches!(fate, Fate::Gone | Fate::Excluded) {
                dropped.push(key);
            } else if was_missing != matches!(fate, Fate::Missing(_)) {
                marks.push((key, !was_missing));
            }
            match fate {
                Fate::Present => {}
                Fate::Missing(folder) => *swept.missing.entry(folder).or_default() += 1,
                Fate::Gone if arrived.contains(&shape) => swept.moved += 1,
                Fate::Gone => swept.gone += 1,
                Fate::Excluded => swept.excluded += 1,
            }
        }
        let has_news = !dropped.is_empty() || !marks.is_empty() || !mounted.is_empty();
        if has_news && !self.catalog.is_read_only()? {
            self.catalog.write(|db| {
                mounted
                    .iter()
                    .try_for_each(|folder| files::add_volume(db, folder))?;
                marks
                    .iter()
                    .try_for_each(|(key, missing)| files::set_missing(db, key, *missing))?;
                dropped.iter().try_for_each(|key| files::remove(db, key))
            })?;
        }
        self.catalog.catch_up()?;
        Ok(swept)
    }

    /// The run can speak for the files below its roots, and for other copies of the shapes that it
    /// found. It also looks at the folders that files have `moved` out of, but drops nothing there: in
    /// a merged catalog they may be another machine's.
    fn fates<'k>(
        &self,
        now: &'k Census,
        volumes: &[PathBuf],
        moved: &[PathBuf],
    ) -> Result<Vec<(&'k FileKey, Fate)>, Error> {
        let known = self
            .before
            .iter()
            .map(|((path, _), (_, missing))| (path_from_bytes(path), *missing));
        let known = Vec::from_iter(known);
        let mut locator = Locator::new(volumes, &known);
        let vacated = HashSet::from_iter(moved.iter().map(|file| locator.emptied_above(file)));
        let seen =
            HashSet::<_>::from_iter(self.walked.iter().filter_map(|key| Some(now.get(key)?.0)));
        // A folder that the user names or links to, and that is not there, is taken for a disk.
        let unplugged =
            HashSet::from_iter(self.roots.iter().filter(|root| !root.exists()).cloned());
        let mut fates = Vec::new();
        for (key, (shape, was_missing)) in now {
            let path = path_from_bytes(&key.0);
            let is_ours = seen.contains(shape) || lies_in(&self.roots, &path);
            if !is_ours && !lies_in(&vacated, &path) {
                continue;
            }
            let is_walked = self.walked.contains(key);
            let fate = match locator.locate(&path, *was_missing) {
                _ if !is_walked && lies_in(&self.excluded, &path) => Fate::Excluded,
                Presence::Present if !is_walked && self.has_left_its_zip(key, now)? => Fate::Gone,
                Presence::Present => Fate::Present,
                Presence::Gone
                    if is_ours
                        && !path
                            .parent()
                            .is_some_and(|folder| lies_in(&unplugged, folder)) =>
                {
                    Fate::Gone
                }
                Presence::Gone => Fate::Missing(locator.emptied_above(&path)),
                Presence::OutOfReach(folder) => Fate::Missing(folder),
            };
            fates.push((key, fate));
        }
        Ok(fates)
    }

    /// For a row that was not walked, though its file is there.
    fn has_left_its_zip(&self, key: &FileKey, now: &Census) -> Result<bool, Error> {
        let (path, member) = key;
        let mut of_this_file = self.walked.range((path.clone(), String::new())..);
        if of_this_file.next().is_none_or(|(walked, _)| walked != path) {
            return Ok(false);
        }
        // A zip that could not be listed is one entry without a row, and so is a zip inside it.
        let mut outer = member
            .char_indices()
            .map(|(end, _)| (path.clone(), member[..end].to_owned()));
        if !outer.any(|outer| self.walked.contains(&outer) && !now.contains_key(&outer)) {
            return Ok(true);
        }
        let (row, stamp) = (
            self.catalog.read(|db| files::get(db, key))?,
            Stamp::of_file(&path_from_bytes(path)),
        );
        Ok(row.and_then(|row| row.has_changed(&stamp)) == Some(true))
    }
}

fn lies_in(folders: &HashSet<PathBuf>, path: &Path) -> bool {
    path.ancestors().any(|above| folders.contains(above))
}
