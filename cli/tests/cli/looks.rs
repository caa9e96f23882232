//! The second look and its flags, also on a machine that has only the first model.

use std::{fs, os::unix::fs::symlink};

use shapeclip::DEFAULT_MODEL;
use shapeclip_models::Store;

use crate::{Folder, Ran};

pub const BASE: &str = "google/siglip2-base-patch16-224";
const IN_DOUBT: &str = "classify in --json --up y --labels 'one thing,an object,some item'";
const WARNING: &str = "warning: answers come from the first model alone";

fn shapes() -> Folder {
    Folder::with(&[
        ("in/chair.obj", "chair"),
        ("in/mug.obj", "mug"),
        ("in/sofa.obj", "sofa"),
    ])
}

/// Runs with the hub's cache as the first release prepared it.
fn with_first_model(folder: &Folder, line: &str, variable: (&str, &str)) -> Ran {
    let name = format!("models--{}", DEFAULT_MODEL.replace('/', "--"));
    if fs::create_dir(folder.path("hub")).is_ok() {
        folder.ok("doctor");
        symlink(
            Store::from_env().hub_cache_dir.join(&name),
            folder.path("hub").join(name),
        )
        .unwrap();
    }
    let mut command = folder.command(line);
    command
        .env("HF_HUB_CACHE", folder.path("hub"))
        .envs([variable]);
    command.output().unwrap().into()
}

fn models(ran: &Ran) -> Vec<String> {
    ran.rows()
        .iter()
        .map(|row| row["model"].as_str().unwrap().to_owned())
        .collect()
}

#[test]
fn an_offline_machine_answers_from_the_first_look_and_catches_up_later() {
    let (folder, offline) = (shapes(), ("HF_HUB_OFFLINE", "1"));
    let tag = format!("{IN_DOUBT} --catalog c.db");
    let alone = folder.ok(&format!("{IN_DOUBT} --no-second-look"));
    for _ in 0..2 {
        let ran = with_first_model(&folder, &tag, offline);
        assert_eq!(
            (ran.status, ran.stderr.matches(WARNING).count()),
            (0, 1),
            "{}",
            ran.stderr
        );
        assert_eq!(models(&ran), [DEFAULT_MODEL; 3]);
        for (row, alone) in ran.rows().iter().zip(alone.rows()) {
            assert!(row["scores"] == alone["scores"] && row["missed_look"] == BASE);
        }
    }
    let doctor = with_first_model(&folder, "doctor", offline);
    assert!(doctor.status == 0 && doctor.stdout.contains(&format!("{BASE} is not here yet")));
    assert_eq!(with_first_model(&folder, "models pull", offline).status, 0);
    let german = with_first_model(&folder, "classify in --labels Stuhl --language de", offline);
    assert!(german.status == 1 && german.stdout.is_empty());
    german.notes(BASE);

    let online = folder.ok(&tag);
    assert_eq!(models(&online), [BASE; 3]);
    assert_eq!(online.answers(), folder.ok(IN_DOUBT).answers());
    assert_eq!(
        (online.count("new views"), online.count("second looks")),
        (0, 3)
    );
    folder.ok(&tag).notes("3 second looks, with 0 more views");
}

#[test]
fn a_hub_that_refuses_costs_one_warning_and_a_sure_answer_asks_no_hub() {
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let address = format!("http://{}", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        use std::io::{BufRead, BufReader, Write};
        for mut stream in listener.incoming().flatten() {
            BufReader::new(&stream)
                .lines()
                .map_while(Result::ok)
                .find(String::is_empty);
            let _ = stream
                .write_all(b"HTTP/1.1 403 No\r\nContent-Length: 0\r\nConnection: close\r\n\r\n");
        }
    });
    let (folder, hub) = (shapes(), ("HF_ENDPOINT", address.as_str()));
    let sure = with_first_model(&folder, "classify in --labels chair,mug,sofa", hub);
    assert!(
        sure.status == 0 && !sure.stderr.contains(BASE),
        "{}",
        sure.stderr
    );
    let ran = with_first_model(&folder, IN_DOUBT, hub);
    ran.notes(&format!("Fetching {BASE}")).notes("403");
    assert_eq!((ran.status, ran.stderr.matches(WARNING).count()), (0, 1));
}

#[test]
fn words_are_added_languages_are_read_and_a_sure_category_is_told() {
    let folder = shapes();
    let added =
        folder.ok("classify in --json --labels chair --add-labels sofa,Chair,mug --csv t.csv");
    assert_eq!(
        added.outcomes(),
        ["in/chair.obj chair", "in/mug.obj mug", "in/sofa.obj sofa"]
    );
    assert_eq!(added.rows()[1]["category"], "kitchenware");
    assert!(
        folder
            .read("t.csv")
            .lines()
            .nth(1)
            .unwrap()
            .contains(",furniture,")
    );

    let german = "classify in --json --labels Stuhl,Tasse,Sofa --language de --catalog c.db";
    let ran = folder.ok(german);
    assert_eq!(
        ran.outcomes(),
        ["in/chair.obj Stuhl", "in/mug.obj Tasse", "in/sofa.obj Sofa"]
    );
    assert_eq!(folder.ok(german).answers(), ran.answers());
    let hits = folder.ok("search guitar --json --catalog c.db");
    assert_eq!(hits.rows().len(), 3);
    assert_eq!(
        folder
            .run("classify in --language Deutsch")
            .notes("no language code")
            .status,
        2
    );

    folder.write(
        "l.csv",
        "label,category\nwooden chair,seat\nplain chair,seat\nkitchen chair,seat\ncar,vehicle\n",
    );
    let printed = folder.ok("classify in/chair.obj --label-set l.csv").stdout;
    assert!(
        printed.contains("The category is surer than the label: seat 100%"),
        "{printed}"
    );
    assert!(
        printed.contains(&format!("so {BASE} looked too")),
        "{printed}"
    );
}
