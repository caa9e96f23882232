//! The Point Cloud Library's PCD, as text, binary and compressed.

use super::columns::{Columns, PointsBuilder, plain_name};
use super::lzf;
use crate::context::Context;
use crate::error::{Error, Result};
use crate::limits::Limit;
use crate::scalar::{Scalar, u32_at};
use crate::scene::{CAMERA_UP, Content, Points, Scene};
use crate::text::{self, Lines};

/// One value of a point, or the first of several.
struct Field {
    kind: Scalar,
    values: usize,
    /// The values and the bytes that a point has before it.
    values_before: usize,
    bytes_before: usize,
}

struct Header {
    fields: Vec<Field>,
    columns: Columns,
    /// The field that holds red, green and blue in its 32 bits.
    packed_color: Option<usize>,
    points: usize,
    point_values: usize,
    point_bytes: usize,
    encoding: String,
    /// The points are the pixels of a depth camera's picture.
    is_picture: bool,
}

pub(in crate::readers) fn recognises(head: &[u8]) -> bool {
    let is_fields = |line: text::Line| line.words().next().is_some_and(|w| text::is(w, "fields"));
    text::starts_with(head, "# .PCD") || Lines::new(head).take(2).any(is_fields)
}

fn header(lines: &mut Lines) -> Result<Header> {
    const KEYS: [&str; 8] = [
        "fields", "size", "type", "count", "width", "height", "points", "data",
    ];
    let mut entries: [Vec<String>; 8] = Default::default();
    while entries[7].is_empty() {
        let line = lines.next().filter(|line| !line.unfinished);
        let line = line.ok_or_else(|| Error::truncated("it ends inside the header"))?;
        let mut words = line.words().map(plain_name);
        let key = words.next().unwrap_or_default();
        if let Some(place) = KEYS.iter().position(|&known| known == key) {
            entries[place] = words.take(1 << 12).collect();
        }
    }
    let [names, sizes, types, counts, width, height, points, data] = entries;
    let (mut fields, mut point_values, mut point_bytes) = (Vec::new(), 0, 0);
    for (index, name) in names.iter().enumerate() {
        let kind = types.get(index).zip(sizes.get(index));
        let kind = kind.and_then(|(letter, bytes)| Scalar::from_code(letter, bytes));
        let kind = kind.filter(|&kind| kind != Scalar::F16);
        let values = counts.get(index).map_or(Ok(1), |n| n.parse::<u16>());
        let (Some(kind), Ok(values @ 1..)) = (kind, values.map(usize::from)) else {
            let detail = format!("its field {name:?} has no known SIZE, TYPE and COUNT");
            return Err(Error::malformed(detail));
        };
        fields.push(Field {
            kind,
            values,
            values_before: point_values,
            bytes_before: point_bytes,
        });
        point_values += values;
        point_bytes += values * kind.bytes();
    }
    let number = |words: &[String]| words.first()?.parse::<usize>().ok();
    let points = number(&points).or_else(|| number(&width)?.checked_mul(number(&height)?));
    let packed_color = names.iter().position(|n| n == "rgb" || n == "rgba");
    Ok(Header {
        columns: Columns::named(&names)
            .ok_or_else(|| Error::malformed("its FIELDS have no x, y and z"))?,
        packed_color: packed_color.filter(|&place| fields[place].kind.bytes() == 4),
        fields,
        points: points.ok_or_else(|| Error::malformed("its header has no number of POINTS"))?,
        point_values,
        point_bytes,
        encoding: data[0].clone(),
        is_picture: number(&height) > Some(1) && number(&width) > Some(1),
    })
}

