//! PrusaSlicer stores modifiers, negative volumes and support blockers inside an object's own mesh,
//! and tells them apart only in a file of its own.

use std::collections::HashMap;
use std::ops::RangeInclusive;

use super::xml;
use crate::context::Context;

/// For each object id, the sorted ranges of its triangles that are not printed.
pub(super) type Helpers = HashMap<usize, Vec<RangeInclusive<usize>>>;

pub(super) fn helper_volumes(cx: &mut Context) -> Helpers {
    let mut helpers = Helpers::new();
    let Ok(config) = cx.companion_at("Metadata/Slic3r_PE_model.config") else {
        return helpers;
    };
    let (mut object, mut volume) = (None, None);
    let walked = xml::walk(&config, |tag, _| {
        match tag.name() {
            "object" => (object, volume) = (tag.id("id"), None),
            "volume" => volume = tag.id("firstid").zip(tag.id("lastid")),
            "metadata" => {
                let is_helper = match tag.raw(["key", "value"])? {
                    [Some("volume_type"), Some(kind)] => kind != "ModelPart",
                    key_and_value => key_and_value == [Some("modifier"), Some("1")],
                };
                if let (Some(object), Some((first, last))) = (object, volume.take_if(|_| is_helper))
                {
                    helpers.entry(object).or_default().push(first..=last);
                }
            }
            _ => {}
        }
        Ok(())
    });
    if walked.is_err() {
        cx.warn("the slicer's settings are damaged, so modifier volumes may be drawn");
    }
    helpers
        .values_mut()
        .for_each(|ranges| ranges.sort_by_key(|range| *range.start()));
    helpers
}

pub(super) fn covers(ranges: &[RangeInclusive<usize>], triangle: usize) -> bool {
    let started = ranges.partition_point(|range| *range.start() <= triangle);
    ranges[..started]
        .last()
        .is_some_and(|range| range.contains(&triangle))
}
