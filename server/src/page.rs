//! The page, embedded in the program.

use actix_web::{HttpRequest, HttpResponse, http::header};

use crate::error::ApiError;

/// `examples/make_meshes.py` writes the meshes of the page.
pub(crate) const CHAIR: &[u8] = include_bytes!("../page/chair.obj");

/// The browser itself then refuses anything from elsewhere, and any script in a label.
const POLICY: &str = "default-src 'self'; img-src 'self' data:; frame-ancestors 'none'";

/// Path, media type and content.
pub(crate) const FILES: [(&str, &str, &[u8]); 7] = [
    (
        "/",
        "text/html; charset=utf-8",
        include_bytes!("../page/index.html"),
    ),
    (
        "/page/app.js",
        "text/javascript; charset=utf-8",
        include_bytes!("../page/app.js"),
    ),
    (
        "/page/style.css",
        "text/css; charset=utf-8",
        include_bytes!("../page/style.css"),
    ),
    ("/page/chair.obj", "model/obj", CHAIR),
    (
        "/page/guitar.obj",
        "model/obj",
        include_bytes!("../page/guitar.obj"),
    ),
    (
        "/page/mug.obj",
        "model/obj",
        include_bytes!("../page/mug.obj"),
    ),
    (
        "/page/table.obj",
        "model/obj",
        include_bytes!("../page/table.obj"),
    ),
];

pub(crate) fn has(path: &str) -> bool {
    FILES.iter().any(|file| file.0 == path)
}

pub(crate) async fn file(request: HttpRequest) -> Result<HttpResponse, ApiError> {
    let found = FILES.into_iter().find(|file| file.0 == request.path());
    let (_, media_type, content) = found.ok_or(ApiError::NotFound)?;
    Ok(HttpResponse::Ok()
        .content_type(media_type)
        .insert_header((header::CONTENT_SECURITY_POLICY, POLICY))
        .body(content))
}
