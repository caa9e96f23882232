use std::thread;

use base64::{Engine, prelude::BASE64_STANDARD};
use serde_json::{Value, json};

use super::{QUICK, Server};
use crate::example;

fn answer(mut reply: Value) -> Value {
    reply["timings"].take();
    reply
}

#[test]
fn a_shape_gets_the_command_lines_answer_alone_and_under_load() {
    let server = Server::start("");
    let names = ["chair", "guitar", "mug", "table"];
    let ask = |name: &str| {
        answer(
            server
                .post_form(
                    "/v1/classify",
                    &[(&format!("file={name}.obj"), &example(name))],
                )
                .json(),
        )
    };
    let crowded = thread::scope(|scope| {
        names
            .map(|name| scope.spawn(move || ask(name)))
            .map(|client| client.join().unwrap())
    });
    assert_eq!(ask("guitar"), crowded[1]);

    names
        .iter()
        .for_each(|name| server.folder.write(format!("{name}.obj"), example(name)));
    let printed = server
        .folder
        .ok("classify chair.obj guitar.obj mug.obj table.obj --json")
        .rows();
    assert_eq!(printed.into_iter().map(answer).collect::<Vec<_>>(), crowded);
    assert_eq!(server.metric("views_count"), 5.0);
    assert_eq!(server.metric("stage_seconds_count{stage=\"embed\"}"), 5.0);
    assert_eq!(
        server.metric("requests_total{route=\"/v1/classify\",status=\"200\"}"),
        5.0
    );
}

