use std::cell::{Cell, RefCell};
use std::fs;
use std::time::Duration;

use shapeclip_models::{DEFAULT_MODEL, Precision, Progress};

use crate::mock_hub::Fault::{self, *};
use crate::mock_hub::{COMMIT, MockHub, NAME};
use crate::{DAMAGES, WEIGHTS, fixture, flip_last_bit, quiet};

#[test]
fn first_use_fills_the_usual_cache_and_the_second_needs_no_network() {
    let hub = MockHub::new();
    let last = Cell::new(None);
    let note = |event: Progress| {
        if let Progress::Download {
            file: WEIGHTS,
            done_bytes,
            total_bytes,
        } = event
        {
            last.set(Some([done_bytes, total_bytes]));
        }
    };
    let model = hub.store.open(NAME, &note).unwrap();
    assert_eq!(
        last.get(),
        Some([hub.state().files[WEIGHTS].len() as u64; 2])
    );
    assert_eq!((model.name(), model.revision()), (NAME, Some(COMMIT)));
    assert_eq!(
        fs::read_to_string(hub.repository().join("refs/main")).unwrap(),
        COMMIT
    );
    #[cfg(unix)]
    assert_eq!(
        hub.cached(WEIGHTS).canonicalize().unwrap(),
        hub.weights_blob().canonicalize().unwrap()
    );

    hub.state().requests.clear();
    for name in [
        NAME,
        &format!("{NAME}@{COMMIT}"),
        fixture("tiny-clip").to_str().unwrap(),
    ] {
        let again = hub.store.open(name, &|event| panic!("{event:?}")).unwrap();
        assert_eq!(again.id(), model.id());
    }
    assert_eq!(hub.state().requests, [""; 0]);
}

#[test]
fn export_is_fetched_from_its_onnx_folder() {
    let hub = MockHub::serving("tiny-clip-onnx", "onnx/");
    hub.state()
        .files
        .insert("onnx/vision_model_fp16.onnx".into(), vec![1]);
    let graph = hub
        .store
        .open(NAME, &quiet)
        .unwrap()
        .image_graph(Precision::Int8, &quiet)
        .unwrap();
    assert_eq!(graph.path, hub.cached("onnx/vision_model.onnx"));
    assert!(hub.has_intact("onnx/vision_model.onnx") && hub.has_intact("onnx/text_model.onnx"));
    assert!(!hub.cached("onnx/vision_model_fp16.onnx").exists());
}

/// The error's code, if any. Whatever happens, a failure must leave nothing that is trusted, and the
/// next run must succeed.
fn outcome_of(faults: &[Fault]) -> Option<&'static str> {
    let hub = MockHub::new();
    hub.state().faults = faults.iter().copied().collect();
    let mut store = hub.store.clone();
    if faults
        .iter()
        .any(|fault| matches!(fault, Stall(_) | Silence))
    {
        store.stall_timeout = Duration::from_secs(1);
    }
    let code = store.open(NAME, &quiet).err().map(|error| error.code());
    if code.is_some() {
        assert!(
            !hub.cached(WEIGHTS).exists() && !hub.weights_blob().exists(),
            "{faults:?}"
        );
        store.offline = true;
        assert_eq!(
            store.open(NAME, &quiet).unwrap_err().code(),
            "offline",
            "{faults:?}"
        );
        hub.state().faults.clear();
        hub.store.open(NAME, &quiet).unwrap();
    }
    assert!(hub.has_intact(WEIGHTS), "{faults:?}");
    code
}

