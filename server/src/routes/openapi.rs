//! The OpenAPI file.

use actix_web::web;
use utoipa::{
    OpenApi,
    openapi::{
        self,
        security::{Http, HttpAuthScheme, SecurityRequirement, SecurityScheme},
    },
};

use super::{
    batch, classify, embed, library, render,
    schemas::{LIBRARY_REFUSALS, described},
    status, zero_shot,
};
use crate::{error::Refusal, service::Service};

#[derive(OpenApi)]
#[openapi(
    info(title = "shapeclip", description = "Zero-shot 3D shape classification"),
    paths(
        classify::classify,
        batch::batch,
        zero_shot::zero_shot,
        embed::embed,
        render::render,
        status::label_sets,
        status::health,
        status::info,
        status::metrics,
    ),
    components(schemas(Refusal))
)]
struct Api;

pub(super) async fn openapi(service: web::Data<Service>) -> web::Json<openapi::OpenApi> {
    let mut api = Api::openapi();
    if service.library.is_some() {
        api.merge(library::Api::openapi());
        let items = api.paths.paths.values_mut();
        for operation in items
            .flat_map(|item| [&mut item.get, &mut item.post])
            .flatten()
        {
            operation
                .responses
                .responses
                .extend(described(&LIBRARY_REFUSALS[..1]));
        }
    }
    if service.config.api_key.is_some() {
        let scheme = SecurityScheme::Http(Http::new(HttpAuthScheme::Bearer));
        api.components
            .get_or_insert_default()
            .add_security_scheme("api_key", scheme);
        api.security = Some(vec![SecurityRequirement::new("api_key", [""; 0])]);
    }
    web::Json(api)
}
