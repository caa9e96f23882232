//! Every text format, saved as people and their tools save text.

use shapeclip_mesh::Mesh;

use crate::support::*;

const SAMPLES: [&str; 4] = [
    "obj_plain.obj",
    "off_plain.off",
    "stl_ascii.stl",
    "ply_ascii.ply",
];

fn after_first_line(text: &str, inserted: &[u8]) -> Vec<u8> {
    let (first, rest) = text.split_at(text.find('\n').unwrap() + 1);
    [first.as_bytes(), inserted, rest.as_bytes()].concat()
}

type Change = fn(&str) -> Vec<u8>;

const CHANGES: [(&str, Change); 20] = [
    ("byte order mark", |text| format!("\u{FEFF}{text}").into()),
    ("UTF-16 LE", |text| {
        utf16(&format!("\u{FEFF}{text}"), u16::to_le_bytes)
    }),
    ("UTF-16 BE", |text| {
        utf16(&format!("\u{FEFF}{text}"), u16::to_be_bytes)
    }),
    ("UTF-16 without a mark", |text| {
        utf16(text, u16::to_le_bytes)
    }),
    ("UTF-16 BE without a mark", |text| {
        utf16(text, u16::to_be_bytes)
    }),
    ("UTF-16 and one more byte", |text| {
        [utf16(text.trim_end(), u16::to_le_bytes), vec![b'\n']].concat()
    }),
    ("CRLF", |text| text.replace('\n', "\r\n").into()),
    ("CR", |text| text.replace('\n', "\r").into()),
    ("CR CR LF", |text| text.replace('\n', "\r\r\n").into()),
    ("no last line end", |text| text.trim_end().into()),
    ("Ctrl-Z and padding", |text| {
        format!("{text}\x1A\0\0\0").into()
    }),
    ("capitals", |text| text.to_uppercase().into()),
    ("small letters", |text| text.to_lowercase().into()),
    ("tabs and indents", |text| {
        text.replace(' ', " \t").replace('\n', " \n\n  ").into()
    }),
    ("decimal commas", |text| text.replace('.', ",").into()),
    ("continued lines", |text| {
        text.replace(" 0.875", " \\\n0.875").into()
    }),
    ("comments after lines", |text| {
        text.replace('\n', " # 1 2 3\n").into()
    }),
    ("comment first", |text| {
        format!("# made here\n{text}").into()
    }),
    ("Latin-1 comment", |text| {
        after_first_line(text, b"# caf\xE9\n")
    }),
    ("comment that ends in a backslash", |text| {
        after_first_line(text, b"# C:\\models\\\n")
    }),
];

#[test]
fn every_change_to_every_format_gives_the_chair() {
    report(SAMPLES.iter().flat_map(|sample| {
        let text = text_of(&format!("forms/ok/{sample}"));
        CHANGES.map(|(name, change)| {
            (
                format!("{sample}, {name}"),
                is_chair(Mesh::from_bytes(&change(&text))),
            )
        })
    }));
}

#[test]
fn a_bad_number_is_refused_with_its_line() {
    report(SAMPLES.iter().flat_map(|sample| {
        let text = text_of(&format!("forms/ok/{sample}"));
        let line = text
            .lines()
            .position(|line| line.contains("0.875"))
            .unwrap()
            + 1;
        ["O.875", "1,000.5", "0.8.75", "0.8#75x y"].map(|word| {
            let bad = text.replacen("0.875", word, 1).replace('\n', "\r\n");
            let found = Mesh::from_bytes(bad.as_bytes())
                .err()
                .map(|error| (error.code(), error.line()));
            (
                format!("{sample}, {word}"),
                equal(found, Some(("malformed", Some(line)))),
            )
        })
    }));
}

