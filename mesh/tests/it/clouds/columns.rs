//! Columns of text, as programs and people write them.

use shapeclip_mesh::Mesh;

use super::{is_cloud, known};
use crate::support::{equal, read, report, utf16};

/// One row for each known point. In `row`, X, Y, Z, R, G and B stand for its values, I for its
/// number, and r, g and b for its colour from 0 to 1.
fn table(before: &str, row: &str) -> String {
    let rows = known().into_iter().enumerate().map(|(i, (point, color))| {
        let letter = |letter: char| match ["XYZ", "RGB", "rgb"].map(|set| set.find(letter)) {
            [Some(axis), ..] => point[axis].to_string(),
            [_, Some(channel), _] => color[channel].to_string(),
            [.., Some(channel)] => (f32::from(color[channel]) / 255.0).to_string(),
            _ if letter == 'I' => i.to_string(),
            _ => letter.to_string(),
        };
        String::from_iter(row.chars().map(letter)) + "\n"
    });
    before.to_owned() + &String::from_iter(rows)
}

#[test]
fn any_usual_separator_and_header_gives_the_same_points() {
    let forms = [
        ("", "X Y Z"),
        ("", "  X\t\tY   Z  # a note"),
        ("", "X,Y,Z,"),
        ("", "X, Y, Z, 17"),
        ("", "X|Y|Z"),
        ("", ";;X;Y;Z"),
        ("", "I X Y Z"),
        ("", "X Y Z R G B"),
        ("", "X Y Z r g b"),
        ("", "X Y Z R G B 255"),
        ("", "X Y Z -0.25 R G B"),
        ("", "X,Y,Z,0,0.6,-0.8"),
        ("", "X Y Z 0 0.6 -0.8 R G B"),
        ("", "X Y Z R G B 0 0.6 -0.8"),
        ("200\n", "X Y Z 3 R G B"),
        ("My first scan\n\n", "X Y Z"),
        ("0,1,2\n", "X,Y,Z"),
        (",0,1,2\n", "I,X,Y,Z"),
        ("\"V1\",\"V2\",\"V3\"\n", "\"X\",\"Y\",\"Z\""),
        ("//X,Y,Z,R,G,B\n200\n", "X,Y,Z,R,G,B"),
        ("# z y x\n", "Z Y X"),
        ("X (m) Y (m) Z (m)\n", "X Y Z"),
        ("Survey;;\n;;\nNorthing;Easting;Elevation\nm;m;m\n", "Y;X;Z"),
        (",x,y,z,blue,green,red\n", "I,X,Y,Z,B,G,R"),
        ("name,x,y,z\n", "\"oak, old\",X,Y,Z"),
        ("\"x\" \"y\" \"z\"\n", "\"I\" X Y Z"),
        ("point name\tx\ty\tz\n", "old oak\tX\tY\tZ"),
    ];
    report(forms.into_iter().flat_map(|(before, row)| {
        let (text, has_colors) = (table(before, row), row.contains(['R', 'r']));
        let mut files = vec![
            text.clone().into_bytes(),
            text.replace('\n', "\r\n").trim_end().into(),
            utf16(&format!("\u{FEFF}{text}"), u16::to_le_bytes),
        ];
        files.extend((!row.contains(',')).then(|| text.replace('.', ",").into()));
        files.into_iter().enumerate().map(move |(variant, bytes)| {
            let read = Mesh::from_bytes(&bytes);
            let normal = read.as_ref().ok().and_then(|m| Some(m.normals()?[0]));
            let result = is_cloud(read, &known(), has_colors).and(equal(
                normal,
                row.contains("0.8").then_some([0.0, 0.6, -0.8]),
            ));
            (format!("{before:?} {row:?} {variant}"), result)
        })
    }));
}

#[test]
fn joined_files_give_all_their_points() {
    for before in ["200\n", "x,y,z\n"] {
        let twice = table(before, "X,Y,Z").repeat(2);
        let cloud = read(twice);
        assert_eq!((cloud.points_in_file(), cloud.warnings()), (400, &[][..]));
    }
}

#[test]
fn a_bad_row_is_refused_with_its_line() {
    let plain = table("", "X Y Z");
    let cases = [
        (format!("{plain}1 2\n{plain}"), "malformed", Some(201)),
        (format!("{plain}1 2 3 4\n"), "malformed", Some(201)),
        (format!("{plain}1 two 3\n"), "malformed", Some(201)),
        (format!("1 two 3\n{plain}"), "malformed", Some(1)),
        (table("x,y,z\nn/a,2,3\n", "X,Y,Z"), "malformed", Some(2)),
        (table(",2,3,4\n", "X,Y,Z,4"), "malformed", Some(2)),
        (format!("{plain}1 2"), "truncated", Some(201)),
        (format!("201\n{plain}"), "truncated", None),
        (table("net;tax;fee\n", "X;Y;Z"), "not_a_mesh", None),
        (table("200\nwater\n", "O X Y Z"), "not_a_mesh", None),
    ];
    report((0..).zip(cases).map(|(number, (text, code, line))| {
        let error = Mesh::from_bytes(text.as_bytes()).err();
        let found = error.map(|error| (error.code(), error.line()));
        (number, equal(found, Some((code, line))))
    }));
}

/// A code and a line.
type Refusal = (&'static str, Option<usize>);

/// The number of points, and the warnings.
fn reading(text: &str) -> Result<(usize, Vec<String>), Refusal> {
    let cloud = Mesh::from_bytes(text.as_bytes()).map_err(|error| (error.code(), error.line()))?;
    Ok((cloud.positions().len(), cloud.warnings().to_vec()))
}

#[test]
fn a_spreadsheet_error_counts_in_the_first_column_as_in_the_second() {
    let mut cases = Vec::new();
    for error in ["#N/A", "#DIV/0!", "#NAME?", "#NV", "#WERT!"] {
        for separator in [",", ";", "\t", " "] {
            let rows = table("", &["X", "Y", "Z"].join(separator));
            let header = ["x", "y", "z\n"].join(separator);
            for (place, above) in [("first", ""), ("named", &header), ("later", &rows)] {
                let [first, second] = [[error, "0", "0"], ["0", error, "0"]]
                    .map(|cells| reading(&format!("{above}{}\n{rows}", cells.join(separator))));
                let is_silent = matches!(&first, Ok((_, warnings)) if warnings.is_empty());
                let result = equal((first, is_silent), (second, false));
                cases.push((format!("{error} {separator:?} {place}"), result));
            }
        }
    }
    report(cases);
}

#[test]
fn a_comment_is_not_taken_for_a_spreadsheet_error() {
    let comments = [
        "#1,2,3",
        "#1 2 3",
        "#N/A",
        "#N/A is left out",
        "#NOTE! 3 of 200 were dropped",
    ];
    report(comments.into_iter().flat_map(|comment| {
        ["X Y Z", "X,Y,Z"].map(|row| {
            let text = table(&format!("{comment}\n"), row).repeat(2);
            (
                format!("{comment} {row}"),
                equal(reading(&text), reading(&table("", row).repeat(2))),
            )
        })
    }));
}
