use actix_web::{HttpRequest, web};
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use shapeclip_catalog::ShapeId;
use utoipa::ToSchema;

use super::{
    super::schemas::{LibraryRefusals, WorkRefusals},
    IdParam, Shape, shape_id, with_library,
};
use crate::{
    error::ApiError,
    fields::{Fields, OPTION_BYTES},
    library::ShownShape,
    service::Service,
    upload,
};

/// More changed shapes than this are only counted.
const LISTED_CHANGES: usize = 100;

#[derive(Deserialize, ToSchema)]
pub(super) struct NewLabel {
    /// Any text; null takes the label back.
    #[serde(deserialize_with = "Option::deserialize")]
    #[schema(required, min_length = 1, max_length = 1000)]
    label: Option<String>,
}

#[derive(Deserialize, Serialize, ToSchema)]
struct Labelled {
    #[schema(pattern = "^[0-9a-f]{64}$")]
    id: String,
    /// Any text, or null for no label of the user's.
    #[serde(deserialize_with = "Option::deserialize")]
    #[schema(required, min_length = 1, max_length = 1000)]
    label: Option<String>,
}

#[derive(Deserialize, Serialize, ToSchema)]
pub(super) struct NewLabels {
    labels: Vec<Labelled>,
    /// With false the reply comes at once, and the other shapes learn in the background. The next
    /// change, which may have no labels, reports what that changed. The default is true.
    #[serde(skip_serializing_if = "Option::is_none")]
    learn: Option<bool>,
}

#[derive(Serialize, ToSchema)]
pub(super) struct Corrected {
    /// The shapes that were named, as they are now.
    shapes: Vec<Shape>,
    /// Sending this to `/v1/labels` undoes the change.
    undo: NewLabels,
    /// The first 100 other shapes whose answers have changed by it.
    changed: Vec<Changed>,
    /// How many there are in all.
    changed_total: usize,
}

#[derive(Serialize, ToSchema)]
struct Changed {
    #[serde(flatten)]
    shape: Shape,
    /// Its label before; null if it was unknown.
    was: Option<String>,
}

/// Give a shape the user's own label
///
/// The label is on the disk when the reply comes, and the other shapes have learned from it.
#[utoipa::path(
    put,
    path = "/v1/shapes/{id}/label",
    params(IdParam),
    request_body = NewLabel,
    responses((status = 200, description = "What has changed", body = Corrected), LibraryRefusals, WorkRefusals),
)]
pub(super) async fn put_label(
    service: web::Data<Service>,
    id: web::Path<String>,
    request: HttpRequest,
    payload: web::Payload,
) -> Result<web::Json<Corrected>, ApiError> {
    let NewLabel { label } = json_body(&service, &request, payload).await?;
    correct(service, vec![(shape_id(&id)?, label)], true).await
}

/// Take the user's own label back
#[utoipa::path(
    delete,
    path = "/v1/shapes/{id}/label",
    params(IdParam),
    responses((status = 200, description = "What has changed", body = Corrected), LibraryRefusals),
)]
pub(super) async fn delete_label(
    service: web::Data<Service>,
    id: web::Path<String>,
) -> Result<web::Json<Corrected>, ApiError> {
    may_change(&service)?;
    correct(service, vec![(shape_id(&id)?, None)], true).await
}

/// Give or take back the labels of several shapes, all or nothing
#[utoipa::path(
    post,
    path = "/v1/labels",
    request_body = NewLabels,
    responses((status = 200, description = "What has changed", body = Corrected), LibraryRefusals, WorkRefusals),
)]
pub(super) async fn set_labels(
    service: web::Data<Service>,
    request: HttpRequest,
    payload: web::Payload,
) -> Result<web::Json<Corrected>, ApiError> {
    let NewLabels { labels, learn } = json_body(&service, &request, payload).await?;
    let changes = labels
        .into_iter()
        .map(|each| Ok((shape_id(&each.id)?, each.label)));
    correct(
        service,
        changes.collect::<Result<_, ApiError>>()?,
        learn != Some(false),
    )
    .await
}

#[derive(Serialize, ToSchema)]
pub(super) struct Orphans {
    /// `file` is where each was last, or its id where that is not known.
    shapes: Vec<Shape>,
}

/// The user's labels whose files have all gone or changed
///
/// They still teach the other shapes, and are taken back as any label is.
#[utoipa::path(
    get,
    path = "/v1/orphans",
    responses((status = 200, description = "All of them", body = Orphans), LibraryRefusals),
)]
pub(super) async fn orphans(service: web::Data<Service>) -> Result<web::Json<Orphans>, ApiError> {
    let orphans = with_library(service, |_, library| Ok(library.catalog.orphans()?)).await?;
    let shapes = orphans
        .iter()
        .map(|first| ShownShape { first, files: 0 }.into());
    Ok(web::Json(Orphans {
        shapes: shapes.collect(),
    }))
}

fn may_change(service: &Service) -> Result<(), ApiError> {
    (!service.config.read_only)
        .then_some(())
        .ok_or(ApiError::ReadOnly)
}

async fn json_body<T: DeserializeOwned>(
    service: &Service,
    request: &HttpRequest,
    payload: web::Payload,
) -> Result<T, ApiError> {
    may_change(service)?;
    Fields::of_query(request)?.finish()?;
    let (body, _ticket) = upload::body(service, request, payload, OPTION_BYTES).await?;
    serde_json::from_slice(&body).map_err(ApiError::bad_request)
}

async fn correct(
    service: web::Data<Service>,
    changes: Vec<(ShapeId, Option<String>)>,
    learn: bool,
) -> Result<web::Json<Corrected>, ApiError> {
    let corrected = with_library(service, move |_, library| {
        let before = library.catalog.set_labels(&Vec::from_iter(
            changes.iter().map(|(id, label)| (*id, label.as_deref())),
        ))?;
        let mut others = library.learn(learn)?;
        let named = std::collections::HashSet::<_>::from_iter(changes.iter().map(|(id, _)| *id));
        others.retain(|other| !named.contains(&other.shape));
        let index = library.index()?;
        let changed = others.iter().take(LISTED_CHANGES).filter_map(|other| {
            Some(Changed {
                shape: index.get(other.shape)?.into(),
                was: (!other.before.unknown).then(|| other.before.label.clone()),
            })
        });
        // Backwards, in case a shape was named twice.
        let undo = changes
            .iter()
            .zip(before)
            .rev()
            .map(|((id, _), label)| Labelled {
                id: id.to_string(),
                label,
            });
        Ok(Corrected {
            shapes: changes
                .iter()
                .filter_map(|(id, _)| Some(index.get(*id)?.into()))
                .collect(),
            undo: NewLabels {
                labels: undo.collect(),
                learn: None,
            },
            changed: changed.collect(),
            changed_total: others.len(),
        })
    });
    corrected.await.map(web::Json)
}