#[test]
fn faults_are_overcome_or_reported_and_never_cached() {
    let cases: [(&[Fault], Option<&str>); 13] = [
        (&[Cut(1000); 6], None),
        (&[CutUnannounced(1000)], None),
        (&[Stall(1000)], None),
        (&[Cut(1000), IgnoreRange], None),
        (&[Status(503), Status(429)], None),
        (
            &[Cut(1000), Cut(0), Cut(0), Cut(0)],
            Some("download_failed"),
        ),
        (&[Stall(0); 3], Some("download_failed")),
        (&[Silence; 3], Some("download_failed")),
        (&[Status(403)], Some("download_refused")),
        (&[Status(500); 3], Some("download_refused")),
        (&[Status(200)], Some("download_mismatch")),
        (&[WrongContent], Some("download_mismatch")),
        (&[Cut(1000), WrongContent], Some("download_mismatch")),
    ];
    let actual = std::thread::scope(|scope| {
        cases
            .map(|(faults, _)| scope.spawn(move || outcome_of(faults)))
            .map(|case| case.join().unwrap())
    });
    let wrong: Vec<_> = cases
        .iter()
        .zip(actual)
        .filter(|(case, actual)| case.1 != *actual)
        .collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn a_listing_is_asked_for_again_after_a_fault_that_may_pass() {
    let cases: [(&[_], _); 6] = [
        (&[("revision", Status(503)); 2], None),
        (&[("tree", Status(500)), ("cursor", Status(502))], None),
        (&[("tree", Cut(10))], None),
        (&[("tree", Status(500)); 3], Some("download_refused")),
        (&[("tree", Status(403))], Some("download_refused")),
        (&[("revision", Status(404))], Some("model_not_found")),
    ];
    let failures = cases.iter().filter_map(|&(faults, expected)| {
        let hub = MockHub::new();
        hub.state().listing_faults.extend(faults);
        let code = hub.store.open(NAME, &quiet).err().map(|error| error.code());
        let unused = hub.state().listing_faults.len();
        (code != expected || unused > 0).then(|| format!("{faults:?}: {code:?}, {unused} unused"))
    });
    assert_eq!(failures.collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn next_run_resumes_and_starts_afresh_if_the_part_was_damaged() {
    for (damaged, requests) in [(false, 1), (true, 2)] {
        let hub = MockHub::new();
        hub.state().faults = [Cut(5000), Status(403)].into();
        hub.store.open(NAME, &quiet).unwrap_err();
        if damaged {
            flip_last_bit(&hub.weights_blob().with_extension("incomplete"));
        }
        hub.state().requests.clear();
        hub.store.open(NAME, &quiet).unwrap();
        assert!(hub.has_intact(WEIGHTS));
        assert!(hub.requests_for_weights()[0].contains("range: bytes=5000-"));
        assert_eq!(hub.requests_for_weights().len(), requests);
    }
}

#[cfg(unix)]
#[test]
fn damaged_cache_is_refused_offline_and_mended_online() {
    let hub = MockHub::new();
    let mut offline = hub.store.clone();
    offline.offline = true;
    hub.store.open(NAME, &quiet).unwrap();
    let mut failures = Vec::new();
    for file in [WEIGHTS, "tokenizer.json", "config.json"] {
        for (what, damage) in DAMAGES {
            damage(&hub.cached(file));
            let refused = offline
                .open(NAME, &quiet)
                .is_err_and(|error| error.code() == "offline");
            let mended = hub.store.open(NAME, &quiet).is_ok() && hub.has_intact(file);
            if !(refused && mended && offline.open(NAME, &quiet).is_ok()) {
                failures.push((file, what, refused, mended));
            }
        }
    }
    assert_eq!(failures, []);
}

#[test]
fn first_runs_at_once_download_once() {
    let hub = MockHub::new();
    hub.state().faults = [Slow].into();
    std::thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| hub.store.open(NAME, &quiet).unwrap());
        }
    });
    assert_eq!(hub.requests_for_weights().len(), 1);
    assert!(hub.has_intact(WEIGHTS));
}

#[test]
fn offline_makes_no_request() {
    let mut hub = MockHub::new();
    hub.store.offline = true;
    for name in [NAME, DEFAULT_MODEL] {
        let message = hub.store.open(name, &quiet).unwrap_err().to_string();
        assert!(
            message.contains(name) && message.contains("HF_HUB_OFFLINE"),
            "{message}"
        );
    }
    assert_eq!(hub.state().requests, [""; 0]);
}

#[cfg(target_os = "linux")]
#[test]
fn full_disk_is_reported_and_leaves_no_weights() {
    let hub = MockHub::new();
    let partial = hub.weights_blob().with_extension("incomplete");
    fs::create_dir_all(partial.parent().unwrap()).unwrap();
    std::os::unix::fs::symlink("/dev/full", &partial).unwrap();
    let error = hub.store.open(NAME, &quiet).unwrap_err();
    assert_eq!(error.code(), "write_failed", "{error}");
    assert!(!hub.cached(WEIGHTS).exists() && !hub.weights_blob().exists());
    fs::remove_file(partial).unwrap();
    hub.store.open(NAME, &quiet).unwrap();
}

