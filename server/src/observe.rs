//! Gives each request an id, a line in the log and its place in the metrics.

use std::{panic::AssertUnwindSafe, time::Instant};

use actix_web::{
    body::MessageBody,
    dev::{ServiceRequest, ServiceResponse},
    http::header::{self, HeaderName, HeaderValue},
    middleware::Next,
    web,
};
use futures_util::FutureExt;
use tracing::Instrument;

use crate::{error::ApiError, service::Service};

pub(crate) const REQUEST_ID: HeaderName = HeaderName::from_static("x-request-id");
const LONGEST_ID: usize = 128;
/// What nginx logs for a client that left before its answer.
const CLIENT_LEFT: u16 = 499;

pub(crate) async fn observe(
    service: web::Data<Service>,
    request: ServiceRequest,
    next: Next<impl MessageBody + 'static>,
) -> actix_web::Result<ServiceResponse> {
    let id = request_id(&request);
    // Only our own route names are recorded, so that no client can grow the metrics.
    let route = request
        .match_pattern()
        .unwrap_or_else(|| "other".to_owned());
    let mut visit = Visit {
        service: &service,
        span: tracing::info_span!("request", id, route),
        route,
        start: Instant::now(),
        status: CLIENT_LEFT,
        code: Some("client_left"),
    };
    let answer = AssertUnwindSafe(next.call(request)).catch_unwind();
    let mut answer = answer
        .instrument(visit.span.clone())
        .await
        .unwrap_or_else(|_| Err(ApiError::Internal.into()))
        .map(|response| in_our_form(response.map_into_boxed_body()));
    let (status, error) = match &answer {
        Ok(response) => (response.status(), response.response().error()),
        Err(error) => (error.as_response_error().status_code(), Some(error)),
    };
    visit.status = status.as_u16();
    visit.code = error.and_then(|error| error.as_error()).map(ApiError::code);
    if let Some(error) = error.filter(|_| status == 500) {
        tracing::error!(parent: &visit.span, %error, "failed");
        service.health.check_soon();
    }
    if let Ok(response) = &mut answer {
        let headers = response.headers_mut();
        headers.insert(REQUEST_ID, HeaderValue::try_from(id)?);
        headers.insert(
            header::X_CONTENT_TYPE_OPTIONS,
            HeaderValue::from_static("nosniff"),
        );
    }
    answer
}

/// Other middleware refuses in plain text.
fn in_our_form(response: ServiceResponse) -> ServiceResponse {
    let foreign = response
        .response()
        .error()
        .filter(|error| error.as_error::<ApiError>().is_none());
    match foreign.map(ApiError::bad_request) {
        Some(error) => response.error_response(error),
        None => response,
    }
}

/// A load balancer's id is kept if it is plain enough for a log.
fn request_id(request: &ServiceRequest) -> String {
    let is_plain = |id: &&str| {
        (1..=LONGEST_ID).contains(&id.len())
            && id
                .bytes()
                .all(|byte| byte.is_ascii_alphanumeric() || b"-_.:".contains(&byte))
    };
    let given = request.headers().get(REQUEST_ID);
    let given = given.and_then(|value| value.to_str().ok()).filter(is_plain);
    given.map_or_else(|| format!("{:016x}", fastrand::u64(..)), str::to_owned)
}

/// Recorded when dropped, which is all that happens to a request whose client leaves.
struct Visit<'a> {
    service: &'a Service,
    span: tracing::Span,
    route: String,
    start: Instant,
    status: u16,
    code: Option<&'static str>,
}

impl Drop for Visit<'_> {
    fn drop(&mut self) {
        let Self { status, code, .. } = *self;
        let seconds = self.start.elapsed().as_secs_f64();
        self.service
            .metrics
            .request(&self.route, status, code, seconds);
        let is_poll = code.is_none() && matches!(self.route.as_str(), "/health" | "/metrics");
        if !is_poll {
            tracing::info!(parent: &self.span, status, code, millis = (seconds * 1e3) as u64, "answered");
        }
    }
}
