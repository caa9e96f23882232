//! The routes, and their description in OpenAPI.

mod batch;
mod classify;
mod embed;
mod library;
mod openapi;
mod render;
mod schemas;
mod status;
mod zero_shot;

use std::io::Cursor;

use actix_web::{FromRequest, Handler, HttpResponse, Resource, Responder, guard, web};
use image::{ImageFormat, RgbImage};

use crate::{error::ApiError, page};

pub(crate) fn configure(routes: &mut web::ServiceConfig, has_library: bool) {
    if has_library {
        library::configure(routes);
    }
    routes
        .service(post("/v1/classify", classify::classify))
        .service(post("/v1/batch", batch::batch))
        .service(post("/v1/zero-shot", zero_shot::zero_shot))
        .service(post("/v1/embed", embed::embed))
        .service(post("/v1/render", render::render))
        .service(get("/v1/label-sets", status::label_sets))
        .service(get("/health", status::health))
        .service(get("/info", status::info))
        .service(get("/metrics", status::metrics))
        .service(get("/openapi.json", openapi::openapi))
        .default_service(web::to(async || Err::<HttpResponse, _>(ApiError::NotFound)));
    for path in page::paths() {
        routes.service(get(path, page::file));
    }
}

fn get<Args: FromRequest + 'static>(
    path: &str,
    handler: impl Handler<Args, Output: Responder>,
) -> Resource {
    let route = web::route().guard(guard::Any(guard::Get()).or(guard::Head()));
    only(path, "GET, HEAD").route(route.to(handler))
}

fn post<Args: FromRequest + 'static>(
    path: &str,
    handler: impl Handler<Args, Output: Responder>,
) -> Resource {
    only(path, "POST").route(web::post().to(handler))
}

fn only(path: &str, methods: &'static str) -> Resource {
    let refuse = move || async move { Err::<HttpResponse, _>(ApiError::MethodNotAllowed(methods)) };
    web::resource(path).default_service(web::to(refuse))
}

fn png(image: &RgbImage) -> Result<Vec<u8>, ApiError> {
    let mut bytes = Cursor::new(Vec::new());
    image
        .write_to(&mut bytes, ImageFormat::Png)
        .map_err(|_| ApiError::Internal)?;
    Ok(bytes.into_inner())
}
