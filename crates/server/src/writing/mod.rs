//! The routes that change lineage. Promise: a success is answered only after its commit.

mod body;
pub mod events;
pub mod imports;
mod queue;

use std::sync::Arc;

use axum::{
    extract::FromRequestParts,
    http::{StatusCode, request::Parts},
};
use body::Bodies;
use formats::{Described, Options};
use model::{Clearance, Context};
use queue::Queue;
use store::Store;
use tokio::sync::Mutex;

use crate::{
    Companion,
    access::{Identity, Role},
    refusal::Refused,
};

/// For clients that can set a header and not a parameter.
const CONTEXT_HEADER: &str = "x-watershed-context";

pub struct Intake {
    bodies: Bodies,
    queue: Queue,
    described: Described,
    /// Each may take a gigabyte, so they go one at a time.
    importing: Mutex<()>,
}

/// A request by one who may write.
pub struct Writer {
    companion: Arc<Companion>,
    name: Option<String>,
    clearance: Clearance,
    options: Options,
}

#[derive(utoipa::IntoParams)]
#[into_params(parameter_in = Query)]
#[expect(dead_code, reason = "it only describes parameters that `Writer` reads")]
pub struct Naming {
    /// Where the runs took place, such as `staging`. The header `X-Watershed-Context` says the same.
    context: Option<String>,
    /// The warehouse's namespace, for what does not name its server.
    namespace: Option<String>,
    /// `FROM=TO`: a database or `database.schema`, and its name in production.
    map: Option<Vec<String>>,
}

impl Intake {
    pub fn new(store: Arc<Store>) -> Self {
        Self {
            described: Described::default(),
            bodies: Bodies::new(),
            queue: Queue::new(store),
            importing: Mutex::default(),
        }
    }
}

impl Writer {
    /// A file or a retraction can take away what any namespace has.
    fn check_unrestricted(&self) -> Result<(), Refused> {
        let cause = "a token that is limited to some namespaces may only send OpenLineage events";
        self.clearance.is_full().then_some(()).ok_or_else(|| Refused::new(StatusCode::FORBIDDEN, cause))
    }
}

impl FromRequestParts<Arc<Companion>> for Writer {
    type Rejection = Refused;

    async fn from_request_parts(request: &mut Parts, companion: &Arc<Companion>) -> Result<Self, Refused> {
        let Identity { name, clearance, role, .. } = request.extensions.remove().expect("the API is guarded");
        if role != Role::Writer {
            return Err(Refused::new(StatusCode::FORBIDDEN, "changing lineage takes a write token"));
        }
        let context =
            request.headers.get(CONTEXT_HEADER).map(|it| Context::new(&String::from_utf8_lossy(it.as_bytes())));
        let mut options = Options { context: context.unwrap_or_default(), ..Options::new(crate::now()) };
        for (name, value) in form_urlencoded::parse(request.uri.query().unwrap_or_default().as_bytes()) {
            match &*name {
                "context" => options.context = Context::new(&value),
                "namespace" => options.namespace = Some(value.into_owned()).filter(|it| !it.is_empty()),
                "map" => options.relocations.push(
                    formats::relocation(&value).map_err(|cause| Refused::bad(format!("parameter `map`: {cause}")))?,
                ),
                // A misspelled `context` would put a failure in staging into production.
                _ => {
                    return Err(Refused::bad(format!(
                        "`{name}` is not a parameter; these are: context, namespace, map"
                    )));
                }
            }
        }
        Ok(Self { companion: companion.clone(), name, clearance, options })
    }
}
