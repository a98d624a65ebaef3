use domain::{Caller, Error, Event, ImportId, Result};

use crate::{
    Flow, LOCK,
    store::{self, Status},
};

impl Flow {
    pub(crate) async fn take_back(&self, caller: &Caller, id: ImportId) -> Result<()> {
        let mut tx = self.db.begin(caller).await?;
        tx.lock(LOCK).await?;
        let import = store::get(&mut tx, id).await?;
        match import.status {
            Status::Committed => {}
            Status::Undone => return Ok(()),
            _ => return Err(Error::conflict("This file was never committed. Discard it instead.")),
        }
        // A second load of the very same file added nothing, and goes with the first.
        let later = "select later.id, later.file_name,
                            later.sha256 = $2 and later.outcome->>'imported' = '0'
                       from import_overlaps join imports later on later.id = later_import
                      where earlier_import = $1 and later.status = 'committed'
                      order by later.committed_at desc";
        let later: Vec<(ImportId, String, bool)> =
            sqlx::query_as(later).bind(id).bind(&import.sha256).fetch_all(&mut *tx).await?;
        if let Some((later, name, _)) = later.iter().find(|(_, _, repeat)| !repeat) {
            let message = format!(
                "A later import, {name}, repeats or corrects rows of this one. Undo that first."
            );
            return Err(Error::conflict(message).with("import_id", later));
        }
        let undone: Vec<ImportId> = later.iter().map(|(id, ..)| *id).chain([id]).collect();
        for id in &undone {
            self.importer.unload(&mut tx, *id).await?;
        }
        let update = "update imports set status = 'undone', undone_at = $2 where id = any($1)";
        sqlx::query(update).bind(&undone).bind(tx.now()).execute(&mut *tx).await?;
        tx.commit(Event::change("import.undone").fact("import_ids", undone)).await
    }
}
