//! The one list of formats. A new one is a variant at the end of [`Format`] and a row in [`READERS`].
//!
//! The two have different orders: that of the variants was released, and rows are tried in turn.

use super::points::{las, npy, pcd, xyz};
use super::reader::{Reader, reader};
use super::splats::{splat, spz};
use super::{CAMERA_UP, collada, fbx, gltf, obj, off, ply, step, stl, threemf, usd};
use crate::text;

const Y_UP: Option<[f32; 3]> = Some([0.0, 1.0, 0.0]);
const Z_UP: Option<[f32; 3]> = Some([0.0, 0.0, 1.0]);

/// A file format, as told by the content.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Format {
    /// Wavefront OBJ.
    Obj,
    /// Geomview's Object File Format.
    Off,
    /// STL, text or binary.
    Stl,
    /// Stanford PLY, text or binary.
    Ply,
    /// glTF 2 as JSON.
    Gltf,
    /// glTF 2 in its binary container.
    Glb,
    /// The 3D Manufacturing Format.
    ThreeMf,
    /// Autodesk FBX, text or binary.
    Fbx,
    /// No file: see [`crate::Mesh::from_triangles`] and [`crate::Mesh::from_points`].
    Memory,
    /// STEP (ISO 10303-21), which needs a [`StepKernel`](crate::StepKernel).
    Step,
    /// Universal Scene Description as text.
    Usda,
    /// Universal Scene Description in its binary form.
    Usdc,
    /// Universal Scene Description with its textures, in one package.
    Usdz,
    /// Collada.
    Collada,
    /// The Point Cloud Library's PCD.
    Pcd,
    /// Points as columns of text: XYZ, PTS, CSV and their like.
    Xyz,
    /// ASPRS LAS, from laser scanners.
    Las,
    /// Compressed LAS.
    Laz,
    /// A NumPy array of points.
    Npy,
    /// Gaussian splats as web viewers keep them, 32 bytes each.
    Splat,
    /// Niantic's compressed Gaussian splats.
    Spz,
}

