use actix_web::{HttpMessage, HttpRequest, web};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::schemas::{File, Form, WorkRefusals};
use crate::{
    bundle::Input, error::ApiError, fields::Fields, params::ShapeParams, service::Service, upload,
    work::Job,
};

/// Far more than a model reads, and little enough to tokenise in a moment.
const TEXT_BYTES: usize = 16 << 10;

#[derive(Deserialize, ToSchema)]
pub(super) struct Text {
    /// Embedded as it is. "a 3d model of a chair" finds chairs better than "chair" does.
    text: String,
}

#[derive(Serialize, ToSchema)]
pub(super) struct Embedding {
    /// A unit vector. Shapes and texts lie in one space, so a dot product compares them.
    embedding: Vec<f32>,
    /// Vectors can be compared only where this is equal.
    model_id: String,
}

/// Turn a mesh or a text into a unit vector
#[utoipa::path(
    post,
    path = "/v1/embed",
    params(ShapeParams),
    request_body(content(
        (Text = "application/json"),
        (Form = "multipart/form-data"),
        (File = "application/octet-stream"),
    )),
    responses((status = 200, description = "The vector", body = Embedding), WorkRefusals),
)]
pub(super) async fn embed(
    service: web::Data<Service>,
    request: HttpRequest,
    payload: web::Payload,
) -> Result<web::Json<Embedding>, ApiError> {
    let model_id = service.classifier.info().model_id.clone();
    let embedding = match request
        .content_type()
        .eq_ignore_ascii_case("application/json")
    {
        true => of_text(service, &request, payload).await?,
        false => of_mesh(service, &request, payload).await?,
    };
    Ok(web::Json(Embedding {
        embedding,
        model_id,
    }))
}

async fn of_text(
    service: web::Data<Service>,
    request: &HttpRequest,
    payload: web::Payload,
) -> Result<Vec<f32>, ApiError> {
    Fields::of_query(request)?.finish()?;
    let (body, ticket) = upload::body(&service, request, payload, TEXT_BYTES).await?;
    let Text { text } = serde_json::from_slice(&body).map_err(ApiError::bad_request)?;
    let job = Job::new(service, ticket);
    job.run(move |service, cancel| Ok(service.classifier.embed_text(&text, cancel)?))
        .await
}

async fn of_mesh(
    service: web::Data<Service>,
    request: &HttpRequest,
    payload: web::Payload,
) -> Result<Vec<f32>, ApiError> {
    let mut upload = upload::mesh(&service, request, payload).await?;
    let shape = ShapeParams::take(&mut upload.fields)?;
    upload.fields.finish()?;
    vector_of(&Job::new(service, upload.ticket), upload.input, &shape).await
}

pub(super) async fn vector_of(
    job: &Job,
    mesh: Input,
    shape: &ShapeParams,
) -> Result<Vec<f32>, ApiError> {
    let request = shape.request();
    job.with_mesh(mesh, request.read_options(), request.options()?, |shape| {
        Ok(shape.survey()?.embedding)
    })
    .await
}
