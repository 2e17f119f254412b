//! The companion: the API, and the viewer that reads it. Knows no SQL.

mod access;
mod api;
pub mod bundle;
mod reading;
mod refusal;
mod schema;
mod shelf;
mod views;
mod writing;

use std::{io, net::SocketAddr, sync::Arc, time::SystemTime};

pub use access::{Access, settings};
use axum::{
    Router,
    extract::Path,
    http::{HeaderValue, header},
    middleware,
    response::Redirect,
    routing::get,
    serve::ListenerExt,
};
use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD};
use graph::{Question, Reply};
use model::{Query, Time};
use refusal::Refused;
use shelf::Shelf;
use store::{Store, Views};
use tokio::net::TcpListener;
use tower_http::set_header::SetResponseHeaderLayer;
use writing::Intake;

pub struct Companion {
    store: Arc<Store>,
    intake: Intake,
    shelf: Shelf,
    access: Arc<Access>,
    /// Whether it serves the example hosts, which name the demo's assets.
    pub has_examples: bool,
}

impl Companion {
    pub fn new(store: Arc<Store>, views: Views, access: Access) -> Self {
        Self {
            intake: Intake::new(store.clone()),
            store,
            shelf: Shelf::new(views),
            access: access.into(),
            has_examples: false,
        }
    }

    /// Serves until the process ends.
    pub async fn serve(self, listener: TcpListener) -> io::Result<()> {
        let (access, always) = (self.access.clone(), SetResponseHeaderLayer::overriding);
        let short_link = async |Path(id): Path<String>| {
            Redirect::temporary(&format!(
                "../?view={}",
                form_urlencoded::byte_serialize(id.as_bytes()).collect::<String>()
            ))
        };
        let routes = Router::new()
            .route("/", get(bundle::file).layer(middleware::from_fn_with_state(access.clone(), access::sign_in_first)))
            .route(if self.has_examples { "/{*name}" } else { "/{name}" }, get(bundle::file))
            .route("/v/{id}", get(short_link))
            .route("/auth/login", get(access::oidc::start))
            .route("/auth/callback", get(access::oidc::finish))
            .with_state(access.clone())
            .nest_service("/api/v1", api::routes(self.into()))
            .layer(always(header::X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff")))
            .layer(always(header::REFERRER_POLICY, HeaderValue::from_static("same-origin")))
            .layer(always(header::CONTENT_SECURITY_POLICY, access::sites::content_policy(access.settings())));
        // Without this, the end of a reply can wait 40 ms for the acknowledgement of its start.
        let listener = listener.tap_io(|stream| _ = stream.set_nodelay(true));
        axum::serve(listener, routes.into_make_service_with_connect_info::<SocketAddr>()).await
    }

    /// Asks the store, or a frozen view, and then gives that view's pins too if the reader may see all of its cards.
    async fn ask(&self, question: &Question, query: &Query, frozen: Option<&str>) -> Result<(Reply, Vec<u8>), Refused> {
        let Some(id) = frozen else { return Ok((self.store.ask(question, query).await?, Vec::new())) };
        let (frozen, is_open) = self.shelf.frozen(id, &query.moment.clearance)?;
        Ok((frozen.snapshot.ask(question, query).await?, if is_open { frozen.pins.clone() } else { Vec::new() }))
    }
}

pub fn now() -> Time {
    Time::from_micros(SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_micros() as i64)
}

/// So many random bytes, in letters that need no escaping anywhere.
fn random_word(bytes: usize) -> String {
    let mut random = vec![0; bytes];
    getrandom::fill(&mut random).expect("the system has a source of randomness");
    BASE64_URL_SAFE_NO_PAD.encode(random)
}