pub(crate) const READERS: &[Reader] = &[
    // First, since a binary STL starts with any text at all, and only its length vouches for it.
    Reader {
        extensions: &["stl"],
        up: Z_UP,
        is_for_printing: true,
        is_marked: |file| stl::has_binary_length(file.bytes, file.length),
        resembles: |file| !file.is_text && stl::has_plausible_facets(file.bytes),
        is_sure: |file| stl::has_binary_length(file.bytes, file.length) && file.length > 84,
        ..reader(Format::Stl, "stl", stl::read_binary)
    },
    Reader {
        up: Z_UP,
        is_for_printing: true,
        is_marked: |file| {
            let word = file.first_word();
            (text::starts_with(&word, "solid") || text::is(&word, "facet"))
                && (file.is_text || text::contains(file.head(), "outer loop"))
        },
        ..reader(Format::Stl, "stl", |bytes, cx| {
            stl::read_text(&text::decode(bytes), cx)
        })
    },
    Reader {
        extensions: &["glb"],
        up: Y_UP,
        is_up_binding: true,
        is_marked: |file| file.bytes.starts_with(b"glTF"),
        ..reader(Format::Glb, "glb", gltf::read_binary)
    },
    Reader {
        extensions: &["gltf"],
        up: Y_UP,
        is_up_binding: true,
        resembles: |file| file.is_text && file.head().starts_with(b"{"),
        is_sure: |file| file.has("\"accessors\"") || file.has("\"asset\"") && file.has("\"scene"),
        ..reader(Format::Gltf, "gltf", gltf::read_json)
    },
    // Scanners and modellers write PLY with either axis up.
    Reader {
        extensions: &["ply"],
        is_marked: |file| text::is(&file.first_word(), "ply"),
        ..reader(Format::Ply, "ply", |bytes, cx| {
            ply::read(&text::decode(bytes), cx)
        })
    },
    Reader {
        extensions: &["fbx"],
        up: Y_UP,
        is_up_binding: true,
        is_marked: |file| {
            file.head().starts_with(b"Kaydara FBX Binary")
                || file.head().starts_with(b"; FBX")
                || file.first_word() == b"FBXHeaderExtension:"
        },
        ..reader(Format::Fbx, "fbx", |bytes, cx| {
            fbx::read(&text::decode(bytes), cx)
        })
    },
    Reader {
        extensions: &["3mf"],
        up: Z_UP,
        is_for_printing: true,
        is_package: |zip| threemf::is_package(zip.names),
        ..reader(Format::ThreeMf, "3mf", |_, cx| threemf::read(cx))
    },
    Reader {
        extensions: &["step", "stp", "stpz"],
        twin_extensions: &["step", "stp", "stpz"],
        up: Z_UP,
        is_marked: step::is_marked,
        ..reader(Format::Step, "step", step::read)
    },
    Reader {
        extensions: &["usda"],
        twin_extensions: &["usda"],
        up: Y_UP,
        is_up_binding: true,
        is_marked: |file| usd::usda::is_marked(file.head()),
        ..reader(Format::Usda, "usda", |bytes, cx| {
            usd::read(bytes, Format::Usda, cx)
        })
    },
    Reader {
        extensions: &["usdc", "usd"],
        twin_extensions: &["usdc", "usd"],
        up: Y_UP,
        is_up_binding: true,
        is_marked: |file| file.bytes.starts_with(usd::usdc::MAGIC),
        ..reader(Format::Usdc, "usdc", |bytes, cx| {
            usd::read(bytes, Format::Usdc, cx)
        })
    },
    Reader {
        extensions: &["usdz"],
        twin_extensions: &["usdz"],
        up: Y_UP,
        is_up_binding: true,
        is_package: usd::is_package,
        ..reader(Format::Usdz, "usdz", |_, cx| usd::read_package(cx))
    },
    Reader {
        extensions: &["dae", "zae"],
        twin_extensions: &["dae"],
        up: Y_UP,
        is_up_binding: true,
        is_marked: collada::is_marked,
        ..reader(Format::Collada, "collada", collada::read)
    },
    Reader {
        extensions: &["off"],
        up: Z_UP,
        is_marked: |file| !file.is_text && text::starts_with(file.bytes, "off binary"),
        resembles: |file| file.is_text && off::recognises(file.text()),
        is_sure: |file| text::contains(file.bytes, "off\n") || file.has("OFF"),
        ..reader(Format::Off, "off", |bytes, cx| {
            off::read(&text::decode(bytes), cx)
        })
    },
    Reader {
        extensions: &["obj"],
        up: Y_UP,
        resembles: |file| file.is_text && obj::recognises(file.text()),
        is_sure: |file| file.bytes.starts_with(b"v ") || file.has("\nv "),
        ..reader(Format::Obj, "obj", |bytes, cx| {
            obj::read(&text::decode(bytes), cx)
        })
    },
    Reader {
        extensions: &["pcd"],
        twin_extensions: &["pcd"],
        up: Z_UP,
        is_marked: |file| pcd::recognises(file.head()),
        ..reader(Format::Pcd, "pcd", pcd::read)
    },
    Reader {
        extensions: &["laz"],
        twin_extensions: &["laz"],
        up: Z_UP,
        is_marked: |file| file.bytes.starts_with(b"LASF") && las::is_compressed(file.bytes),
        ..reader(Format::Laz, "laz", las::read)
    },
    Reader {
        extensions: &["las"],
        twin_extensions: &["las"],
        up: Z_UP,
        is_marked: |file| file.bytes.starts_with(b"LASF"),
        ..reader(Format::Las, "las", las::read)
    },
    Reader {
        shared_extensions: &["npy"],
        twin_extensions: &["npy"],
        is_marked: |file| file.bytes.starts_with(npy::MAGIC),
        is_sure: |file| npy::is_sure(file.bytes),
        ..reader(Format::Npy, "npy", npy::read)
    },
    Reader {
        extensions: &["spz"],
        twin_extensions: &["spz"],
        up: Y_UP,
        is_marked: |file| file.bytes.starts_with(spz::MAGIC),
        ..reader(Format::Spz, "spz", spz::read)
    },
    // It has no mark, but its records tell it more surely than a damaged STL's do.
    Reader {
        extensions: &["splat"],
        twin_extensions: &["splat"],
        up: CAMERA_UP,
        is_marked: |file| !file.is_text && splat::recognises(file.bytes),
        is_sure: |file| file.length.is_multiple_of(32),
        ..reader(Format::Splat, "splat", splat::read)
    },
    // Last, since rows of numbers are part of many other formats.
    Reader {
        extensions: &["xyz", "xyzn", "xyzrgb", "pts"],
        shared_extensions: &["txt", "csv", "tsv", "asc"],
        twin_extensions: &["xyz", "pts", "txt", "csv"],
        resembles: |file| file.is_text && xyz::recognises(file.text()),
        is_sure: |file| xyz::is_sure(file.text()),
        ..reader(Format::Xyz, "xyz", xyz::read)
    },
];
