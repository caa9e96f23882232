//! What `/metrics` reports.

use prometheus_client::{
    encoding::text::encode,
    metrics::{
        counter::Counter,
        family::Family,
        gauge::Gauge,
        histogram::{Histogram, exponential_buckets},
    },
    registry::Registry,
};
use shapeclip::Prediction;

use crate::queue::Load;

type Labels<const N: usize> = [(&'static str, String); N];
type Durations = Family<Labels<1>, Histogram, fn() -> Histogram>;

pub(crate) struct Metrics {
    registry: Registry,
    requests: Family<Labels<2>, Counter>,
    failures: Family<Labels<1>, Counter>,
    request_seconds: Durations,
    stage_seconds: Durations,
    views: Histogram,
    queue_requests: Gauge,
    queue_bytes: Gauge,
    missing_models: Gauge,
}

impl Metrics {
    pub fn new() -> Self {
        let durations = || {
            Durations::new_with_constructor(|| Histogram::new(exponential_buckets(0.005, 2.0, 17)))
        };
        let mut registry = Registry::with_prefix("shapeclip");
        Self {
            requests: added(
                &mut registry,
                "requests",
                "Requests by route and status",
                Family::default(),
            ),
            failures: added(
                &mut registry,
                "failures",
                "Failed requests by error code",
                Family::default(),
            ),
            request_seconds: added(
                &mut registry,
                "request_seconds",
                "Time a request, by route",
                durations(),
            ),
            stage_seconds: added(
                &mut registry,
                "stage_seconds",
                "Time a shape, by stage",
                durations(),
            ),
            views: added(
                &mut registry,
                "views",
                "Views a shape",
                Histogram::new([1.0, 2.0, 3.0, 4.0, 6.0, 8.0, 12.0, 20.0]),
            ),
            queue_requests: added(
                &mut registry,
                "queue_requests",
                "Requests under way",
                Gauge::default(),
            ),
            queue_bytes: added(
                &mut registry,
                "queue_bytes",
                "Bytes of their bodies",
                Gauge::default(),
            ),
            missing_models: added(
                &mut registry,
                "missing_models",
                "Second models that could not be had at the last try",
                Gauge::default(),
            ),
            registry,
        }
    }

    pub fn request(&self, route: &str, status: u16, code: Option<&str>, seconds: f64) {
        let route = ("route", route.to_owned());
        self.requests
            .get_or_create(&[route.clone(), ("status", status.to_string())])
            .inc();
        self.request_seconds
            .get_or_create(&[route])
            .observe(seconds);
        if let Some(code) = code {
            self.failures
                .get_or_create(&[("code", code.to_owned())])
                .inc();
        }
    }

    pub fn stage(&self, stage: &str, seconds: f64) {
        self.stage_seconds
            .get_or_create(&[("stage", stage.to_owned())])
            .observe(seconds);
    }

    pub fn shape(&self, prediction: &Prediction) {
        self.views.observe(prediction.views.len() as f64);
        self.stage("read", prediction.timings.read_secs);
        self.stage("render", prediction.timings.render_secs);
        self.stage("embed", prediction.timings.embed_secs);
    }

    pub fn text(&self, load: Load, missing_models: usize) -> String {
        self.missing_models.set(missing_models as i64);
        self.queue_requests.set(load.requests as i64);
        self.queue_bytes.set(load.bytes as i64);
        let mut text = String::new();
        encode(&mut text, &self.registry).expect("writing to a string cannot fail");
        text
    }
}

fn added<M: prometheus_client::registry::Metric + Clone>(
    registry: &mut Registry,
    name: &str,
    help: &str,
    metric: M,
) -> M {
    registry.register(name, help, metric.clone());
    metric
}