pub(in crate::readers) fn read(bytes: &[u8], cx: &mut Context) -> Result<Scene> {
    let bytes = text::decode(bytes);
    let mut lines = Lines::new(&bytes);
    let header = header(&mut lines)?;
    cx.limits.check(Limit::Points, header.points)?;
    let points = match header.encoding.as_str() {
        "ascii" => header.text_points(lines, cx)?,
        "binary" => header.binary_points(lines.rest(), false, cx)?,
        "binarycompressed" => header.binary_points(&header.unpack(lines.rest(), cx)?, true, cx)?,
        other => {
            let what = format!("PCD with DATA {}", text::quoted(other.as_bytes()));
            return Err(Error::unsupported(what, "Save it as ascii or binary"));
        }
    };
    Ok(Scene {
        stated_up: CAMERA_UP.filter(|_| header.is_picture),
        ..Scene::of(Content::Points(points))
    })
}

fn color(bits: u32) -> [u8; 4] {
    let [blue, green, red, _] = bits.to_le_bytes();
    [red, green, blue, 255]
}

impl Header {
    fn cut(&self) -> Error {
        Error::truncated(format!("the header promises {} points", self.points))
    }

    fn finish(&self, points: PointsBuilder, packed_colors: Vec<[u8; 4]>) -> Points {
        let mut points = points.finish();
        if self.packed_color.is_some() {
            points.colors = packed_colors;
        }
        points
    }

    fn text_points(&self, mut lines: Lines, cx: &mut Context) -> Result<Points> {
        let (mut points, mut colors) = (PointsBuilder::new(self.columns), Vec::new());
        let mut row = Vec::new();
        for index in 0..self.points {
            cx.check_stop_at(index)?;
            let line = lines.next().ok_or_else(|| self.cut())?;
            row.clear();
            row.extend(line.words().take(self.point_values).map_while(text::number));
            if row.len() < self.point_values {
                return Err(line.lacks(&format!("the {} numbers of a point", self.point_values)));
            }
            let value = |field: usize| row[self.fields[field].values_before];
            points.add(value);
            // The bits are printed as a whole number, or as the float that they happen to spell.
            colors.extend(self.packed_color.map(value).map(|packed| {
                match packed.fract() == 0.0 && packed.abs() <= u32::MAX.into() {
                    true => color(packed as i64 as u32),
                    false => color((packed as f32).to_bits()),
                }
            }));
        }
        if lines.next().is_some() {
            cx.warn("data follows the points that the header promises, so some may be missing");
        }
        Ok(self.finish(points, colors))
    }

    /// Compressed data lists each field for all points before the next field.
    fn binary_points(&self, data: &[u8], is_by_field: bool, cx: &Context) -> Result<Points> {
        if self.points.saturating_mul(self.point_bytes) > data.len() {
            return Err(self.cut());
        }
        let (mut points, mut colors) = (PointsBuilder::new(self.columns), Vec::new());
        for index in 0..self.points {
            cx.check_stop_at(index)?;
            let offset = |field: usize| {
                let field = &self.fields[field];
                let own_bytes = field.values * field.kind.bytes();
                match is_by_field {
                    true => field.bytes_before * self.points + index * own_bytes,
                    false => field.bytes_before + index * self.point_bytes,
                }
            };
            let value = |field: usize| self.fields[field].kind.read(&data[offset(field)..], false);
            points.add(|field| value(field).unwrap_or(f64::NAN));
            let bits = self.packed_color.and_then(|f| u32_at(data, offset(f)));
            colors.extend(bits.map(color));
        }
        Ok(self.finish(points, colors))
    }

    fn unpack(&self, data: &[u8], cx: &mut Context) -> Result<Vec<u8>> {
        let lengths = u32_at(data, 0).zip(u32_at(data, 4));
        let (packed, length) = lengths.ok_or_else(|| self.cut())?;
        let packed = data[8..].get(..packed as usize).ok_or_else(|| self.cut())?;
        let damaged = || Error::malformed("its compressed data is damaged");
        if length as usize > packed.len().saturating_mul(lzf::BEST_RATIO) {
            return Err(damaged());
        }
        cx.spend_memory(length)?;
        lzf::unpack(packed, length as usize).ok_or_else(damaged)
    }
}