#[test]
fn unusual_layouts_give_the_triangle() {
    let ply = "ply\nformat ascii 1.0\n";
    let vertices = "element vertex 3\nproperty float x\nproperty float y\nproperty float z\n";
    let list = "property list int int vertex_indices\n";
    let cases = [
        "f 1 2 3\nv 0 0 0\nv 2 0 0\nv 0 2 0\n".into(),
        "v 0 0 0 1 0 0 1\nv +2. 0 0\nv 0 0.2D+01 0 0.5\nv 1.#INF 0 0\nf 1.0 2// 3/9\n".into(),
        "v 0, 0, 0\n\u{FEFF}v 2, 0, 0\nv 0, 2, 0\nf 1 2\nf -3 -2 -1\n".into(),
        "3 1 0\n0 0 0\n2 0 0\n0 2 0\n3 0 1 2\n".into(),
        "4OFF\n3 1\n0 0 0 1\n4 0 0 2\n0 2 0 1\n3 0 1 2\n".into(),
        "solid a facet normal 0 0 1 outer loop vertex 0 0 0 vertex 2 0 0 vertex 0 2 0 endloop endfacet endsolid".into(),
        "solid vertex\nfacet\nouter loop\nvertex 0 0 0\nvertex 2 0 0\nvertex 0 2 0\nend loop\nend facet\nend solid vertex".into(),
        format!("{ply}element face 1\n{list}{vertices}end_header\n3 0 1 2\n0 0 0\n2 0 0\n0 2 0\n"),
        format!("{ply}{vertices}element tristrips 1\n{list}end_header\n0 0 0\n2 0 0\n0 2 0\n6 0 1 2 -1 0 1\n"),
    ];
    report(cases.map(|text: String| {
        let found =
            Mesh::from_bytes(text.as_bytes()).map(|mesh| (mesh.triangles().len(), mesh.area()));
        (
            format!("{text:?}"),
            equal(found.map_err(|error| error.to_string()), Ok((1, 2.0))),
        )
    }));
}

#[test]
fn text_fbx_takes_every_encoding_and_line_end() {
    let text = text_of("exported/assimp_text.fbx");
    report(
        CHANGES[..10]
            .iter()
            .map(|(name, change)| (name, is_chair(Mesh::from_bytes(&change(&text))))),
    );
}

/// Many faces without a texture take another path than `tobj`; faces of one corner make them many.
#[test]
fn a_large_obj_reads_as_a_small_one_does() {
    let corners = |mesh: Mesh| -> Vec<_> {
        let corner = |&index: &u32| {
            let color = mesh.colors().map(|colors| colors[index as usize]);
            (
                mesh.positions()[index as usize].map(|value| (value * 1e4).round()),
                color,
            )
        };
        mesh.triangles().as_flattened().iter().map(corner).collect()
    };
    let forms = ["forms/ok", "forms/bad"]
        .iter()
        .flat_map(|folder| fixture(folder).read_dir().unwrap());
    let paths = forms.map(|entry| entry.unwrap().path());
    let objs = paths.filter(|path| path.extension().is_some_and(|ending| ending == "obj"));
    let texts = objs.filter_map(|path| {
        Some((
            path.display().to_string(),
            std::fs::read_to_string(path).ok()?,
        ))
    });
    let mut cases: Vec<_> = texts
        .filter(|(_, text)| text.contains("\nf ") && text.ends_with('\n'))
        .collect();
    assert!(cases.len() > 15);
    cases.extend(
        ["0.5", "0 0.5 1 1", "0 128 255", "0 x 0.5", "0 - 0.5"].map(|rest| {
            let text = format!("v 0 0 0 {rest}\nv 2 0 0 1 0 0\nv 0 2 0 0 1 0\nf 1 2 3\n");
            (format!("{rest} after a position"), text)
        }),
    );
    report(cases.into_iter().map(|(name, text)| {
        let [small, large] = [1, 50_000].map(|faces| {
            let read = Mesh::from_bytes((text.clone() + &"f 1\n".repeat(faces)).as_bytes());
            read.map(corners)
                .map_err(|error| (error.code(), error.line()))
        });
        (name, equal(large, small))
    }));
}
