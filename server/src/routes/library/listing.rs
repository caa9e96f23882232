use std::{borrow::Cow, collections::HashMap};

use actix_web::{HttpRequest, HttpResponse, http::header, web};
use serde::Serialize;
use shapeclip::AnswerSource;
use shapeclip_catalog::{Filter, ShapeId, search_prompt, write_list};
use utoipa::{IntoParams, ToSchema};

use super::{
    super::schemas::{LibraryRefusals, WorkRefusals},
    Shape, shape_id, with_library,
};
use crate::{
    error::ApiError,
    fields::Fields,
    library::{Index, Key, ShownShape, Sort},
    service::Service,
    work::Job,
};

const DEFAULT_LIMIT: usize = 100;
const MOST_SHAPES: usize = 500;
/// Every shape has some cosine to a query, and the far ones would bury the near ones in an export.
const MOST_HITS: usize = 200;

#[derive(IntoParams)]
#[into_params(parameter_in = Query)]
#[expect(dead_code, reason = "it only describes the query")]
pub(super) struct FilterParams {
    /// Only the shapes with this label, whatever its case and separators.
    label: Option<String>,
    /// Only those of this category.
    category: Option<String>,
    /// Only those that are unknown, or score below 0.8.
    unsure: Option<bool>,
    /// Only those that are unknown.
    unknown: Option<bool>,
    /// Only those whose answer comes from there; `user` gives the corrected ones.
    #[param(inline)]
    source: Option<AnswerSource>,
    /// Only those with a file that is out of reach, as on a disk that is not mounted.
    missing: Option<bool>,
}

pub(super) fn take_filter(fields: &mut Fields) -> Result<Filter, ApiError> {
    let mut filter = Filter::default();
    (filter.label, filter.category) = (fields.one("label")?, fields.one("category")?);
    filter.unsure = fields.flag("unsure")?.unwrap_or_default();
    filter.unknown = fields.flag("unknown")?.unwrap_or_default();
    filter.source = fields.one("source")?;
    filter.missing = fields.flag("missing")?.unwrap_or_default();
    Ok(filter)
}

#[derive(IntoParams)]
#[into_params(parameter_in = Query)]
pub(super) struct OrderParams {
    /// The order. The default is `name`.
    #[param(inline)]
    sort: Option<Sort>,
    /// In place of `sort`: the 200 shapes nearest to these words.
    q: Option<String>,
    /// In place of `sort`: the 200 other shapes nearest to the one with this id.
    #[param(pattern = "^[0-9a-f]{64}$")]
    like: Option<String>,
}

pub(super) enum Order {
    Sorted(Sort),
    /// With the shape whose vector it is.
    Nearest(Vec<f32>, Option<ShapeId>),
}

impl OrderParams {
    fn take(fields: &mut Fields) -> Result<Self, ApiError> {
        Ok(Self {
            sort: fields.one("sort")?,
            q: fields.one("q")?,
            like: fields.one("like")?,
        })
    }

    async fn order(self, service: &web::Data<Service>) -> Result<Order, ApiError> {
        match (self.sort, self.q, self.like) {
            (sort, None, None) => Ok(Order::Sorted(sort.unwrap_or_default())),
            (None, Some(words), None) => {
                let (job, prompt) = (Job::admit(service.clone())?, search_prompt(&words)?);
                let vector = job.run(move |service, cancel| {
                    Ok(service.classifier.embed_text(&prompt, cancel)?)
                });
                Ok(Order::Nearest(vector.await?, None))
            }
            (None, None, Some(id)) => {
                let shape = shape_id(&id)?;
                let vector = with_library(service.clone(), move |service, library| {
                    Ok(library
                        .catalog
                        .vector_of(shape, service.classifier.info())?)
                });
                let vector = vector.await?.ok_or(shapeclip_catalog::Error::NoSuchShape)?;
                Ok(Order::Nearest(vector, Some(shape)))
            }
            _ => Err(ApiError::BadOption(
                "give only one of `sort`, `q` and `like`".into(),
            )),
        }
    }
}

#[derive(IntoParams)]
#[into_params(parameter_in = Query)]
pub(super) struct PageParams {
    /// How many to give. The default is 100.
    #[param(minimum = 1, maximum = 500)]
    limit: Option<usize>,
    /// How many to pass over first.
    offset: Option<usize>,
}

impl PageParams {
    /// The offset and the limit.
    pub fn take(fields: &mut Fields) -> Result<(usize, usize), ApiError> {
        let page = Self {
            limit: fields.one("limit")?,
            offset: fields.one("offset")?,
        };
        match page.limit.unwrap_or(DEFAULT_LIMIT) {
            limit @ 1..=MOST_SHAPES => Ok((page.offset.unwrap_or(0), limit)),
            _ => Err(ApiError::BadOption(format!(
                "`limit` takes 1 to {MOST_SHAPES}"
            ))),
        }
    }
}

#[derive(Serialize, ToSchema)]
pub(super) struct Page {
    shapes: Vec<Shape>,
    /// How many there are on all pages.
    total: usize,
    /// The path and query of the next page; null on the last.
    next: Option<String>,
}

