use actix_web::{HttpRequest, HttpResponse, http::header::ContentType, web};
use shapeclip::Shot;
use utoipa::{IntoParams, ToSchema};

use super::{
    png,
    schemas::{File, Form, WorkRefusals},
};
use crate::{
    error::ApiError, fields::Fields, params::ShapeParams, service::Service, upload, work::Job,
};

/// Of all views together, which keeps a sheet within an ordinary mesh's memory.
const MAX_PIXELS: u64 = 4096 * 4096;

#[derive(IntoParams, ToSchema)]
#[into_params(parameter_in = Query)]
pub(super) struct RenderParams {
    /// The side of a view in pixels. The default is 512.
    #[param(minimum = 16, maximum = 2048)]
    #[schema(minimum = 16, maximum = 2048)]
    size: Option<u32>,
    /// Degrees around the up axis, from the front.
    azimuth: Option<f32>,
    /// Degrees above the horizon.
    elevation: Option<f32>,
}

impl RenderParams {
    fn take(fields: &mut Fields) -> Result<Self, ApiError> {
        Ok(Self {
            azimuth: fields.one("azimuth")?,
            elevation: fields.one("elevation")?,
            size: fields.one("size")?,
        })
    }

    fn shot(&self) -> Result<Shot, ApiError> {
        let mut shot = Shot::default();
        (shot.azimuth, shot.elevation) = (self.azimuth, self.elevation);
        shot.size_px = self.size.unwrap_or(shot.size_px);
        shot.check()?;
        Ok(shot)
    }
}

#[derive(ToSchema)]
#[expect(dead_code, reason = "it only describes the form")]
pub(super) struct RenderForm {
    #[serde(flatten)]
    form: Form,
    #[serde(flatten)]
    own: RenderParams,
}

/// Draw a thumbnail, or with `views` a sheet
///
/// With `up=auto` the model finds the side from which the shape stands upright.
#[utoipa::path(
    post,
    path = "/v1/render",
    params(ShapeParams, RenderParams),
    request_body(content((RenderForm = "multipart/form-data"), (File = "application/octet-stream"))),
    responses((status = 200, description = "The picture", body = File, content_type = "image/png"), WorkRefusals),
)]
pub(super) async fn render(
    service: web::Data<Service>,
    request: HttpRequest,
    payload: web::Payload,
) -> Result<HttpResponse, ApiError> {
    let mut upload = upload::mesh(&service, &request, payload).await?;
    let shape = ShapeParams::take(&mut upload.fields)?;
    let shot = RenderParams::take(&mut upload.fields)?.shot()?;
    upload.fields.finish()?;
    let (options, read) = (shape.request().options()?, shape.request().read_options());
    let views = options.views.unwrap_or(1) as u64;
    if u64::from(shot.size_px).pow(2).saturating_mul(views) > MAX_PIXELS {
        return Err(ApiError::BadOption(format!(
            "the views would have over {MAX_PIXELS} pixels together; lower `size` or `views`"
        )));
    }

    let job = Job::new(service, upload.ticket);
    let picture = job.with_mesh(upload.input, read, options, move |shape| {
        let classifier = &shape.service.classifier;
        png(&classifier.render(&shape.mesh, &shot, &shape.options)?)
    });
    Ok(HttpResponse::Ok()
        .content_type(ContentType::png())
        .body(picture.await?))
}
