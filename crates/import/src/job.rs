use std::{
    fs::File,
    io::Seek,
    sync::{Arc, Mutex},
};

use domain::{Error, ImportId, Result};
use formats::Options;
use tokio::{sync::mpsc, task::JoinHandle};
use wire::import::{Progress, Settings};

const BATCH_RECORDS: usize = 4096;
const BATCH_TEXT_BYTES: usize = 4 << 20;

/// One file being previewed or committed.
pub struct Job {
    pub id: ImportId,
    pub kind: String,
    pub settings: Settings,
    pub options: Options,
    /// False in a preview, whose transaction is rolled back.
    pub committing: bool,
    /// True if nothing will read what this job writes, so that it may skip the costly part.
    pub counting_only: bool,
    pub(crate) file: File,
    pub(crate) progress: Arc<Mutex<Progress>>,
}

/// Where a reader puts its records. It waits while the database is behind, which bounds memory.
pub struct Sink<T> {
    batch: Vec<T>,
    text_bytes: usize,
    batches: mpsc::Sender<Vec<T>>,
    file: File,
    progress: Arc<Mutex<Progress>>,
}

/// A file being read on another thread.
pub struct Reading<T, R> {
    batches: mpsc::Receiver<Vec<T>>,
    reader: JoinHandle<Result<R>>,
}

impl Job {
    pub fn read<T: Send + 'static, R: Send + 'static>(
        &self,
        reader: impl FnOnce(File, &mut Sink<T>) -> Result<R> + Send + 'static,
    ) -> Result<Reading<T, R>> {
        let (sender, batches) = mpsc::channel(2);
        let (source, file) = (from_start(&self.file)?, from_start(&self.file)?);
        let progress = self.progress.clone();
        let mut sink = Sink { batch: Vec::new(), text_bytes: 0, batches: sender, file, progress };
        let reader = tokio::task::spawn_blocking(move || {
            let found = reader(source, &mut sink)?;
            sink.flush().map(|()| found)
        });
        Ok(Reading { batches, reader })
    }
}

impl<T> Sink<T> {
    pub fn push(&mut self, record: T, text_bytes: usize) -> Result<()> {
        self.batch.push(record);
        self.text_bytes += text_bytes;
        if self.batch.len() >= BATCH_RECORDS || self.text_bytes >= BATCH_TEXT_BYTES {
            self.flush()?;
        }
        Ok(())
    }

    fn flush(&mut self) -> Result<()> {
        let rows = self.batch.len() as u64;
        self.text_bytes = 0;
        if rows > 0 {
            self.batches.blocking_send(std::mem::take(&mut self.batch)).map_err(Error::internal)?;
        }
        let mut progress = self.progress.lock().expect("never poisoned");
        progress.rows += rows;
        // A cloned handle shares its position with the reader's.
        progress.bytes = self.file.stream_position().map_err(Error::internal)?;
        Ok(())
    }
}

impl<T, R> Reading<T, R> {
    pub async fn next_batch(&mut self) -> Option<Vec<T>> {
        self.batches.recv().await
    }

    /// What the reader returned. Its error means that the batches were not the whole file.
    pub async fn finish(self) -> Result<R> {
        drop(self.batches);
        self.reader.await.map_err(Error::internal)?
    }
}

pub(crate) fn from_start(file: &File) -> Result<File> {
    let mut file = file.try_clone().map_err(Error::internal)?;
    file.rewind().map_err(Error::internal)?;
    Ok(file)
}