#[test]
fn classify_takes_its_options_from_a_form_or_the_query() {
    let (server, mug) = (Server::start(""), example("mug"));
    let raw = server
        .post(&format!("/v1/classify?{QUICK}&filename=a%20b.obj"), &mug)
        .json();
    assert_eq!(
        (&raw["label"], &raw["file"], raw.get("images")),
        (&json!("mug"), &json!("a b.obj"), None)
    );
    let parts: [(&str, &[u8]); 4] = [
        ("labels", b"chair;mug"),
        ("file=a b.obj", &mug),
        ("labels", "guitar、airplane".as_bytes()),
        ("up", b"y"),
    ];
    assert_eq!(
        answer(server.post_form("/v1/classify?views=1", &parts).json()),
        answer(raw)
    );

    let parts: [(&str, &[u8]); 2] = [("labels", br#"["Mug", "chair, wooden"]"#), ("file", &mug)];
    let found = server
        .post_form(
            "/v1/classify?up=-z&views=3&select=0&refine=false&images=True&clay=on&lookup=no",
            &parts,
        )
        .json();
    assert!(
        found["scores"]
            .as_array()
            .unwrap()
            .iter()
            .any(|score| score["label"] == "chair, wooden")
    );
    assert!(found["up"] == "-z" && found["refinement"].is_null());
    assert_eq!(
        found["views"]
            .as_array()
            .unwrap()
            .iter()
            .filter(|view| view["selected"] == true)
            .count(),
        3
    );
    let png = found["images"][2]
        .as_str()
        .unwrap()
        .strip_prefix("data:image/png;base64,")
        .unwrap();
    assert_eq!(
        image::load_from_memory(&BASE64_STANDARD.decode(png).unwrap())
            .unwrap()
            .width(),
        224
    );

    let found = server
        .post(
            "/v1/classify?label_set=modelnet10&top=2&views=1",
            example("chair"),
        )
        .json();
    assert_eq!(
        (&found["label"], found["scores"].as_array().unwrap().len()),
        (&json!("chair"), 2)
    );
}

#[test]
fn zero_shot_embed_and_render_answer() {
    let (server, guitar) = (Server::start(""), example("guitar"));
    let ask = |template: Option<&str>| {
        let parameters =
            json!({"candidate_labels": ["sofa", "guitar"], "hypothesis_template": template});
        server
            .post_json(
                "/v1/zero-shot?views=1",
                &json!({"inputs": BASE64_STANDARD.encode(&guitar), "parameters": parameters}),
            )
            .json()
    };
    let (plain, templated) = (ask(None), ask(Some("This is a {}.")));
    assert!(
        plain[0]["label"] == "guitar"
            && templated[0]["label"] == "guitar"
            && plain[1]["label"] == "sofa"
    );
    assert_ne!(plain[1]["score"], templated[1]["score"]);

    let vector =
        |reply: Value| serde_json::from_value::<Vec<f32>>(reply["embedding"].clone()).unwrap();
    let shape = vector(server.post("/v1/embed?views=1", &guitar).json());
    let cosine = |other: &[f32]| shape.iter().zip(other).map(|(a, b)| a * b).sum::<f32>();
    let text = |text| vector(server.post_json("/v1/embed", &json!({"text": text})).json());
    assert!((cosine(&shape) - 1.0).abs() < 1e-4);
    assert!(cosine(&text("a 3d model of a guitar")) > cosine(&text("a 3d model of a sofa")));

    let draw = |query| {
        image::load_from_memory(&server.post(&format!("/v1/render?{query}"), &guitar).body).unwrap()
    };
    assert_eq!(draw("size=64").height(), 64);
    server.folder.write("guitar.obj", &guitar);
    server.folder.ok(
        "render guitar.obj -o sheet.png --size 64 --views 3 --up x --azimuth 10 --elevation -5",
    );
    let sheet = image::open(server.folder.path("sheet.png")).unwrap();
    assert!(
        sheet.width() >= 3 * 64 && sheet == draw("size=64&views=3&up=x&azimuth=10&elevation=-5")
    );
}

#[test]
fn a_floor_is_drawn_only_on_request() {
    let (server, mug) = (Server::start(""), example("mug"));
    let floor = b"v -50 0 -50\nv -50 0 50\nv 50 0 50\nv 50 0 -50\nf -4 -3 -2 -1\n";
    let scene = [&mug, &floor[..]].concat();
    let draw = |query: &str, mesh: &[u8]| {
        let reply = server.post(&format!("/v1/render?size=64&up=y{query}"), mesh);
        image::load_from_memory(&reply.body).unwrap()
    };
    let (alone, everything) = (draw("", &mug), draw("&draw_everything=true", &scene));
    assert!(draw("", &scene) == alone && everything != alone);

    let folder = &server.folder;
    folder.write("scene.obj", &scene);
    folder.write("mug.obj", &mug);
    let picture = || image::open(folder.path("out.png")).unwrap();
    let line = "render scene.obj -o out.png --size 64";
    folder.ok(&format!("{line} --draw-everything"));
    assert!(picture() == everything);
    folder.ok(line).notes("left out 2 triangles of a floor");
    assert!(picture() == alone);
    let mut command = folder.command(line);
    command
        .env("SHAPECLIP_DRAW_EVERYTHING", "1")
        .output()
        .unwrap();
    assert!(picture() == everything);

    let triangles = |name| {
        folder.ok(&format!("inspect {name} --json")).rows()[0]["triangles"]
            .as_u64()
            .unwrap()
    };
    assert_eq!(triangles("scene.obj"), triangles("mug.obj") + 2);
}

#[test]
fn the_server_tells_about_itself() {
    let server = Server::start_with("--max-triangles 5000", |command| {
        command.env("SHAPECLIP_MAX_LABELS", "7");
    });
    assert_eq!(server.get("/health").json(), json!({"status": "ok"}));
    assert_eq!(server.ask("HEAD /health", &[], b"").status, 200);
    let info = server.get("/info").json();
    assert_eq!(
        (
            &info["limits"]["max_labels"],
            &info["limits"]["max_triangles"]
        ),
        (&json!(7), &json!(5000))
    );
    assert!(
        info["model"] == shapeclip::DEFAULT_MODEL
            && info["revision"].is_string()
            && info["adapter"]["name"].is_string()
    );
    let sets = server.get("/v1/label-sets").json();
    assert_eq!(
        (&sets[1]["name"], &sets[1]["labels"][0]),
        (&json!("modelnet10"), &json!("bathtub"))
    );

    let api = server.get("/openapi.json").json();
    let paths = api["paths"].as_object().unwrap();
    assert_eq!(paths.len(), 9);
    for (path, methods) in paths {
        let reply = if methods["get"].is_object() {
            server.get(path)
        } else {
            server.post(path, "")
        };
        assert!(![404, 405].contains(&reply.status), "{path}");
    }
    let page = server.get("/");
    assert!(
        page.text().contains("<title>shapeclip")
            && page.header("content-security-policy").is_some()
    );
    assert_eq!(
        server.get("/page/mug.obj").body,
        example("mug"),
        "run examples/make_meshes.py"
    );
}

#[test]
fn every_flag_is_also_a_variable() {
    let help = crate::Folder::with(&[]).ok("serve --help").stdout;
    let flags: Vec<&str> = help
        .lines()
        .filter_map(|line| line.trim().strip_prefix("--")?.split(' ').next())
        .collect();
    assert!(flags.len() > 15, "{help}");
    for flag in flags {
        assert!(
            help.contains(&format!(
                "SHAPECLIP_{}",
                flag.to_uppercase().replace('-', "_")
            )),
            "{flag}"
        );
    }
}

#[test]
fn a_request_may_add_words_name_a_language_and_do_without_the_second_look() {
    let server = Server::start("");
    let ask = |query: &str| {
        server.ask(
            &format!("POST /v1/classify?up=y&{query}"),
            &[],
            &example("chair"),
        )
    };
    let answer = |query| {
        let found = ask(query).json();
        [&found["label"], &found["model"]].map(|text| text.as_str().unwrap().to_owned())
    };
    let (first, second) = (shapeclip::DEFAULT_MODEL, crate::looks::BASE);
    assert_eq!(answer("labels=Lampe,Stuhl&language=de"), ["Stuhl", second]);
    assert_eq!(answer("labels=lamp&add_labels=chair"), ["chair", first]);
    assert_eq!(answer("labels=one+thing,an+object")[1], second);
    assert_eq!(
        answer("labels=one+thing,an+object&second_look=false")[1],
        first
    );
    assert_eq!(ask("language=Deutsch").status, 400);
}
