//! The companion: the API, and the viewer that reads it. Knows no SQL.

mod access;
mod api;
mod bundle;

use std::{io, sync::Arc};

use axum::{
    Router,
    http::{HeaderValue, header},
    middleware,
};
use store::Store;
use tokio::net::TcpListener;
use tower_http::set_header::SetResponseHeaderLayer;

/// Serves until the process ends.
pub async fn serve(listener: TcpListener, store: Arc<Store>) -> io::Result<()> {
    let no_sniffing = HeaderValue::from_static("nosniff");
    let routes = Router::new()
        .nest("/api/v1", api::routes(store))
        .merge(bundle::routes())
        .layer(middleware::from_fn(access::require_loopback_host))
        .layer(SetResponseHeaderLayer::overriding(header::X_CONTENT_TYPE_OPTIONS, no_sniffing));
    // Without this, the end of a reply can wait 40 ms for the acknowledgement of its start.
    axum::serve(axum::serve::ListenerExt::tap_io(listener, |stream| _ = stream.set_nodelay(true)), routes).await
}
