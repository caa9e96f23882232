//! What every HTTP client of shapeclip starts from.

use std::sync::Arc;

use ureq::Agent;
use ureq::config::ConfigBuilder;
use ureq::tls::{RootCerts, TlsConfig};
use ureq::typestate::AgentScope;

/// Trusts the system's certificates, names the program, and leaves each status to the caller.
pub fn http_config() -> ConfigBuilder<AgentScope> {
    #[allow(
        deprecated,
        reason = "it lacks only post-quantum key exchange, and builds with a C compiler alone"
    )]
    let cryptography = rustls::crypto::ring::default_provider();
    let tls = TlsConfig::builder()
        .root_certs(RootCerts::PlatformVerifier)
        .unversioned_rustls_crypto_provider(Arc::new(cryptography));
    Agent::config_builder()
        .tls_config(tls.build())
        .user_agent(concat!("shapeclip/", env!("CARGO_PKG_VERSION")))
        .http_status_as_error(false)
}
