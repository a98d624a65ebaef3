use std::{
    sync::{Arc, Mutex},
    time::Duration,
};

use domain::{Caller, Error, Event, ImportId, Result};
use futures::{StreamExt, TryStreamExt, stream::BoxStream};
use sqlx::types::Json;
use tonic::{Request, Response, Status, Streaming};
use wire::{
    Reply,
    import::{
        Chunk, ConfigureRequest, Done, Import, ImportList, ListMappingsRequest, ListRequest,
        MappingList, Progress, Reference, RunRequest, UploadPart, imports_server::Imports,
    },
};

use crate::{Flow, mappings, originals, run::Run, store};

const FILES_PER_RUN: usize = 1000;
const LONGEST_LIST: u32 = 201;
/// Work that ends within this is answered as done, even when it may go on in the background.
const MOMENT: Duration = Duration::from_secs(2);

#[tonic::async_trait]
impl Imports for Flow {
    type DownloadStream = BoxStream<'static, Result<Chunk, Status>>;

    async fn upload(&self, request: Request<Streaming<UploadPart>>) -> Reply<Import> {
        let (caller, parts) = wire::open(request)?;
        let id = self.receive(&caller, parts).await?;
        Ok(Response::new(self.show(&caller, id).await?))
    }

    async fn configure(&self, request: Request<ConfigureRequest>) -> Reply<Import> {
        let (caller, ConfigureRequest { id, settings }) = wire::open(request)?;
        let (id, settings) = (wire::parse("id", &id)?, originals::checked(settings)?);
        let mut tx = self.db.begin(&caller).await?;
        store::lock(&mut tx, id).await?.ensure_idle(tx.now())?;
        let update = "update imports set settings = $2, settled = true, status = 'stored',
                             outcome = null, problem = null, busy_until = null where id = $1";
        let update = sqlx::query(update).bind(id).bind(Json(settings));
        update.execute(&mut *tx).await.map_err(Error::from)?;
        tx.commit(Event::change("import.configured").fact("import_id", id)).await?;
        Ok(Response::new(self.show(&caller, id).await?))
    }

    async fn run(&self, request: Request<RunRequest>) -> Reply<ImportList> {
        let (caller, RunRequest { ids, commit, skip_rejected, in_background }) =
            wire::open(request)?;
        let ids = distinct_ids(&ids)?;
        let progress = Progress { committing: commit, ..Progress::default() };
        let files = ids.iter().map(|id| (*id, Arc::new(Mutex::new(progress)))).collect();
        let run = Run { caller: caller.clone(), commit, skip_rejected, files };
        self.announce(&run).await?;
        let work = self.tasks.spawn(self.clone().carry_out(run));
        let patience = if in_background { MOMENT } else { Duration::MAX };
        if let Ok(ended) = tokio::time::timeout(patience, work).await {
            ended.map_err(Error::internal)??;
        }
        let mut imports = Vec::new();
        for id in ids {
            imports.push(self.show(&caller, id).await?);
        }
        Ok(Response::new(ImportList { imports }))
    }

    async fn undo(&self, request: Request<Reference>) -> Reply<Import> {
        let (caller, id) = referenced(request)?;
        self.turns.take(caller.tenant, self.take_back(&caller, id)).await?;
        Ok(Response::new(self.show(&caller, id).await?))
    }

    async fn discard(&self, request: Request<Reference>) -> Reply<Done> {
        let (caller, id) = referenced(request)?;
        let mut tx = self.db.begin(&caller).await?;
        store::lock(&mut tx, id).await?.ensure_idle(tx.now())?;
        let delete = sqlx::query("delete from imports where id = $1").bind(id);
        delete.execute(&mut *tx).await.map_err(Error::from)?;
        tx.commit(Event::change("import.discarded").fact("import_id", id)).await?;
        Ok(Response::new(Done {}))
    }

    async fn get(&self, request: Request<Reference>) -> Reply<Import> {
        let (caller, id) = referenced(request)?;
        Ok(Response::new(self.show(&caller, id).await?))
    }

    async fn list(&self, request: Request<ListRequest>) -> Reply<ImportList> {
        let (caller, ListRequest { before, limit }) = wire::open(request)?;
        let before = wire::parse_optional("before", &before)?;
        let mut read = self.db.read(caller.tenant).await?;
        let stored = store::list(&mut read, before, limit.min(LONGEST_LIST)).await?;
        let imports = stored.into_iter().map(|import| import.into_wire(self.db.now())).collect();
        Ok(Response::new(ImportList { imports }))
    }

    async fn download(&self, request: Request<Reference>) -> Reply<Self::DownloadStream> {
        let (caller, id) = referenced(request)?;
        self.show(&caller, id).await?;
        let chunks = originals::stream(self.db.clone(), caller.tenant, id);
        Ok(Response::new(chunks.map_ok(|data| Chunk { data }).err_into().boxed()))
    }

    async fn list_mappings(&self, request: Request<ListMappingsRequest>) -> Reply<MappingList> {
        let (caller, _) = wire::open(request)?;
        let mappings = mappings::list(&mut *self.db.read(caller.tenant).await?).await?;
        Ok(Response::new(MappingList { mappings }))
    }

    async fn forget_mapping(&self, request: Request<Reference>) -> Reply<Done> {
        let (caller, Reference { id }) = wire::open(request)?;
        let id = wire::parse("id", &id)?;
        mappings::forget(self.db.begin(&caller).await?, id).await?;
        Ok(Response::new(Done {}))
    }
}

impl Flow {
    async fn show(&self, caller: &Caller, id: ImportId) -> Result<Import> {
        let stored = store::get(&mut *self.db.read(caller.tenant).await?, id).await?;
        Ok(stored.into_wire(self.db.now()))
    }
}

fn referenced(request: Request<Reference>) -> Result<(Caller, ImportId)> {
    let (caller, Reference { id }) = wire::open(request)?;
    Ok((caller, wire::parse("id", &id)?))
}

fn distinct_ids(given: &[String]) -> Result<Vec<ImportId>> {
    if !(1..=FILES_PER_RUN).contains(&given.len()) {
        return Err(Error::invalid(format!("Give from 1 to {FILES_PER_RUN} imports.")));
    }
    let mut ids = Vec::new();
    for id in given {
        let id = wire::parse("ids", id)?;
        if !ids.contains(&id) {
            ids.push(id);
        }
    }
    Ok(ids)
}
