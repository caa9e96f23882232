use std::collections::{BTreeMap, HashMap};

use actix_web::web;
use serde::Serialize;
use shapeclip::{AnswerSource, Label};
use shapeclip_catalog::Listed;
use utoipa::ToSchema;

use super::{super::schemas::LibraryRefusals, with_library};
use crate::{error::ApiError, service::Service};

/// All counts but `files` and `orphans` are of shapes. A shape counts wherever one of its files does.
#[derive(Default, Serialize, ToSchema)]
pub(super) struct Overview {
    shapes: usize,
    files: usize,
    unsure: usize,
    unknown: usize,
    /// Those with a label of the user's.
    corrected: usize,
    /// Those with a file that is out of reach.
    missing: usize,
    /// The labels of the user's that no file has; `/v1/orphans` lists them.
    orphans: usize,
    /// By name, after the labels that have no category.
    categories: Vec<Category>,
    read_only: bool,
    /// Changes whenever the catalog does.
    revision: String,
    /// As in `/info`.
    warnings: Vec<String>,
}

#[derive(Serialize, ToSchema)]
struct Category {
    name: Option<String>,
    count: usize,
    /// By name.
    labels: Vec<LabelCount>,
}

#[derive(Default, Serialize, ToSchema)]
struct LabelCount {
    name: String,
    count: usize,
}

/// What the catalog holds: its categories and labels, with their counts
#[utoipa::path(
    get,
    path = "/v1/library",
    responses((status = 200, description = "The counts", body = Overview), LibraryRefusals),
)]
pub(super) async fn overview(service: web::Data<Service>) -> Result<web::Json<Overview>, ApiError> {
    let overview = with_library(service, |service, library| {
        let index = library.index()?;
        let mut overview = Overview {
            files: index.files.len(),
            read_only: service.config.read_only,
            revision: format!("{:x}", index.state.revision),
            orphans: library.catalog.orphans()?.len(),
            warnings: service.warnings(),
            ..Overview::default()
        };
        let mut categories = BTreeMap::<Option<&str>, (usize, BTreeMap<String, LabelCount>)>::new();
        let mut keys = HashMap::new();
        for files in index.shapes() {
            let count = |test: fn(&Listed) -> bool| usize::from(files.clone().any(test));
            overview.shapes += 1;
            overview.unsure += count(|file| file.verdict.is_unsure());
            overview.unknown += count(|file| file.verdict.unknown);
            overview.corrected += count(|file| file.verdict.source == AnswerSource::User);
            overview.missing += count(|file| file.missing);

            // Spellings of one label count together, as a filter takes them together.
            let mut places = Vec::from_iter(files.map(|Listed { verdict, .. }| {
                let key = keys
                    .entry(&verdict.label)
                    .or_insert_with(|| Label::spelling_key(&verdict.label));
                (verdict.category.as_deref(), key.clone(), &verdict.label)
            }));
            places.sort();
            places.dedup_by(|a, b| (a.0, &a.1) == (b.0, &b.1));
            for of_category in places.chunk_by(|a, b| a.0 == b.0) {
                let (shapes, labels) = categories.entry(of_category[0].0).or_default();
                *shapes += 1;
                for (_, key, spelling) in of_category {
                    let label = labels.entry(key.clone()).or_default();
                    if label.count == 0 || **spelling < label.name {
                        label.name.clone_from(spelling);
                    }
                    label.count += 1;
                }
            }
        }
        let categories = categories
            .into_iter()
            .map(|(name, (count, labels))| Category {
                name: name.map(str::to_owned),
                count,
                labels: labels.into_values().collect(),
            });
        overview.categories = categories.collect();
        Ok(overview)
    });
    overview.await.map(web::Json)
}
