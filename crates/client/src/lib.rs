//! Outgoing HTTP. Knows no lineage rules. Promise: nothing goes unencrypted past this machine unless that is asked
//! for, and nothing waits for ever.

mod companion;

use std::{sync::Arc, time::Duration};

pub use companion::{Companion, RemoteError};
use serde::de::DeserializeOwned;
use ureq::{
    Agent,
    tls::{RootCerts, TlsConfig},
};
use url::{Host, Url};

const TIMEOUT: Duration = Duration::from_secs(10);

#[derive(Debug, thiserror::Error)]
#[error("{url}: {cause}")]
pub struct Failure {
    url: String,
    cause: String,
}

pub async fn get<T: DeserializeOwned + Send + 'static>(url: &str) -> Result<T, Failure> {
    exchange(url, |agent, url| agent.get(url).call()).await
}

pub async fn post_form<T: DeserializeOwned + Send + 'static>(
    url: &str,
    authorization: Option<String>,
    form: Vec<(&'static str, String)>,
) -> Result<T, Failure> {
    exchange(url, move |agent, url| {
        authorization.iter().fold(agent.post(url), |post, value| post.header("authorization", value)).send_form(form)
    })
    .await
}

/// Whether it is HTTPS, or stays on this machine.
pub fn is_safe(url: &Url) -> bool {
    let is_loopback = match url.host() {
        Some(Host::Domain(name)) => name == "localhost",
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        None => false,
    };
    url.scheme() == "https" || url.scheme() == "http" && is_loopback
}

async fn exchange<T: DeserializeOwned + Send + 'static>(
    url: &str,
    send: impl FnOnce(Agent, &str) -> Result<ureq::http::Response<ureq::Body>, ureq::Error> + Send + 'static,
) -> Result<T, Failure> {
    let failed = |cause: String| Failure { url: url.to_owned(), cause };
    let target = Url::parse(url).ok().filter(is_safe).ok_or_else(|| failed("it is not an https URL".into()))?;
    let agent = agent(&target, TIMEOUT);
    let read = move || {
        let mut response = send(agent, target.as_str()).map_err(|error| error.to_string())?;
        if !response.status().is_success() {
            let reply = response.body_mut().read_to_string().unwrap_or_default();
            return Err(format!("status {}: {reply:.200}", response.status().as_u16()));
        }
        response.body_mut().read_json().map_err(|error| error.to_string())
    };
    tokio::task::spawn_blocking(read).await.expect("a request does not panic").map_err(failed)
}

fn agent(target: &Url, patience: Duration) -> Agent {
    #[expect(deprecated, reason = "the Neo4j driver brings ring, and the other provider is a long C build")]
    let tls = TlsConfig::builder()
        .root_certs(RootCerts::PlatformVerifier)
        .unversioned_rustls_crypto_provider(Arc::new(rustls::crypto::ring::default_provider()));
    let config =
        Agent::config_builder().timeout_global(Some(patience)).http_status_as_error(false).tls_config(tls.build());
    let config = if target.scheme() == "https" { config.https_only(true) } else { config.proxy(None).max_redirects(0) };
    config.build().into()
}
