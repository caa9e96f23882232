//! A catalog's shapes at one moment, in each order that a listing can have.

use std::{collections::HashMap, fmt, str::FromStr, sync::OnceLock};

use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD};
use shapeclip_catalog::{Listed, ShapeId, Source, State};
use utoipa::ToSchema;

#[derive(Clone, Copy, Default, ToSchema)]
#[schema(rename_all = "lowercase")]
pub(crate) enum Sort {
    /// By the file's name.
    #[default]
    Name,
    /// By label.
    Label,
    /// The lowest score first.
    Doubt,
    /// The highest score first.
    Score,
}

impl FromStr for Sort {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text {
            "name" => Ok(Self::Name),
            "label" => Ok(Self::Label),
            "doubt" => Ok(Self::Doubt),
            "score" => Ok(Self::Score),
            _ => Err("use name, label, doubt or score"),
        }
    }
}

/// A shape's place in an order. A page starts after such a place and not at a count, so that no shape
/// is passed over when those before it are corrected meanwhile.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Key(u32, String, ShapeId);

impl Key {
    /// The highest of the cosines comes first.
    pub fn of_hit(cosine: f32, shape: ShapeId) -> Self {
        // The bits of a positive float rise with it.
        Self((2.0 - cosine).to_bits(), String::new(), shape)
    }
}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{}.{}.{}",
            self.0,
            BASE64_URL_SAFE_NO_PAD.encode(&self.1),
            self.2
        )
    }
}

impl FromStr for Key {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let parse = || {
            let mut parts = text.splitn(3, '.');
            let number = parts.next()?.parse().ok()?;
            let name =
                String::from_utf8(BASE64_URL_SAFE_NO_PAD.decode(parts.next()?).ok()?).ok()?;
            Some(Self(number, name, parts.next()?.parse().ok()?))
        };
        parse().ok_or("take it from a reply's `next`")
    }
}

/// One shape.
#[derive(Clone, Copy)]
pub(crate) struct ShownShape<'a> {
    /// The file that stands for it.
    pub first: &'a Listed,
    pub files: usize,
}

/// Copies of a shape may have different labels, from different runs. So a filter tests files, as
/// `shapeclip list` does, and a shape is shown by the first of its files that passes.
pub(crate) struct Index {
    pub state: State,
    pub files: Vec<Listed>,
    /// The places in `files` of each shape's copies, in the order in which they stand for it.
    /// The shapes follow the order of `files`, so that a pass over them reads memory in order.
    shapes: Vec<Vec<usize>>,
    /// Each shape's place in `shapes`.
    by_id: HashMap<ShapeId, usize>,
    /// Each file's key and place, and whether it has copies.
    orders: [OnceLock<Vec<(Key, usize, bool)>>; 4],
}

impl Index {
    pub fn new(files: Vec<Listed>, state: State) -> Self {
        let (mut shapes, mut by_id) = (Vec::<Vec<_>>::new(), HashMap::with_capacity(files.len()));
        for (place, file) in files.iter().enumerate() {
            match *by_id.entry(file.shape).or_insert(shapes.len()) {
                known if known < shapes.len() => shapes[known].push(place),
                _ => shapes.push(vec![place]),
            }
        }
        for copies in shapes.iter_mut().filter(|copies| copies.len() > 1) {
            // The disk is asked only where it matters to the label.
            let verdict = &files[copies[0]].verdict;
            let disagree = copies.iter().any(|&copy| files[copy].verdict != *verdict);
            let is_away = |file: &Listed| file.missing || (disagree && !file.file.path.is_file());
            copies.sort_by_cached_key(|&copy| is_away(&files[copy]));
        }
        Self {
            state,
            files,
            shapes,
            by_id,
            orders: Default::default(),
        }
    }

    /// The files of each shape.
    pub fn shapes(&self) -> impl Iterator<Item = impl Iterator<Item = &Listed> + Clone> {
        let shapes = self.shapes.iter();
        shapes.map(|copies| copies.iter().map(|&copy| &self.files[copy]))
    }

    pub fn get(&self, shape: ShapeId) -> Option<ShownShape<'_>> {
        self.get_if(shape, |_| true)
    }

    /// The shape, if one of its files passes a test.
    pub fn get_if<'a>(
        &'a self,
        shape: ShapeId,
        mut admits: impl FnMut(&'a Listed) -> bool,
    ) -> Option<ShownShape<'a>> {
        let copies = &self.shapes[*self.by_id.get(&shape)?];
        let first = copies
            .iter()
            .map(|&copy| &self.files[copy])
            .find(|&file| admits(file))?;
        let files = copies.len();
        Some(ShownShape { first, files })
    }

    /// Each shape of which a file passes a test, once.
    pub fn sorted<'a>(
        &'a self,
        sort: Sort,
        mut admits: impl FnMut(&'a Listed) -> bool,
    ) -> impl Iterator<Item = (&'a Key, ShownShape<'a>)> {
        let order = self.orders[sort as usize].get_or_init(|| {
            let keyed = |(place, file): (usize, &Listed)| {
                (
                    key_of(file, sort),
                    place,
                    self.shapes[self.by_id[&file.shape]].len() > 1,
                )
            };
            let mut order = Vec::from_iter(self.files.iter().enumerate().map(keyed));
            order.sort_unstable();
            order
        });
        order.iter().filter_map(move |(key, place, has_copies)| {
            let first = Some(&self.files[*place]).filter(|&file| admits(file))?;
            let entry = match has_copies {
                true => self.get_if(first.shape, &mut admits)?,
                false => ShownShape { first, files: 1 },
            };
            std::ptr::eq(entry.first, first).then_some((key, entry))
        })
    }
}

impl ShownShape<'_> {
    /// The file's name, without its folder.
    pub fn name(file: &Source) -> String {
        let path = file.to_string();
        path.rsplit(std::path::is_separator)
            .next()
            .unwrap_or_default()
            .to_owned()
    }
}

fn key_of(file: &Listed, sort: Sort) -> Key {
    let (name, verdict) = (ShownShape::name(&file.file).to_lowercase(), &file.verdict);
    let (number, text) = match sort {
        Sort::Name => (0, name),
        Sort::Label => (0, format!("{}\0{name}", verdict.label.to_lowercase())),
        Sort::Doubt => (verdict.score.to_bits(), name),
        Sort::Score => (!verdict.score.to_bits(), name),
    };
    Key(number, text, file.shape)
}
