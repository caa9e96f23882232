//! The faces of one `<mesh>`.

use std::rc::Rc;

use glam::DVec3;

use super::document::Element;
use super::material::{Bindings, BoundMaterial};
use super::skin::Skin;
use super::source::{self, Source, Sources};
use crate::context::Context;
use crate::error::{Error, Result};
use crate::limits::Limit;
use crate::scene::{Surface, Vertex};

const PRIMITIVES: [&str; 5] = ["triangles", "polylist", "polygons", "tristrips", "trifans"];
/// Triangulating around holes can take quadratic time.
const MOST_CORNERS_WITH_HOLES: usize = 10_000;

/// A source, with the place of its index among those of a corner.
type Input = (Rc<Source>, usize);

struct Corners<'a> {
    indices_each: usize,
    positions: Input,
    uvs: Option<Input>,
    colors: Option<Input>,
    bound: BoundMaterial,
    skin: Option<&'a Skin>,
}

pub(super) fn surface(
    mesh: Element,
    bindings: &Bindings,
    skin: Option<&Skin>,
    cx: &mut Context,
) -> Result<Surface> {
    let (mut surface, mut sources) = (Surface::default(), Sources::of(mesh));
    let vertices = mesh.at("vertices");
    for primitive in mesh.children() {
        // A mesh is read again for each set of materials.
        cx.spend_memory(256)?;
        if !PRIMITIVES.contains(&primitive.name()) {
            continue;
        }
        let bound = bindings.material_of(primitive);
        let corners = Corners::of(primitive, vertices, bound, skin, &mut sources, cx)?;
        surface.use_material(bound.appearance.material(corners.uvs.is_some(), cx));
        let read = |list: Element, surface: &mut Surface, cx: &mut Context| {
            let read = corners.read(list, surface, cx);
            read.map_err(|error| list.locate(error))
        };
        for list in primitive.all("p") {
            let corners = read(list, &mut surface, cx)?;
            add_faces(primitive, &corners, &mut surface, cx)?;
        }
        for holed in primitive.all("ph") {
            let (mut corners, mut starts) = (Vec::new(), Vec::new());
            for ring in holed.all("p").take(1).chain(holed.all("h")) {
                starts.push(corners.len() as u32);
                corners.extend(read(ring, &mut surface, cx)?);
            }
            if corners.len() > MOST_CORNERS_WITH_HOLES {
                let what = format!("a face with holes and {} corners", corners.len());
                return Err(Error::unsupported(what, "Export it as triangles"));
            }
            starts.push(corners.len() as u32);
            add_face_with_holes(&corners, &starts[1..], &mut surface, cx)?;
        }
    }
    Ok(surface)
}

impl<'a> Corners<'a> {
    fn of<'d>(
        primitive: Element<'d>,
        vertices: Option<Element<'d>>,
        bound: BoundMaterial,
        skin: Option<&'a Skin>,
        sources: &mut Sources<'d>,
        cx: &mut Context,
    ) -> Result<Self> {
        let vertex_offset = source::input(primitive, "VERTEX").map_or(0, source::offset);
        let mut input = |semantic, set: Option<usize>| -> Result<Option<Input>> {
            let is_wanted = |input: &Element| {
                input.has("semantic", semantic) && set.is_some() && input.count("set") == set
            };
            let own = primitive.all("input").find(is_wanted);
            let own = own.or_else(|| source::input(primitive, semantic));
            let own = own.map(|input| (input, source::offset(input)));
            let shared = || Some((source::input(vertices?, semantic)?, vertex_offset));
            let Some((input, offset)) = own.or_else(shared) else {
                return Ok(None);
            };
            Ok(sources.get(input, cx)?.map(|source| (source, offset)))
        };
        let positions = input("POSITION", None)?;
        let uvs = match bound.appearance.mapping() {
            Some(_) => input("TEXCOORD", bound.uv_set)?,
            None => None,
        };
        // Beside a texture, game assets keep masks and wind weights in the vertex colours.
        let colors = match uvs {
            Some(_) => None,
            None => input("COLOR", None)?,
        };
        Ok(Self {
            indices_each: source::indices_per_corner(primitive),
            positions: positions.ok_or_else(|| primitive.fault("has no positions"))?,
            uvs,
            colors,
            bound,
            skin,
        })
    }

    /// Adds the vertices of a list of corners, and gives their indices in the surface.
    fn read(&self, list: Element, surface: &mut Surface, cx: &mut Context) -> Result<Vec<u32>> {
        cx.check_stop()?;
        let indices = list.indices(cx)?;
        if !indices.len().is_multiple_of(self.indices_each) {
            return Err(list.fault("stops inside a corner"));
        }
        cx.spend(Limit::Vertices, (indices.len() / self.indices_each) as u64)?;
        let corners = indices.chunks_exact(self.indices_each);
        corners
            .map(|corner| Ok(cx.welder.add(surface, self.vertex(corner)?)))
            .collect()
    }

    fn vertex(&self, corner: &[i64]) -> Result<Vertex> {
        let (positions, index) = (&self.positions.0, corner[self.positions.1]);
        let missing = || Error::bad_index("vertex", index, positions.len());
        let position = positions.row(index).ok_or_else(missing)?;
        let mapping = self.bound.appearance.mapping().unwrap_or_default();
        let uv =
            |(uvs, offset): &Input| mapping.place(uvs.row(corner[*offset]).unwrap_or_default());
        let color = |(colors, offset): &Input| colors.row(corner[*offset]);
        let color = self.colors.as_ref().and_then(color);
        Ok(Vertex {
            position: match self.skin {
                Some(skin) => skin.place(index as usize, position.into()).into(),
                None => position,
            },
            color: color.map(|rgb| crate::color::opaque(rgb, 1.0)),
            uv: self.uvs.as_ref().map(uv),
        })
    }
}

