use std::collections::BTreeMap;

use axum::{
    Json,
    body::Body,
    extract::{Path, Query},
    http::StatusCode,
};
use domain::{Code, Error};
use futures::TryStreamExt;
use serde::Deserialize;
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::routes;
use wire::import::{
    ConfigureRequest, Import, ImportList, MappingList, Reference, RunRequest, Settings,
    UploadHeader,
};

use super::{IMPORT, READ, flow, flow::on_owner};
use crate::{Reply, Routes, Visit};

pub fn routes(routes: &mut Routes) {
    routes.api_upload("imports.upload", IMPORT, routes!(upload));
    routes.api("imports.run", IMPORT, routes!(run));
    routes.api("imports.list", READ, routes!(list));
    routes.api("imports.show", READ, routes!(show));
    routes.api("imports.download", READ, routes!(download));
    routes.api("imports.configure", IMPORT, routes!(configure));
    routes.api("imports.undo", IMPORT, routes!(undo));
    routes.api("imports.discard", IMPORT, routes!(discard));
    routes.api("imports.mappings", IMPORT, routes!(mappings));
    routes.api("imports.forget_mapping", IMPORT, routes!(forget_mapping));
}

/// Upload a file, and preview or commit it
///
/// The body is the file, up to 1 GiB. Any other parameter is a reading option, such as `currency`,
/// `date_format` or `column.amount`.
#[utoipa::path(
    post, path = "/api/v1/imports",
    params(
        ("kind" = String, Query, description = "Such as `statement`, `ledger`, `prices` or `fx-rates`"),
        ("file_name" = Option<String>, Query),
        ("account" = Option<String>, Query, description = "A bank account's id, number or name"),
        ("instrument" = Option<String>, Query),
        ("venue" = Option<String>, Query),
        ("commit" = Option<bool>, Query, description = "Import it at once"),
        ("preview" = Option<bool>, Query, description = "With `false`, only store it"),
        ("skip_rejected" = Option<bool>, Query, description = "Commit even if some rows cannot be read"),
        ("save_mapping" = Option<bool>, Query, description = "Keep the options for files with the same header"),
        ("reconcile" = Option<bool>, Query, description = "Let the engine confirm what the policy allows"),
    ),
    request_body(content = String, content_type = "application/octet-stream"),
    responses((status = 200, body = Import)),
)]
async fn upload(
    visit: Visit,
    Query(mut query): Query<BTreeMap<String, String>>,
    file: Body,
) -> Reply<Json<Import>> {
    let mut flag =
        |name, default| query.remove(name).map_or(Ok(default), |value| flow::flag(name, &value));
    let (commit, preview, skip_rejected) =
        (flag("commit", false)?, flag("preview", true)?, flag("skip_rejected", false)?);
    let [kind, file_name] =
        ["kind", "file_name"].map(|name| query.remove(name).unwrap_or_default());
    let header = UploadHeader { kind, file_name, settings: Some(flow::settings(query)?) };
    let file = file
        .into_data_stream()
        .map_err(|error| Error::new(Code::InvalidRequest, error.to_string()));
    let stored = flow::upload(&visit, header, file).await?;
    if !commit && !preview {
        return Ok(Json(stored));
    }
    let request =
        RunRequest { ids: vec![stored.id.clone()], commit, skip_rejected, in_background: false };
    match on_owner!(&visit, run, request).await {
        Ok(ran) => Ok(Json(ran.imports.into_iter().next().unwrap_or(stored))),
        // A refused request leaves nothing behind. Should this fail too, the file expires.
        Err(error) => {
            let reference = Reference { id: stored.id };
            let _ = on_owner!(&visit, discard, reference).await;
            Err(error.into())
        }
    }
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct ImportRun {
    /// Stored files of one kind, in the order to read them.
    ids: Vec<String>,
    /// Without this, they are only previewed.
    #[serde(default)]
    commit: bool,
    #[serde(default)]
    skip_rejected: bool,
    /// Answer within two seconds. An import that still has `progress` is under way.
    #[serde(default)]
    in_background: bool,
}

/// Preview or commit stored files, all or none
#[utoipa::path(post, path = "/api/v1/imports/run", responses((status = 200, body = ImportList)))]
async fn run(visit: Visit, Json(run): Json<ImportRun>) -> Reply<Json<ImportList>> {
    let ImportRun { ids, commit, skip_rejected, in_background } = run;
    let request = RunRequest { ids, commit, skip_rejected, in_background };
    Ok(Json(on_owner!(&visit, run, request).await?))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Older {
    /// The last id of the previous page.
    before: Option<String>,
}

/// List the latest 200 imports
#[utoipa::path(get, path = "/api/v1/imports", params(Older), responses((status = 200, body = ImportList)))]
async fn list(visit: Visit, Query(Older { before }): Query<Older>) -> Reply<Json<ImportList>> {
    Ok(Json(ImportList { imports: flow::list(&visit, before, 200).await? }))
}

/// Show an import, with its progress or its outcome
#[utoipa::path(get, path = "/api/v1/imports/{id}", params(("id" = String, Path)), responses((status = 200, body = Import)))]
async fn show(visit: Visit, Path(id): Path<String>) -> Reply<Json<Import>> {
    let reference = Reference { id };
    Ok(Json(on_owner!(&visit, get, reference).await?))
}

/// Download the original file
#[utoipa::path(get, path = "/api/v1/imports/{id}/file", params(("id" = String, Path)), responses((status = 200, content_type = "application/octet-stream")))]
pub(super) async fn download(visit: Visit, Path(id): Path<String>) -> Reply {
    Ok(flow::download(&visit, id).await?)
}

/// Change how a stored file is to be read
#[utoipa::path(put, path = "/api/v1/imports/{id}/settings", params(("id" = String, Path)), responses((status = 200, body = Import)))]
async fn configure(
    visit: Visit,
    Path(id): Path<String>,
    Json(settings): Json<Settings>,
) -> Reply<Json<Import>> {
    let request = ConfigureRequest { id, settings: Some(settings) };
    Ok(Json(on_owner!(&visit, configure, request).await?))
}

/// Undo an import on which nothing depends
#[utoipa::path(post, path = "/api/v1/imports/{id}/undo", params(("id" = String, Path)), responses((status = 200, body = Import)))]
async fn undo(visit: Visit, Path(id): Path<String>) -> Reply<Json<Import>> {
    let reference = Reference { id };
    Ok(Json(on_owner!(&visit, undo, reference).await?))
}

/// Delete a file that was never committed
#[utoipa::path(delete, path = "/api/v1/imports/{id}", params(("id" = String, Path)), responses((status = 204)))]
async fn discard(visit: Visit, Path(id): Path<String>) -> Reply<StatusCode> {
    let reference = Reference { id };
    on_owner!(&visit, discard, reference).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// List saved mappings
#[utoipa::path(get, path = "/api/v1/import-mappings", responses((status = 200, body = MappingList)))]
async fn mappings(visit: Visit) -> Reply<Json<MappingList>> {
    Ok(Json(MappingList { mappings: flow::mappings(&visit).await? }))
}

/// Forget a saved mapping
#[utoipa::path(delete, path = "/api/v1/import-mappings/{id}", params(("id" = String, Path)), responses((status = 204)))]
async fn forget_mapping(visit: Visit, Path(id): Path<String>) -> Reply<StatusCode> {
    let reference = Reference { id };
    on_owner!(&visit, forget_mapping, reference).await?;
    Ok(StatusCode::NO_CONTENT)
}
