//! The elements of a PLY file and their rows, from text or binary data alike.

use crate::color;
use crate::error::{Error, Result};
use crate::scalar::Scalar;
use crate::text::{self, Lines};

pub(super) struct Property {
    /// In lower case.
    pub name: String,
    pub kind: Scalar,
    /// The type of the length, if this is a list.
    pub length: Option<Scalar>,
}

pub(super) struct Element {
    /// In lower case.
    pub name: String,
    pub count: usize,
    pub properties: Vec<Property>,
}

impl Element {
    /// The place of the first property that has one of these names.
    pub fn find(&self, names: &[&str]) -> Option<usize> {
        self.properties
            .iter()
            .position(|property| names.contains(&property.name.as_str()))
    }

    /// The places of all these properties.
    pub fn find_all<const N: usize>(&self, names: [&str; N]) -> Option<[usize; N]> {
        let found = names.iter().map(|name| self.find(&[name]));
        found.collect::<Option<Vec<_>>>()?.try_into().ok()
    }

    pub fn position(&self) -> Result<[usize; 3]> {
        let found = self.find_all(["x", "y", "z"]);
        found.ok_or_else(|| Error::malformed("its vertices have no x, y and z"))
    }
}

/// One row: a list of values for each property.
#[derive(Default)]
pub(super) struct Row {
    values: Vec<f64>,
    starts: Vec<usize>,
}

impl Row {
    #[inline]
    pub fn list(&self, property: usize) -> &[f64] {
        &self.values[self.starts[property]..self.starts[property + 1]]
    }

    #[inline]
    pub fn value(&self, property: usize) -> f64 {
        self.list(property).first().copied().unwrap_or(f64::NAN)
    }

    #[inline]
    pub fn values<const N: usize>(&self, properties: [usize; N]) -> [f64; N] {
        properties.map(|property| self.value(property))
    }

    #[inline]
    fn fill(
        &mut self,
        element: &Element,
        mut next: impl FnMut(Scalar) -> Option<f64>,
    ) -> Option<()> {
        self.values.clear();
        self.starts.clear();
        for property in &element.properties {
            self.starts.push(self.values.len());
            for _ in 0..property.length.map_or(Some(1.0), &mut next)? as usize {
                self.values.push(next(property.kind)?);
            }
        }
        self.starts.push(self.values.len());
        Some(())
    }
}

#[derive(Clone)]
pub(super) enum Rows<'a> {
    Text(Lines<'a>),
    Binary { data: &'a [u8], big_endian: bool },
}

impl<'a> Rows<'a> {
    fn rest(&self) -> &'a [u8] {
        match self {
            Self::Text(lines) => lines.rest(),
            Self::Binary { data, .. } => data,
        }
    }

    /// Fails if the data is too short for the element, whatever its rows hold.
    pub fn check_room(&self, element: &Element) -> Result<()> {
        if element.count.saturating_mul(element.properties.len()) > self.rest().len() {
            return Err(cut(element));
        }
        Ok(())
    }

    /// Whether more than padding is left.
    pub fn has_leftovers(&self) -> bool {
        match self {
            Self::Text(lines) => lines.clone().next().is_some(),
            Self::Binary { data, .. } => !text::trim(data).is_empty(),
        }
    }

    pub fn for_each(
        &mut self,
        element: &Element,
        mut visit: impl FnMut(&Row) -> Result<()>,
    ) -> Result<()> {
        let mut row = Row::default();
        for _ in (0..element.count).take_while(|_| !element.properties.is_empty()) {
            match self {
                Self::Text(lines) => {
                    let line = lines
                        .next()
                        .ok_or_else(|| cut(element).at_line(lines.number()))?;
                    let mut words = line.words();
                    if row.fill(element, |_| words.number()).is_none() {
                        return Err(line.lacks(&format!("the numbers of one {:?}", element.name)));
                    }
                    visit(&row).map_err(|error| error.at_line(line.number))?;
                }
                Self::Binary { data, big_endian } => {
                    let next =
                        |kind: Scalar| kind.read(data.split_off(..kind.bytes())?, *big_endian);
                    row.fill(element, next).ok_or_else(|| cut(element))?;
                    visit(&row)?;
                }
            }
        }
        Ok(())
    }
}

fn cut(element: &Element) -> Error {
    Error::truncated(format!(
        "the header promises {} rows of {:?}",
        element.count, element.name
    ))
}

/// Where an element keeps its colour.
pub(super) struct Channels {
    places: [usize; 3],
    kind: Scalar,
}

impl Channels {
    pub fn of(element: &Element) -> Option<Self> {
        let places = [
            element.find(&["red", "r", "diffuse_red"])?,
            element.find(&["green", "g", "diffuse_green"])?,
            element.find(&["blue", "b", "diffuse_blue"])?,
        ];
        Some(Self {
            places,
            kind: element.properties[places[0]].kind,
        })
    }

    pub fn color(&self, row: &Row) -> [u8; 4] {
        let rgb = row.values(self.places);
        match self.kind {
            Scalar::F32 | Scalar::F64 => color::opaque(rgb, color::full_scale(rgb)),
            Scalar::U16 => color::opaque(rgb, 65535.0),
            _ => color::opaque(rgb, 255.0),
        }
    }
}