fn add_faces(
    primitive: Element,
    corners: &[u32],
    surface: &mut Surface,
    cx: &mut Context,
) -> Result<()> {
    let mut rest = corners;
    match primitive.name() {
        "polygons" => return cx.add_face(surface, corners),
        name @ ("tristrips" | "trifans") => {
            for (number, three) in corners.windows(3).enumerate() {
                let triangle = match (name, number % 2) {
                    ("trifans", _) => [corners[0], three[1], three[2]],
                    (_, 0) => [three[0], three[1], three[2]],
                    _ => [three[1], three[0], three[2]],
                };
                cx.add_face(surface, &triangle)?;
            }
            return Ok(());
        }
        "polylist" => {
            let counts = primitive.at("vcount").map(|counts| counts.indices(cx));
            for count in counts.transpose()?.unwrap_or_default() {
                let count = usize::try_from(count).unwrap_or(usize::MAX);
                let face = rest.split_off(..count);
                let short = || primitive.fault("has fewer corners than its <vcount> says");
                cx.add_face(surface, face.ok_or_else(short)?)?;
            }
        }
        _ => {
            while let Some(triangle) = rest.split_off(..3) {
                cx.add_face(surface, triangle)?;
            }
        }
    }
    match rest {
        [] => Ok(()),
        _ => Err(primitive.fault("has corners that belong to no face")),
    }
}

/// `ends` says where the outline ends among the corners, and then each hole.
fn add_face_with_holes(
    corners: &[u32],
    ends: &[u32],
    surface: &mut Surface,
    cx: &mut Context,
) -> Result<()> {
    cx.check_stop()?;
    let Some((_, hole_starts)) = ends.split_last().filter(|_| ends[0] >= 3) else {
        return Ok(());
    };
    let at = |corner: &u32| DVec3::from(surface.positions[*corner as usize]);
    let points: Vec<DVec3> = corners.iter().map(|c| at(c) - at(&corners[0])).collect();
    let edges = points[..ends[0] as usize].windows(2);
    let normal: DVec3 = edges.map(|edge| edge[0].cross(edge[1])).sum();
    let is_finite = points.iter().all(|point| point.is_finite());
    let Some(normal) = normal.try_normalize().filter(|_| is_finite) else {
        return cx.add_face(surface, &corners[..ends[0] as usize]);
    };
    let (across, up) = normal.any_orthonormal_pair();
    let flat = points.iter().map(|p| [p.dot(across), p.dot(up)]);
    let mut hole_starts = hole_starts.to_vec();
    hole_starts.dedup();
    hole_starts.retain(|&start| (start as usize) < corners.len());
    let mut cut: Vec<u32> = Vec::new();
    earcut::Earcut::new().earcut(flat, &hole_starts, &mut cut);
    for triangle in cut.as_chunks::<3>().0 {
        cx.add_face(surface, &triangle.map(|corner| corners[corner as usize]))?;
    }
    Ok(())
}
