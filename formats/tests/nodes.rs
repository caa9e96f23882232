//! What a scene keeps of each format: its nodes, their triangles and instances, its unit and its up.

use std::io::{Cursor, Write};

use serde_json::json;
use shapeclip_formats::scene::{Content, Instance};
use shapeclip_formats::{Options, Scene};

const Y: Option<[f32; 3]> = Some([0.0, 1.0, 0.0]);
const Z: Option<[f32; 3]> = Some([0.0, 0.0, 1.0]);

fn read(bytes: impl AsRef<[u8]>) -> Scene {
    let scene = Options::default().read(bytes.as_ref());
    scene.unwrap_or_else(|error| panic!("{error}"))
}

fn path(scene: &Scene, index: usize) -> String {
    let node = &scene.nodes[index];
    assert!(node.parent < Some(index));
    let above = node.parent.map(|parent| path(scene, parent));
    format!("{}/{}", above.unwrap_or_default(), node.name)
}

/// For each instance: its node's path, its number of triangles, a letter for its prototype, the
/// least x of its triangles, and its role.
fn outline(scene: &Scene) -> Vec<String> {
    let Content::Triangles(surface) = &scene.content else {
        panic!("the scene is a cloud");
    };
    let ranges = scene.instances.iter().map(|own| &own.triangles);
    assert!(ranges.is_sorted_by(|a, b| a.end <= b.start));
    let line = |own: &Instance| {
        let mut all = scene.instances.iter();
        let first = all.position(|other| other.prototype == own.prototype);
        let letter = char::from(b'a' + first.unwrap() as u8);
        let corners = surface.triangles[own.triangles.clone()].as_flattened();
        let xs = corners.iter().map(|&c| surface.positions[c as usize][0]);
        let x = xs.fold(f64::INFINITY, f64::min).round() as i64;
        let path = own.node.map(|node| path(scene, node)).unwrap_or_default();
        format!(
            "{path} {} {letter} x={x} {:?}",
            own.triangles.len(),
            own.role
        )
    };
    scene.instances.iter().map(line).collect()
}

#[test]
fn obj_objects_and_groups_own_their_faces_in_both_of_its_parsers() {
    // From 50,000 faces on, a file is read without `tobj`.
    for copies in [1, 50_000] {
        let many = "f 4 2 3\n".repeat(copies);
        let scene = read(format!(
            "v 0 0 0\nv 9 0 0\nv 9 9 0\nv 5 9 0\nf 1 2 3\n\
             o empty\no chair\nf 1 2 3\ng legs\nf 1 2\nf 1 2 3 4\ng seat\n{many}g legs\nf 2 3 4\n\
             o UCX_chair\ng hull\nf 1 2 3\n"
        ));
        let seat = format!("/chair/seat {copies} c x=5 Object");
        let expected = [
            "/chair 1 a x=0 Object",
            "/chair/legs 2 b x=0 Object",
            &seat,
            "/chair/legs 1 d x=5 Object",
            "/UCX_chair/hull 1 e x=0 Collider",
        ];
        assert_eq!(outline(&scene), expected);
        assert_eq!(
            (scene.nodes.len(), scene.instances[0].triangles.start),
            (5, 1)
        );
        assert_eq!((scene.meters_per_unit, scene.stated_up), (None, None));
    }
}

#[test]
fn stl_solids_are_nodes_even_on_one_line() {
    let facet = |x| {
        format!(
            "facet normal 0 0 1\nouter loop\nvertex {x} 0 0\nvertex 9 0 0\nvertex 9 9 0\n\
             endloop\nendfacet\n"
        )
    };
    let (a, b) = (facet(1), facet(2));
    let lines = format!("solid left leg\n{a}{a}endsolid\nsolid\n{b}endsolid\n");
    let expected = ["/left leg 2 a x=1 Object", "/ 1 b x=2 Object"];
    assert_eq!(outline(&read(lines)), expected);
    let one_line = format!("solid left leg {a}endsolid").replace('\n', " ");
    assert_eq!(outline(&read(one_line)), ["/left leg 1 a x=1 Object"]);
}

#[test]
fn gltf_nodes_share_their_meshes() {
    // The corners (0, 0, 0), (1, 0, 0) and (0, 1, 0), as floats.
    let uri = "data:;base64,AAAAAAAAAAAAAAAAAACAPwAAAAAAAAAAAAAAAAAAgD8AAAAA";
    let primitive = json!({"attributes": {"POSITION": 0}});
    let file = json!({
        "asset": {"version": "2.0"},
        "buffers": [{"uri": uri}],
        "bufferViews": [{"buffer": 0, "byteLength": 36}],
        "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"}],
        "meshes": [
            {"primitives": [primitive]},
            {"name": "top", "primitives": [primitive, primitive]},
            {"primitives": [primitive]},
        ],
        "nodes": [
            {"name": "table", "mesh": 1, "children": [1, 2, 3], "translation": [10, 0, 0]},
            {"name": "left", "mesh": 0},
            {"name": "right", "mesh": 0, "translation": [5, 0, 0]},
            {"name": "UCX_table", "mesh": 2},
            {"mesh": 1},
        ],
    });
    let scene = read(file.to_string());
    let expected = [
        "/table 2 a x=10 Object",
        "/table/left 1 b x=10 Object",
        "/table/right 1 b x=15 Object",
        "/table/UCX_table 1 b x=10 Collider",
        "/top 2 a x=0 Object",
    ];
    assert_eq!(outline(&scene), expected);
    assert_eq!((scene.meters_per_unit, scene.stated_up), (Some(1.0), None));
}

