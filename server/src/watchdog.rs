//! Classifies a known shape whenever the server's health is due for a check.

use std::thread;

use actix_web::web;
use shapeclip::{Axis, LabelSet, Mesh, Options, Up};

use crate::{health::RECHECK_EVERY, page::CHAIR, service::Service};

/// Checks once, which also warms the model, and then goes on checking in the background.
pub(crate) fn watch(service: &web::Data<Service>) -> Result<(), String> {
    service.health.check(|| probe(service))?;
    let service = service.clone();
    thread::spawn(move || {
        loop {
            service.health.wait_until_due();
            if let Err(cause) = service.health.check(|| probe(&service)) {
                tracing::error!(cause, "unhealthy");
                thread::sleep(RECHECK_EVERY);
            }
        }
    });
    Ok(())
}

fn probe(service: &Service) -> Result<(), shapeclip::Error> {
    let mut options = Options::default();
    (options.up, options.views) = (Up::Fixed(Axis::Y), Some(1));
    options.second_look = false;
    let classifier = &service.classifier;
    let labels =
        classifier.prepare_in_memory(&LabelSet::from_names(["chair"])?, &options.cancel)?;
    classifier
        .classify_with(&Mesh::from_bytes(CHAIR)?, &labels, &options)
        .map(drop)
}
