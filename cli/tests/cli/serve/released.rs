//! A client of a released server keeps working.

use serde_json::Value;

use super::Server;
use crate::released::missing_from;

#[test]
fn every_route_parameter_and_field_is_still_described_and_served() {
    let released = include_str!("../../fixtures/format-3/openapi.json");
    let released: Value = serde_json::from_str(released).unwrap();
    let server = Server::start("--catalog c.db");
    let now: Value = serde_json::from_slice(&server.get("/openapi.json").body).unwrap();
    assert_eq!(missing_from(&now, &released, ""), [""; 0]);
    for (path, methods) in released["paths"].as_object().unwrap() {
        for method in methods.as_object().unwrap().keys() {
            let path = path.replace("{id}", &"0".repeat(64));
            let reply = server.ask(&format!("{} {path}", method.to_uppercase()), &[], b"");
            let is_routed =
                ![404, 405].contains(&reply.status) || reply.refusal() == "404 no_such_shape";
            assert!(is_routed, "{method} {path}");
        }
    }
    assert_eq!(server.get("/").status, 200);
}