#[test]
fn fbx_models_keep_their_hierarchy() {
    let scene = read(
        r#"; FBX 7.4.0 project file
FBXHeaderExtension: {
    FBXVersion: 7400
}
GlobalSettings: {
    Properties70: {
        P: "UpAxis", "int", "Integer", "",2
        P: "FrontAxis", "int", "Integer", "",1
        P: "UnitScaleFactor", "double", "Number", "",2.5
    }
}
Objects: {
    Geometry: 1, "Geometry::leg", "Mesh" {
        Vertices: *9 { a: 0,0,0,1,0,0,0,1,0 }
        PolygonVertexIndex: *3 { a: 0,1,-3 }
    }
    Model: 2, "Model::table", "Null" {
    }
    Model: 3, "Model::left", "Mesh" {
    }
    Model: 4, "Model::right", "Mesh" {
        Properties70: {
            P: "Lcl Translation", "Lcl Translation", "", "A",5,0,0
        }
    }
}
Connections: {
    C: "OO",2,0
    C: "OO",3,2
    C: "OO",4,2
    C: "OO",1,3
    C: "OO",1,4
}
"#,
    );
    let expected = ["/table/left 1 a x=0 Object", "/table/right 1 a x=5 Object"];
    assert_eq!(outline(&scene), expected);
    assert_eq!((scene.meters_per_unit, scene.stated_up), (Some(0.025), Z));
}

#[test]
fn threemf_items_and_components_are_instances_of_objects() {
    let read_with_unit = |unit: &str| {
        let model = format!(
            r#"<model {unit}><resources>
            <object id="1" name="leg"><mesh><vertices><vertex x="0" y="0" z="0"/>
            <vertex x="1" y="0" z="0"/><vertex x="0" y="1" z="0"/></vertices>
            <triangles><triangle v1="0" v2="1" v3="2"/></triangles></mesh></object>
            <object id="2" name="table"><components><component objectid="1"/>
            <component objectid="1" transform="1 0 0 0 1 0 0 0 1 5 0 0"/></components></object>
            </resources><build><item objectid="2"/><item objectid="1" printable="0"/></build></model>"#
        );
        let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
        let options = zip::write::SimpleFileOptions::default();
        zip.start_file("3D/3dmodel.model", options).unwrap();
        zip.write_all(model.as_bytes()).unwrap();
        read(zip.finish().unwrap().into_inner())
    };
    let expected = [
        "/table/leg 1 a x=0 Object",
        "/table/leg 1 a x=5 Object",
        "/leg 1 a x=0 SwitchedOff",
    ];
    assert_eq!(outline(&read_with_unit("")), expected);
    let units = ["", r#"unit="inch""#, r#"unit="cubit""#].map(read_with_unit);
    let units = units.map(|scene| scene.meters_per_unit);
    assert_eq!(units, [Some(0.001), Some(0.0254), None]);
}

#[test]
fn collada_nodes_are_placed_once_for_each_instance() {
    let read_with_asset = |asset: &str| {
        read(format!(
            r##"<COLLADA><asset>{asset}</asset><library_geometries><geometry id="g"><mesh>
            <source id="p"><float_array>0 0 0 1 0 0 0 1 0</float_array></source>
            <vertices><input semantic="POSITION" source="#p"/></vertices>
            <triangles><p>0 1 2</p></triangles></mesh></geometry></library_geometries>
            <library_nodes><node id="leg"><instance_geometry url="#g"/></node></library_nodes>
            <library_visual_scenes><visual_scene>
            <node name="left"><instance_node url="#leg"/></node>
            <node name="right"><translate>5 0 0</translate><instance_node url="#leg"/></node>
            </visual_scene></library_visual_scenes></COLLADA>"##
        ))
    };
    let scene = read_with_asset(r#"<unit meter="0.0254"/><up_axis>Z_UP</up_axis>"#);
    let expected = ["/left/leg 1 a x=0 Object", "/right/leg 1 a x=5 Object"];
    assert_eq!(outline(&scene), expected);
    assert_eq!((scene.meters_per_unit, scene.stated_up), (Some(0.0254), Z));
    let plain = read_with_asset("");
    assert_eq!((plain.meters_per_unit, plain.stated_up), (Some(1.0), None));
}

#[test]
fn usd_prims_share_their_prototypes() {
    let read_with_header = |header: &str| {
        read(format!(
            r#"#usda 1.0
            ({header})
            class "Leg" {{ def Cube "Wood" {{}} }}
            def Xform "Table" {{
                def "Left" (instanceable = true references = </Leg>) {{}}
                def "Right" (instanceable = true references = </Leg>) {{
                    double3 xformOp:translate = (5, 0, 0)
                    uniform token[] xformOpOrder = ["xformOp:translate"]
                }}
                def Plane "Top" {{ uniform token purpose = "proxy" }}
            }}"#
        ))
    };
    let scene = read_with_header(r#"metersPerUnit = 0.001 upAxis = "Y""#);
    let expected = [
        "/Table/Left/Wood 12 a x=-1 Object",
        "/Table/Right/Wood 12 a x=4 Object",
        "/Table/Top 2 c x=-1 CoarseDetail",
    ];
    assert_eq!(outline(&scene), expected);
    assert_eq!((scene.meters_per_unit, scene.stated_up), (Some(0.001), Y));
    let plain = read_with_header("");
    assert_eq!((plain.meters_per_unit, plain.stated_up), (Some(0.01), None));
}

#[test]
fn binary_usd_gives_what_its_text_gives() {
    let [text, binary] = [
        read(include_bytes!("../../mesh/tests/exported/pixar.usda")),
        read(include_bytes!("../../mesh/tests/exported/pixar.usdc")),
    ];
    assert!(!text.instances.is_empty());
    assert_eq!(outline(&binary), outline(&text));
    assert_eq!(binary.meters_per_unit, text.meters_per_unit);
}
