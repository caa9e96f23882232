//! The routes of a server with a catalog. A client names a shape by its id, and never by a path.

mod duplicates;
mod labels;
mod listing;
mod overview;
mod search;
mod shape;

use actix_web::web;
use serde::Serialize;
use shapeclip::AnswerSource;
use shapeclip_catalog::{Listed, ShapeId};
use utoipa::{IntoParams, OpenApi, ToSchema};

use super::{get, only, post};
use crate::{
    error::ApiError,
    library::{Library, ShownShape},
    service::Service,
};

#[derive(OpenApi)]
#[openapi(paths(
    overview::overview,
    listing::shapes,
    listing::table,
    shape::shape,
    shape::thumbnail,
    shape::picture,
    labels::put_label,
    labels::delete_label,
    labels::set_labels,
    labels::orphans,
    search::search,
    duplicates::duplicates,
))]
pub(super) struct Api;

pub(super) fn configure(routes: &mut web::ServiceConfig) {
    let label = only("/v1/shapes/{id}/label", "PUT, DELETE")
        .route(web::put().to(labels::put_label))
        .route(web::delete().to(labels::delete_label));
    routes
        .service(get("/v1/library", overview::overview))
        .service(get("/v1/shapes", listing::shapes))
        .service(get("/v1/shapes.csv", listing::table))
        .service(get("/v1/shapes/{id}", shape::shape))
        .service(get("/v1/shapes/{id}/thumbnail", shape::thumbnail))
        .service(get("/v1/shapes/{id}/picture", shape::picture))
        .service(label)
        .service(post("/v1/labels", labels::set_labels))
        .service(get("/v1/orphans", labels::orphans))
        .service(post("/v1/search", search::search))
        .service(get("/v1/duplicates", duplicates::duplicates));
}

#[derive(IntoParams)]
#[into_params(parameter_in = Path)]
#[expect(dead_code, reason = "it only describes the path")]
struct IdParam {
    /// A shape's `id`.
    #[param(pattern = "^[0-9a-f]{64}$")]
    id: String,
}

/// A shape of the catalog, with the gist of its answer.
#[derive(Serialize, ToSchema)]
struct Shape {
    /// The same for every copy of the file, and after it has been moved.
    id: String,
    /// The name of `file`, without its folder.
    name: String,
    /// The path of the file that stands for it: its first one that is there, and passes the filter.
    file: String,
    /// How many files hold it.
    copies: usize,
    label: String,
    /// 1 for the user's own label.
    score: f32,
    unknown: bool,
    /// Whether it is unknown, or scores below 0.8.
    unsure: bool,
    category: Option<String>,
    source: AnswerSource,
    /// Whether `file` is out of reach, as on a disk that is not mounted.
    missing: bool,
    /// In a search, its cosine to the query.
    #[serde(skip_serializing_if = "Option::is_none")]
    similarity: Option<f32>,
}

impl From<ShownShape<'_>> for Shape {
    fn from(entry: ShownShape<'_>) -> Self {
        let Listed {
            file,
            shape,
            verdict,
            missing,
            ..
        } = entry.first;
        Self {
            id: shape.to_string(),
            name: ShownShape::name(file),
            file: file.to_string(),
            copies: entry.files,
            label: verdict.label.clone(),
            score: verdict.score,
            unknown: verdict.unknown,
            unsure: verdict.is_unsure(),
            category: verdict.category.clone(),
            source: verdict.source,
            missing: *missing,
            similarity: None,
        }
    }
}

fn shape_id(id: &str) -> Result<ShapeId, ApiError> {
    Ok(id.parse()?)
}

/// Runs `work` off the async threads. It needs no model, so it does not wait in the queue.
async fn with_library<T: Send + 'static>(
    service: web::Data<Service>,
    work: impl FnOnce(&Service, &Library) -> Result<T, ApiError> + Send + 'static,
) -> Result<T, ApiError> {
    let done = web::block(move || {
        let library = service.library()?;
        let _open = library.catalog.keep_open();
        work(&service, library)
    });
    let done = done.await;
    done.map_err(|_| ApiError::Internal)?
}
