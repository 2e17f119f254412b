//! The schema of the claim format, which the OpenAPI description has in parts.

use axum::Json;
use formats::claims::Claims;
use serde_json::{Value, json};
use utoipa::{PartialSchema, ToSchema};

/// The JSON Schema of Watershed's own format.
#[utoipa::path(get, path = "/api/v1/claims/schema.json", responses((status = 200, description = "Draft 2020-12", body = Object)))]
pub async fn of_claims() -> Json<Value> {
    let mut parts = Vec::new();
    Claims::schemas(&mut parts);
    let mut schema = json!(Claims::schema());
    schema["$schema"] = json!("https://json-schema.org/draft/2020-12/schema");
    schema["$defs"] = parts.into_iter().map(|(name, part)| (name, json!(part))).collect();
    Json(
        serde_json::from_str(&schema.to_string().replace("#/components/schemas/", "#/$defs/"))
            .expect("it is JSON still"),
    )
}
