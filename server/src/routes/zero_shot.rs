use actix_web::{HttpRequest, web};
use base64::{Engine, prelude::BASE64_STANDARD};
use serde::Deserialize;
use shapeclip::Score;
use utoipa::ToSchema;

use super::schemas::WorkRefusals;
use crate::{
    error::ApiError,
    fields::Fields,
    fields::OPTION_BYTES,
    params::{LabelParams, ShapeParams},
    service::Service,
    upload,
    work::Job,
};

#[derive(Deserialize, ToSchema)]
pub(super) struct ZeroShot {
    /// The mesh file in base64, alone or as a `data:` URL.
    inputs: String,
    parameters: Parameters,
}

#[derive(Deserialize, ToSchema)]
struct Parameters {
    #[schema(min_items = 1)]
    candidate_labels: Vec<String>,
    /// A sentence with {} for the label, in place of the built-in ones.
    hypothesis_template: Option<String>,
}

/// Score labels, in Hugging Face's zero-shot convention
#[utoipa::path(
    post,
    path = "/v1/zero-shot",
    params(ShapeParams),
    request_body = ZeroShot,
    responses((status = 200, description = "The labels by falling score", body = [Score]), WorkRefusals),
)]
pub(super) async fn zero_shot(
    service: web::Data<Service>,
    request: HttpRequest,
    payload: web::Payload,
) -> Result<web::Json<Vec<Score>>, ApiError> {
    let mut fields = Fields::of_query(&request)?;
    let shape = ShapeParams::take(&mut fields)?;
    fields.finish()?;
    let (options, read) = (shape.request().options()?, shape.request().read_options());
    let limit = service.config.max_upload_bytes;
    // Base64 takes 4 bytes for 3, and a little more where its lines are broken.
    let body_limit = limit.saturating_add(limit / 2).saturating_add(OPTION_BYTES);
    let (body, ticket) = upload::body(&service, &request, payload, body_limit).await?;

    let job = Job::new(service, ticket);
    let (bytes, labels) = job.run(move |_, _| parse(body, limit)).await?;
    let labels = job.labels(labels).await?;
    let scores = job.with_mesh(bytes.into(), read, options, move |shape| {
        Ok(shape.classify(&labels)?.scores)
    });
    scores.await.map(web::Json)
}

fn parse(body: Vec<u8>, limit: usize) -> Result<(Vec<u8>, LabelParams), ApiError> {
    let ZeroShot {
        mut inputs,
        parameters,
    } = serde_json::from_slice(&body).map_err(ApiError::bad_request)?;
    drop(body);
    inputs.retain(|letter| !letter.is_ascii_whitespace());
    let data_url = inputs
        .strip_prefix("data:")
        .and_then(|url| url.split_once(";base64,"));
    let bytes = BASE64_STANDARD
        .decode(data_url.map_or(inputs.as_str(), |split| split.1))
        .map_err(|cause| {
            ApiError::bad_request(format_args!(
                "`inputs` must be the file in base64, and no URL is fetched ({cause})"
            ))
        })?;
    if bytes.len() > limit {
        return Err(ApiError::TooLarge {
            what: "the file",
            limit,
        });
    }
    let labels = LabelParams {
        labels: Some(parameters.candidate_labels),
        template: parameters
            .hypothesis_template
            .map(|template| vec![template]),
        ..LabelParams::default()
    };
    Ok((bytes, labels))
}
