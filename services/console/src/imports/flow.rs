//! The calls that the pages and the admin API share.

use axum::{
    body::{Body, Bytes},
    http::header,
    response::{IntoResponse, Response},
};
use domain::{Code, Error, Result};
use futures::{Stream, StreamExt, TryStreamExt, stream};
use wire::{
    Link,
    import::{imports_client::ImportsClient, upload_part::Part, *},
};

use crate::{Links, Visit};

type Client = ImportsClient<Link>;

pub struct Kind {
    pub name: &'static str,
    pub title: &'static str,
    owner: Owner,
}

#[derive(Clone, Copy, PartialEq)]
enum Owner {
    Recon,
    MarketData,
}

pub const KINDS: &[Kind] = &[
    Kind { name: "statement", title: "Bank statement", owner: Owner::Recon },
    Kind { name: "ledger", title: "Ledger", owner: Owner::Recon },
    Kind { name: "prices", title: "Prices", owner: Owner::MarketData },
    Kind { name: "fx-rates", title: "Exchange rates", owner: Owner::MarketData },
];

impl Owner {
    const ALL: &[Self] = &[Self::Recon, Self::MarketData];

    fn client(self, links: &Links) -> Client {
        ImportsClient::new(match self {
            Self::Recon => links.recon.clone(),
            Self::MarketData => links.market_data.clone(),
        })
    }
}

pub fn kind(name: &str) -> Result<&'static Kind> {
    KINDS.iter().find(|kind| kind.name == name).ok_or_else(|| {
        let known: Vec<_> = KINDS.iter().map(|kind| kind.name).collect();
        Error::invalid(format!("The kind of file must be one of: {}.", known.join(", ")))
    })
}

pub fn title(name: &str) -> &str {
    kind(name).map_or(name, |kind| kind.title)
}

/// Whether files of this kind add lines to a bank account.
pub fn has_lines(name: &str) -> bool {
    kind(name).is_ok_and(|kind| kind.owner == Owner::Recon)
}

/// Sorts plain names and values, from a query or a form, into an import's settings.
pub fn settings(pairs: impl IntoIterator<Item = (String, String)>) -> Result<Settings> {
    let mut settings = Settings::default();
    for (name, value) in pairs {
        match name.as_str() {
            "account" => settings.account = Some(value),
            "instrument" => settings.instrument = Some(value),
            "venue" => settings.venue = Some(value),
            "save_mapping" => settings.save_mapping = flag(&name, &value)?,
            "reconcile" => settings.reconcile = flag(&name, &value)?,
            _ => drop(settings.options.insert(name, value)),
        }
    }
    Ok(settings)
}

pub fn flag(name: &str, value: &str) -> Result<bool> {
    wire::parse(name, value)
}

/// Asks each service in turn, until one knows the id.
pub async fn owner_of<T, F>(visit: &Visit, ask: impl Fn(Client) -> F) -> Result<T>
where
    F: Future<Output = wire::Reply<T>>,
{
    let mut refusal = Error::not_found("That import or mapping");
    for owner in Owner::ALL {
        match ask(owner.client(visit.links())).await.map_err(Error::from) {
            Ok(reply) => return Ok(reply.into_inner()),
            Err(error) if error.code == Code::Unavailable => refusal = error,
            Err(error) if error.code == Code::NotFound => {}
            Err(error) => return Err(error),
        }
    }
    Err(refusal)
}

/// Calls one of the RPCs that name an import, on the service that has it.
macro_rules! on_owner {
    ($visit:expr, $rpc:ident, $message:expr) => {
        $crate::imports::flow::owner_of($visit, |mut client| {
            let request = $visit.request($message.clone());
            async move { client.$rpc(request).await }
        })
    };
}
pub(super) use on_owner;

/// Stores a file as it arrives. If the sender breaks off, the service keeps none of it.
pub async fn upload(
    visit: &Visit,
    header: UploadHeader,
    file: impl Stream<Item = Result<Bytes>>,
) -> Result<Import> {
    let mut client = kind(&header.kind)?.owner.client(visit.links());
    let (sender, mut receiver) = tokio::sync::mpsc::channel(4);
    let send = async move {
        let (start, end) =
            (stream::iter([Ok(Part::Header(header))]), stream::iter([Ok(Part::End(Done {}))]));
        let mut parts =
            std::pin::pin!(start.chain(file.map_ok(|bytes| Part::Data(bytes.into()))).chain(end));
        while let Some(part) = parts.try_next().await?
            && sender.send(UploadPart { part: Some(part) }).await.is_ok()
        {}
        Ok::<_, Error>(())
    };
    let parts = stream::poll_fn(move |context| receiver.poll_recv(context));
    let stored = async { Ok(client.upload(visit.request(parts)).await?) };
    Ok(tokio::try_join!(send, stored)?.1.into_inner())
}

/// Newest first.
pub async fn list(visit: &Visit, before: Option<String>, limit: u32) -> Result<Vec<Import>> {
    let mut imports = Vec::new();
    for owner in Owner::ALL {
        let request = visit.request(ListRequest { before: before.clone(), limit });
        imports.extend(owner.client(visit.links()).list(request).await?.into_inner().imports);
    }
    imports.sort_by(|a, b| b.id.cmp(&a.id));
    imports.truncate(limit as usize);
    Ok(imports)
}

pub async fn mappings(visit: &Visit) -> Result<Vec<Mapping>> {
    let mut mappings = Vec::new();
    for owner in Owner::ALL {
        let request = visit.request(ListMappingsRequest {});
        mappings.extend(
            owner.client(visit.links()).list_mappings(request).await?.into_inner().mappings,
        );
    }
    Ok(mappings)
}

/// The original, as a download that a browser will never show as a page.
pub async fn download(visit: &Visit, id: String) -> Result<Response> {
    let reference = Reference { id };
    let name = on_owner!(visit, get, reference).await?.file_name;
    let name = name.replace(|c: char| !c.is_ascii_alphanumeric() && !"._- ".contains(c), "_");
    let chunks =
        on_owner!(visit, download, reference).await?.map(|chunk| chunk.map(|chunk| chunk.data));
    let headers = [
        (header::CONTENT_TYPE, "application/octet-stream".to_owned()),
        (header::CONTENT_DISPOSITION, format!("attachment; filename=\"{name}\"")),
    ];
    Ok((headers, Body::from_stream(chunks)).into_response())
}