/// The shapes of a listing in order, in a search each with its cosine.
pub(super) struct Listing<'a>(Vec<(Cow<'a, Key>, ShownShape<'a>, Option<f32>)>);

impl<'a> Listing<'a> {
    pub fn new(
        service: &Service,
        index: &'a Index,
        filter: &'a Filter,
        order: &Order,
    ) -> Result<Self, ApiError> {
        let mut admits = filter.test();
        Ok(Self(match order {
            Order::Sorted(sort) => {
                let all = index
                    .sorted(*sort, admits)
                    .map(|(key, shape)| (Cow::Borrowed(key), shape, None));
                all.collect()
            }
            Order::Nearest(vector, own) => {
                let ranked = service
                    .library()?
                    .catalog
                    .rank(service.classifier.info(), vector)?;
                let others = ranked.into_iter().filter(|(_, id)| Some(*id) != *own);
                let hit = |(cosine, id)| {
                    Some((
                        Cow::Owned(Key::of_hit(cosine, id)),
                        index.get_if(id, &mut admits)?,
                        Some(cosine),
                    ))
                };
                others.filter_map(hit).take(MOST_HITS).collect()
            }
        }))
    }

    /// `next` makes the address of the page after a key.
    pub fn page(
        &self,
        after: Option<&Key>,
        (offset, limit): (usize, usize),
        next: impl Fn(&Key) -> Option<String>,
    ) -> Page {
        let mut rest = self
            .0
            .iter()
            .skip_while(|(key, ..)| Some(&**key) <= after)
            .skip(offset);
        let taken = Vec::from_iter(rest.by_ref().take(limit));
        Page {
            next: rest
                .next()
                .and(taken.last())
                .and_then(|(key, ..)| next(key)),
            shapes: taken
                .iter()
                .map(|&&(_, shape, similarity)| Shape {
                    similarity,
                    ..shape.into()
                })
                .collect(),
            total: self.0.len(),
        }
    }
}

/// The request's own address, with another start.
pub(super) fn address_from(request: &HttpRequest) -> impl Fn(String) -> String + use<> {
    let is_start =
        |pair: &&str| pair.starts_with("after=") || pair.starts_with("offset=") || pair.is_empty();
    let kept = request
        .query_string()
        .split('&')
        .filter(|pair| !is_start(pair));
    let head = format!(
        "{}?{}",
        request.path(),
        String::from_iter(kept.map(|pair| format!("{pair}&")))
    );
    move |start| format!("{head}{start}")
}

/// List, filter and search the catalog's shapes
#[utoipa::path(
    get,
    path = "/v1/shapes",
    params(FilterParams, OrderParams, PageParams, ("after" = Option<String>, Query, description = "Where to go on, as `next` gives it.")),
    responses((status = 200, description = "One page", body = Page), LibraryRefusals, WorkRefusals),
)]
pub(super) async fn shapes(
    service: web::Data<Service>,
    request: HttpRequest,
) -> Result<web::Json<Page>, ApiError> {
    let mut fields = Fields::of_query(&request)?;
    let (filter, order) = (take_filter(&mut fields)?, OrderParams::take(&mut fields)?);
    let (window, after) = (PageParams::take(&mut fields)?, fields.one::<Key>("after")?);
    fields.finish()?;
    let (order, address) = (order.order(&service).await?, address_from(&request));
    let page = with_library(service, move |service, library| {
        let index = library.index()?;
        let found = Listing::new(service, &index, &filter, &order)?;
        Ok(found.page(after.as_ref(), window, |key| {
            Some(address(format!("after={key}")))
        }))
    });
    page.await.map(web::Json)
}

/// The same list as a table, with one row a file
#[utoipa::path(
    get,
    path = "/v1/shapes.csv",
    params(FilterParams, OrderParams),
    responses(
        (status = 200, description = "What `shapeclip list --csv` writes", body = String, content_type = "text/csv"),
        LibraryRefusals,
        WorkRefusals,
    ),
)]
pub(super) async fn table(
    service: web::Data<Service>,
    request: HttpRequest,
) -> Result<HttpResponse, ApiError> {
    let mut fields = Fields::of_query(&request)?;
    let (filter, order) = (take_filter(&mut fields)?, OrderParams::take(&mut fields)?);
    fields.finish()?;
    let order = order.order(&service).await?;
    let table = with_library(service, move |service, library| {
        let index = library.index()?;
        let found = Listing::new(service, &index, &filter, &order)?;
        let places: HashMap<_, _> = found
            .0
            .iter()
            .map(|(_, shape, _)| shape.first.shape)
            .zip(0..)
            .collect();
        let mut admits = filter.test();
        let mut files = Vec::from_iter(
            index
                .files
                .iter()
                .filter(|file| places.contains_key(&file.shape) && admits(file)),
        );
        files.sort_by_cached_key(|file| places[&file.shape]);
        let mut table = Vec::new();
        write_list(files, &mut table).map_err(|_| ApiError::Internal)?;
        Ok(table)
    });
    Ok(HttpResponse::Ok()
        .content_type("text/csv; charset=utf-8")
        .insert_header((
            header::CONTENT_DISPOSITION,
            "attachment; filename=\"shapes.csv\"",
        ))
        .body(table.await?))
}
