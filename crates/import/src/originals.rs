//! Each file exactly as it came, kept in Postgres in chunks.

use std::fs::File;

use chrono::TimeDelta;
use domain::{Caller, Code, Error, Event, ImportId, Result, TenantId};
use formats::{Options, limits::FILE_BYTES};
use futures::Stream;
use platform::{Db, Tx, secrets::hex};
use ring::digest;
use sqlx::{PgConnection, types::Json};
use tokio::io::{AsyncReadExt, AsyncSeekExt, AsyncWriteExt};
use tonic::Streaming;
use wire::import::{Settings, UploadHeader, UploadPart, upload_part::Part};

use crate::Flow;

const CHUNK_BYTES: u64 = 1 << 20;
const NAME_CHARACTERS: usize = 255;
/// How long, and up to what size in all, a tenant's uncommitted files are kept.
const UNCOMMITTED_DAYS: i64 = 7;
const UNCOMMITTED_BYTES: u64 = 10 * FILE_BYTES;

impl Flow {
    pub(crate) async fn receive(
        &self,
        caller: &Caller,
        mut parts: Streaming<UploadPart>,
    ) -> Result<ImportId> {
        let Some(Part::Header(UploadHeader { kind, file_name, settings })) =
            next(&mut parts).await?
        else {
            return Err(Error::internal("an upload with no header"));
        };
        self.table(&kind)?;
        let settings = checked(settings)?;
        // Spooled first, so that a slow sender holds no database connection.
        let (mut spool, bytes, sha256) = spool(parts).await?;
        let id = ImportId::generate();
        let mut tx = self.db.begin(caller).await?;
        make_room(&mut tx, bytes).await?;
        let insert = "insert into imports (id, kind, status, file_name, bytes, sha256, uploaded_by,
                                           uploaded_at, settings)
                      values ($1, $2, 'stored', $3, $4, $5, $6, $7, $8)";
        let insert = sqlx::query(insert).bind(id).bind(&kind).bind(plain_name(&file_name));
        let insert = insert.bind(bytes.cast_signed()).bind(&sha256).bind(&caller.email);
        insert.bind(tx.now()).bind(Json(settings)).execute(&mut *tx).await?;
        for position in 0..bytes.div_ceil(CHUNK_BYTES).cast_signed() {
            let mut data = Vec::with_capacity(CHUNK_BYTES as usize);
            (&mut spool).take(CHUNK_BYTES).read_to_end(&mut data).await.map_err(Error::internal)?;
            let insert =
                "insert into import_chunks (import_id, position, data) values ($1, $2, $3)";
            sqlx::query(insert).bind(id).bind(position).bind(data).execute(&mut *tx).await?;
        }
        let event = Event::change("import.stored").fact("import_id", id).fact("kind", kind);
        tx.commit(event.fact("bytes", bytes).fact("sha256", sha256)).await?;
        Ok(id)
    }
}

/// Refuses bad settings before any work is done, and gives the options their one spelling.
pub(crate) fn checked(settings: Option<Settings>) -> Result<Settings> {
    let mut settings = settings.unwrap_or_default();
    settings.options = Options::from_pairs(&settings.options)?.pairs().into_iter().collect();
    for given in [&mut settings.account, &mut settings.instrument, &mut settings.venue] {
        *given = given.as_deref().map(str::trim).filter(|text| !text.is_empty()).map(Into::into);
    }
    Ok(settings)
}

/// The file, on disk until its handle is dropped.
pub(crate) async fn open(db: &mut PgConnection, id: ImportId) -> Result<File> {
    let (mut file, mut position) = (temporary()?, 0);
    while let Some(data) = chunk(db, id, position).await? {
        file.write_all(&data).await.map_err(Error::internal)?;
        position += 1;
    }
    file.flush().await.map_err(Error::internal)?;
    Ok(file.into_std().await)
}

/// The file's bytes, with no connection held while a slow reader takes them.
pub(crate) fn stream(
    db: Db,
    tenant: TenantId,
    id: ImportId,
) -> impl Stream<Item = Result<Vec<u8>>> {
    futures::stream::try_unfold((db, 0), move |(db, position)| async move {
        let data = chunk(&mut *db.read(tenant).await?, id, position).await?;
        Ok(data.map(|data| (data, (db, position + 1))))
    })
}

async fn chunk(db: &mut PgConnection, id: ImportId, position: i32) -> Result<Option<Vec<u8>>> {
    let select = "select data from import_chunks where import_id = $1 and position = $2";
    Ok(sqlx::query_scalar(select).bind(id).bind(position).fetch_optional(db).await?)
}

async fn next(parts: &mut Streaming<UploadPart>) -> Result<Option<Part>> {
    Ok(parts.message().await?.and_then(|message| message.part))
}

fn temporary() -> Result<tokio::fs::File> {
    Ok(tempfile::tempfile().map_err(Error::internal)?.into())
}

async fn spool(mut parts: Streaming<UploadPart>) -> Result<(tokio::fs::File, u64, String)> {
    let mut file = tokio::io::BufWriter::with_capacity(CHUNK_BYTES as usize, temporary()?);
    let (mut bytes, mut hash) = (0, digest::Context::new(&digest::SHA256));
    loop {
        let data = match next(&mut parts).await? {
            Some(Part::Data(data)) => data,
            Some(Part::End(_)) => break,
            _ => return Err(Error::new(Code::InvalidRequest, "The upload was cut short.")),
        };
        bytes += data.len() as u64;
        if bytes > FILE_BYTES {
            let limit = format!("The file is larger than the limit of {} MiB.", FILE_BYTES >> 20);
            return Err(Error::new(Code::TooLarge, limit));
        }
        hash.update(&data);
        file.write_all(&data).await.map_err(Error::internal)?;
    }
    if bytes == 0 {
        return Err(Error::new(Code::InvalidFile, "The file is empty."));
    }
    file.rewind().await.map_err(Error::internal)?;
    Ok((file.into_inner(), bytes, hex(hash.finish())))
}

async fn make_room(tx: &mut Tx, bytes: u64) -> Result<()> {
    let expire = sqlx::query("delete from imports where committed_at is null and uploaded_at < $1");
    expire.bind(tx.now() - TimeDelta::days(UNCOMMITTED_DAYS)).execute(&mut **tx).await?;
    let waiting = "select coalesce(sum(bytes), 0)::bigint from imports where committed_at is null";
    let waiting: i64 = sqlx::query_scalar(waiting).fetch_one(&mut **tx).await?;
    if waiting.unsigned_abs() + bytes > UNCOMMITTED_BYTES {
        let limit = UNCOMMITTED_BYTES >> 30;
        let full = format!("Uncommitted files may take {limit} GiB. Commit or discard some first.");
        return Err(Error::new(Code::TooLarge, full));
    }
    Ok(())
}

/// The name without its folders or any control character.
fn plain_name(given: &str) -> String {
    let name = given.rsplit(['/', '\\']).next().unwrap_or_default();
    let name: String = name.chars().filter(|c| !c.is_control()).take(NAME_CHARACTERS).collect();
    if name.trim().is_empty() { "unnamed".to_owned() } else { name }
}