#[test]
fn token_does_not_follow_a_redirect_to_another_host() {
    let mut hub = MockHub::new();
    hub.store.token = Some("secret".into());
    hub.state().faults = [Cut(1000), Redirect].into();
    hub.store.open(NAME, &quiet).unwrap();
    let requests = hub.requests_for_weights();
    let has_token: Vec<_> = requests
        .iter()
        .map(|head| head.contains("bearer secret"))
        .collect();
    assert_eq!(has_token, [true, true, false]);
    assert!(requests[2].contains("range: bytes=1000-"));
}

#[test]
fn other_kind_of_model_is_refused_before_its_weights_are_fetched() {
    let hub = MockHub::new();
    hub.state()
        .files
        .insert("config.json".into(), br#"{"model_type": "bert"}"#.to_vec());
    let message = hub.store.open(NAME, &quiet).unwrap_err().to_string();
    assert!(
        message.contains(NAME) && message.contains("`bert`"),
        "{message}"
    );
    assert_eq!(hub.requests_for_weights(), [""; 0]);
}

#[test]
fn names_that_are_no_model_are_not_found() {
    let hub = MockHub::new();
    let malformed = [
        "",
        "clip",
        "./missing",
        "/no/such",
        "a/b/c",
        "../b",
        "a/b@../c",
        "a/b?c",
        "a b/c",
        "Cargo.toml",
    ];
    let codes = malformed.map(|name| hub.store.open(name, &quiet).unwrap_err().code());
    assert_eq!(codes, ["model_not_found"; 10]);
    assert_eq!(hub.state().requests, [""; 0]);
    assert_eq!(
        hub.store.open("someone/else", &quiet).unwrap_err().code(),
        "model_not_found"
    );
}

#[test]
fn commit_that_would_leave_the_cache_is_refused() {
    let hub = MockHub::new();
    hub.state().commit = "../../elsewhere".into();
    assert_eq!(
        hub.store.open(NAME, &quiet).unwrap_err().code(),
        "download_failed"
    );
    assert!(!hub.store.hub_cache_dir.exists());
}

#[test]
fn every_page_of_a_listing_is_read() {
    let hub = MockHub::new();
    hub.store.open(NAME, &quiet).unwrap();
    let requests = hub.state().requests.clone();
    let pages = requests.iter().filter(|head| head.contains("/tree/"));
    assert_eq!(pages.count(), 3);
    assert!(hub.has_intact("tokenizer_config.json"));
}

#[test]
fn rate_limit_is_waited_out_for_as_long_as_the_hub_says() {
    const AT_ONCE: (&str, &str) = (WEIGHTS, "Retry-After: 0");
    type Case<'a> = (
        &'a [(&'static str, &'static str)],
        &'a [u64],
        Option<&'a str>,
    );
    let cases: [Case; 6] = [
        (&[("/revision/", "RateLimit: \"api\";r=0;t=2")], &[3], None),
        (&[("cursor=", "Retry-After: 1")], &[2], None),
        (
            &[(
                WEIGHTS,
                "RateLimit: \"resolvers\";r=7;t=200\r\nRetry-After: 1",
            )],
            &[2],
            None,
        ),
        (&[(WEIGHTS, "Retry-After: soon"); 2], &[1, 2], None),
        (
            &[(WEIGHTS, "Retry-After: 86400")],
            &[],
            Some("download_refused"),
        ),
        (&[AT_ONCE; 6], &[1; 5], Some("download_refused")),
    ];
    std::thread::scope(|scope| {
        for (limits, expected_pauses, expected_code) in cases {
            scope.spawn(move || {
                let (hub, pauses) = (MockHub::new(), RefCell::new(Vec::new()));
                hub.state().rate_limits.extend(limits);
                let opened = hub.store.open(NAME, &|event| {
                    if let Progress::RateLimited { pause_secs } = event {
                        pauses.borrow_mut().push(pause_secs);
                    }
                });
                let code = opened.err().map(|error| error.code());
                assert_eq!(
                    (&pauses.take()[..], code),
                    (expected_pauses, expected_code),
                    "{limits:?}"
                );
            });
        }
    });
}
