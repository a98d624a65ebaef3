//! A tenant's corrections to how a table is read, kept under its header's fingerprint.

use std::{collections::HashMap, fs::File};

use domain::{Error, Event, ImportId, Result};
use formats::{Kind, Options};
use platform::Tx;
use sqlx::{PgConnection, types::Json};
use wire::import::{Column, Layout, Mapping};

use crate::{job::from_start, store::Stored};

domain::id_type!(MappingId, OfMapping, "map");

type Pairs = HashMap<String, String>;

/// Completes the import's options from the saved mapping, notes how its columns are read, and
/// saves the options if it asks for that.
pub(crate) async fn settle(
    tx: &mut Tx,
    import: &mut Stored,
    file: &File,
    table: &'static Kind,
) -> Result<Options> {
    let given = Options::from_pairs(&import.settings.options)?;
    // Options can change which row is the header, so the key is what is found without them.
    let unaided = layout(file, table, Options::default()).await;
    let found = match &unaided {
        Ok(found) => found.clone(),
        Err(_) => layout(file, table, given.clone()).await?,
    };
    let Some(formats::Layout { fingerprint, .. }) = found else { return Ok(given) };
    let mut saved_mapping = import.layout.as_ref().is_some_and(|layout| layout.saved_mapping);
    if !import.settled
        && let Some(mut saved) = find(tx, &import.kind, &fingerprint).await?
    {
        saved.extend(given.pairs());
        (import.settings.options, import.settled, saved_mapping) = (saved, true, true);
    }
    let options = Options::from_pairs(&import.settings.options)?;
    let in_effect = match options == Options::default() {
        true => unaided,
        false => layout(file, table, options.clone()).await,
    };
    import.layout = in_effect?.map(|layout| Json(describe(layout, table, saved_mapping)));
    if import.settings.save_mapping {
        save(tx, import, &fingerprint, &options).await?;
    }
    Ok(options)
}

pub(crate) async fn list(db: &mut PgConnection) -> Result<Vec<Mapping>> {
    let list = "select id, kind, file_name, options from import_mappings order by id desc";
    let rows: Vec<(MappingId, String, String, Json<Pairs>)> =
        sqlx::query_as(list).fetch_all(db).await?;
    let mapping = |(id, kind, file_name, Json(options)): (MappingId, _, _, _)| Mapping {
        id: id.to_string(),
        kind,
        file_name,
        options,
    };
    Ok(rows.into_iter().map(mapping).collect())
}

pub(crate) async fn forget(mut tx: Tx, id: MappingId) -> Result<()> {
    let delete = sqlx::query("delete from import_mappings where id = $1").bind(id);
    if delete.execute(&mut *tx).await?.rows_affected() == 0 {
        return Err(Error::not_found("That mapping"));
    }
    tx.commit(Event::change("import.mapping_forgotten").fact("mapping_id", id)).await
}

async fn layout(
    file: &File,
    table: &'static Kind,
    options: Options,
) -> Result<Option<formats::Layout>> {
    let file = from_start(file)?;
    let layout = tokio::task::spawn_blocking(move || formats::layout(file, table, &options));
    layout.await.map_err(Error::internal)?
}

async fn find(db: &mut PgConnection, kind: &str, fingerprint: &str) -> Result<Option<Pairs>> {
    let find = "select options from import_mappings where kind = $1 and fingerprint = $2";
    let found = sqlx::query_scalar(find).bind(kind).bind(fingerprint).fetch_optional(db).await?;
    Ok(found.map(|Json(options)| options))
}

async fn save(tx: &mut Tx, import: &Stored, fingerprint: &str, options: &Options) -> Result<()> {
    // A bank gives its accounts in every currency the same header.
    let pairs: Pairs = Options { currency: None, ..options.clone() }.pairs().into_iter().collect();
    let save = "insert into import_mappings (id, kind, fingerprint, file_name, options)
                values ($1, $2, $3, $4, $5)
                on conflict (tenant_id, kind, fingerprint)
                do update set file_name = excluded.file_name, options = excluded.options
                returning id";
    let save = sqlx::query_scalar(save).bind(MappingId::generate()).bind(&import.kind);
    let save = save.bind(fingerprint).bind(&import.file_name).bind(Json(pairs));
    let (id, import): (MappingId, ImportId) = (save.fetch_one(&mut **tx).await?, import.id);
    let event = Event::change("import.mapping_saved").fact("mapping_id", id);
    tx.record(event.fact("import_id", import)).await
}

fn describe(layout: formats::Layout, table: &Kind, saved_mapping: bool) -> Layout {
    let column = |(index, column): (usize, formats::LayoutColumn)| {
        let cells = layout.sample.iter().filter_map(|row| row.get(index));
        let examples = cells.filter(|cell| !cell.is_empty()).take(3);
        let date_format = column.date_format.map(|format| format.to_string());
        Column {
            header: column.header,
            field: column.field,
            format: date_format.or(column.decimal.map(|mark| mark.to_string())),
            examples: examples.map(|cell| format!("{cell:.60}")).collect(),
        }
    };
    Layout {
        columns: layout.columns.into_iter().enumerate().map(column).collect(),
        fields: table.fields.iter().map(|field| field.name.to_owned()).collect(),
        saved_mapping,
    }
}
