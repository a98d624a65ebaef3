//! What the import pages' forms do.

use axum::{
    Form,
    extract::{Multipart, Path, multipart::MultipartError},
    response::{IntoResponse, Redirect, Response},
};
use domain::{Code, Error, Result};
use futures::TryStreamExt;
use serde::Deserialize;
use wire::import::{ConfigureRequest, Import, Reference, RunRequest, UploadHeader};

use super::{PATH, flow, flow::on_owner, mapping};
use crate::{Reply, Visit};

/// The fields before the file, which are held in memory.
const MOST_FIELDS: usize = 16;
const FIELD_BYTES: usize = 1024;

pub async fn upload(visit: Visit, form: Multipart) -> Response {
    match store(&visit, form).await {
        Ok(stored) => run(&visit, stored.id, false, false).await,
        Err(error) => visit.refused(PATH, error),
    }
}

async fn store(visit: &Visit, mut form: Multipart) -> Result<Import> {
    let malformed = |error: MultipartError| Error::new(Code::InvalidRequest, error.body_text());
    let (mut kind, mut pairs) = (String::new(), Vec::new());
    for _ in 0..MOST_FIELDS {
        let Some(mut field) = form.next_field().await.map_err(malformed)? else { break };
        if let Some(file_name) = field.file_name().map(str::to_owned) {
            let header = UploadHeader { kind, file_name, settings: Some(flow::settings(pairs)?) };
            return flow::upload(visit, header, field.map_err(malformed)).await;
        }
        let mut value = Vec::new();
        while let Some(chunk) = field.chunk().await.map_err(malformed)? {
            value.extend(chunk);
            if value.len() > FIELD_BYTES {
                return Err(Error::invalid(format!("A field may hold {FIELD_BYTES} bytes.")));
            }
        }
        let value = String::from_utf8_lossy(&value).into_owned();
        match field.name().unwrap_or_default() {
            "kind" => kind = value,
            ui::CSRF_FIELD => {}
            name => pairs.push((name.to_owned(), value)),
        }
    }
    Err(Error::invalid("Choose a file."))
}

pub async fn configure(
    visit: Visit,
    Path(id): Path<String>,
    Form(form): Form<Vec<(String, String)>>,
) -> Reply {
    let reference = Reference { id };
    let import = on_owner!(&visit, get, reference).await?;
    let configured = async {
        let settings = Some(mapping::settings(&import, form)?);
        let request = ConfigureRequest { id: import.id.clone(), settings };
        on_owner!(&visit, configure, request).await
    };
    Ok(match configured.await {
        Ok(import) => run(&visit, import.id, false, false).await,
        Err(error) => visit.refused(&page_of(&import.id), error),
    })
}

#[derive(Deserialize)]
pub struct Commit {
    #[serde(default)]
    skip_rejected: bool,
}

pub async fn commit(
    visit: Visit,
    Path(id): Path<domain::ImportId>,
    Form(form): Form<Commit>,
) -> Response {
    run(&visit, id.to_string(), true, form.skip_rejected).await
}

async fn run(visit: &Visit, id: String, commit: bool, skip_rejected: bool) -> Response {
    let page = page_of(&id);
    let request = RunRequest { ids: vec![id], commit, skip_rejected, in_background: true };
    match on_owner!(visit, run, request).await {
        Ok(ran) if ran.imports.iter().all(|import| import.status == "committed") => {
            visit.done(&page, "The file was imported.")
        }
        Ok(_) => Redirect::to(&page).into_response(),
        // The page gives the file's fault in full.
        Err(error) if error.code == Code::InvalidFile => {
            visit.refused(&page, Error::new(error.code, "Nothing was imported."))
        }
        Err(error) => visit.refused(&page, error),
    }
}

pub async fn undo(visit: Visit, Path(id): Path<domain::ImportId>) -> Response {
    let reference = Reference { id: id.to_string() };
    let page = page_of(&reference.id);
    match on_owner!(&visit, undo, reference).await {
        Ok(_) => visit.done(&page, "The import was undone."),
        Err(error) => visit.refused(&page, error),
    }
}

pub async fn discard(visit: Visit, Path(id): Path<String>) -> Reply {
    let reference = Reference { id };
    on_owner!(&visit, discard, reference).await?;
    Ok(visit.done(PATH, "The file was discarded."))
}

pub async fn forget_mapping(visit: Visit, Path(id): Path<String>) -> Reply {
    let reference = Reference { id };
    on_owner!(&visit, forget_mapping, reference).await?;
    Ok(visit.done(PATH, "The mapping was forgotten."))
}

fn page_of(id: &str) -> String {
    format!("{PATH}/{id}")
}
