//! Finds the children of a supervisor that was killed.
//!
//! A process id alone proves nothing, since ids are reused. So each child gets its own locked
//! record as standard input, and the kernel holds that lock for exactly as long as the child or a
//! descendant lives. On Linux the process's start time must agree too.

use std::{
    fs::{self, File},
    io::Write,
    path::{Path, PathBuf},
    time::{Duration, Instant},
};

use anyhow::{Context, Result, bail};
use nix::{
    sys::signal::{Signal, kill},
    unistd::Pid,
};

use crate::{
    DataDir,
    child::{POLL, Shutdown},
    private::{create_file, create_folder, unless_missing},
};

pub(crate) struct Record(PathBuf);

impl Record {
    pub fn of(dir: &DataDir, name: &str) -> Self {
        Self(folder(dir).join(name))
    }

    /// The locked file, for the child to inherit.
    pub fn create(&self) -> Result<File> {
        create_folder(self.0.parent().context("a record has a folder")?)?;
        unless_missing(fs::remove_file(&self.0), &self.0)?;
        let file = create_file(&self.0)?;
        file.lock()?;
        Ok(file)
    }

    pub fn fill(mut file: File, pid: Pid, shutdown: Shutdown) -> Result<()> {
        let (signal, grace) = (shutdown.signal, shutdown.grace.as_secs());
        Ok(file.write_all(format!("{pid} {signal} {grace} {}", start_time(pid)).as_bytes())?)
    }

    /// Stops the recorded process if it still runs, and returns the id that it had.
    pub async fn stop(&self) -> Result<Option<Pid>> {
        let Some(file) = unless_missing(File::open(&self.0), &self.0)? else { return Ok(None) };
        let Some((pid, shutdown, started)) = parse(&fs::read_to_string(&self.0)?) else {
            return Ok(None);
        };
        let is_alive = || file.try_lock().is_err();
        for (signal, patience) in [(shutdown.signal, shutdown.grace), (Signal::SIGKILL, KILL_WAIT)]
        {
            if is_alive() && start_time(pid) == started {
                tracing::info!(%pid, record = %self.0.display(), "stopping a leftover process");
                let _ = kill(pid, signal).and_then(|()| kill(pid, Signal::SIGCONT));
            }
            let deadline = Instant::now() + patience;
            while is_alive() && Instant::now() < deadline {
                tokio::time::sleep(POLL).await;
            }
        }
        if is_alive() {
            bail!("a process from an earlier run still has {} open; stop it", self.0.display());
        }
        Ok(Some(pid))
    }
}

const KILL_WAIT: Duration = Duration::from_secs(5);

pub(crate) async fn stop_all(dir: &DataDir) -> Result<()> {
    let folder = folder(dir);
    for entry in unless_missing(fs::read_dir(&folder), &folder)?.into_iter().flatten() {
        Record(entry?.path()).stop().await?;
    }
    Ok(())
}

fn folder(dir: &DataDir) -> PathBuf {
    dir.path().join("run")
}

fn parse(record: &str) -> Option<(Pid, Shutdown, String)> {
    let mut words = record.split(' ');
    let pid = Pid::from_raw(words.next()?.parse().ok().filter(|pid| *pid > 1)?);
    let signal = words.next()?.parse().ok()?;
    let grace = Duration::from_secs(words.next()?.parse().ok()?);
    Some((pid, Shutdown { signal, grace }, words.next()?.to_owned()))
}

/// Field 22 of `/proc/PID/stat`, or nothing where there is no such file.
fn start_time(pid: Pid) -> String {
    let stat =
        fs::read_to_string(Path::new("/proc").join(format!("{pid}/stat"))).unwrap_or_default();
    let after_name = stat.rsplit_once(") ").map(|(_, fields)| fields);
    after_name.and_then(|fields| fields.split(' ').nth(19)).unwrap_or_default().to_owned()
}
