use std::{
    fs::File,
    io::{Read, Seek, SeekFrom},
    os::unix::{fs::OpenOptionsExt, process::CommandExt},
    path::{Path, PathBuf},
    process::{self, Command, ExitStatus, Stdio},
    sync::{Mutex, MutexGuard, PoisonError},
    time::{Duration, Instant},
};

use anyhow::{Context, Result, anyhow};
use nix::{
    sys::signal::{Signal, kill, killpg},
    unistd::Pid,
};

use crate::{DataDir, orphan::Record, private::create_folder};

/// Exits are polled for, so that a child outlives the async runtime that started it.
pub(crate) const POLL: Duration = Duration::from_millis(10);
const SLOWEST_POLL: Duration = Duration::from_millis(250);
const START_TIMEOUT: Duration = Duration::from_secs(180);

/// How a child is asked to stop, and how long it has before it is killed.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Shutdown {
    pub signal: Signal,
    pub grace: Duration,
}

/// A process in a group of its own, so that Ctrl-C reaches only its supervisor. It is never
/// restarted. It is stopped when this value is dropped, and asked to stop if the supervisor dies.
#[derive(Debug)]
pub struct Child {
    name: String,
    pid: Pid,
    log: PathBuf,
    shutdown: Shutdown,
    processes: Mutex<Processes>,
}

#[derive(Debug)]
struct Processes {
    child: process::Child,
    watchdog: Option<process::Child>,
}

impl DataDir {
    /// Starts a child whose output is appended to `logs/NAME.log`. Stopping it sends SIGTERM, and
    /// SIGKILL ten seconds later.
    pub fn spawn(&self, name: &str, command: Command) -> Result<Child> {
        let shutdown = Shutdown { signal: Signal::SIGTERM, grace: Duration::from_secs(10) };
        Child::spawn(self, name, command, shutdown)
    }
}

impl Child {
    pub(crate) fn spawn(
        dir: &DataDir,
        name: &str,
        mut command: Command,
        shutdown: Shutdown,
    ) -> Result<Self> {
        let logs = dir.path().join("logs");
        create_folder(&logs)?;
        let log = logs.join(format!("{name}.log"));
        let output = File::options().append(true).create(true).mode(0o600).open(&log)?;
        let record = Record::of(dir, name).create()?;
        command.process_group(0).stdin(record.try_clone()?);
        let spawned = command.stdout(output.try_clone()?).stderr(output).spawn();
        let child =
            spawned.with_context(|| format!("cannot run {}", command.get_program().display()))?;

        let pid = Pid::from_raw(child.id().cast_signed());
        let processes = Mutex::new(Processes { child, watchdog: None });
        let child = Self { name: name.to_owned(), pid, log, shutdown, processes };
        Record::fill(record, pid, shutdown)?;
        child.processes().watchdog = Some(watchdog(pid, shutdown.signal)?);
        Ok(child)
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn pid(&self) -> u32 {
        self.pid.as_raw().cast_unsigned()
    }

    pub fn log(&self) -> &Path {
        &self.log
    }

    /// Waits for it to exit. Any number of tasks may wait, and may give up.
    pub async fn exited(&self) -> ExitStatus {
        let mut pause = POLL;
        loop {
            if let Some(status) = self.processes().reap() {
                return status;
            }
            tokio::time::sleep(pause).await;
            pause = SLOWEST_POLL.min(pause + pause / 8);
        }
    }

    /// Waits until `is_ready` says so. If the child exits first, the error quotes its log.
    pub async fn ready(&self, mut is_ready: impl FnMut() -> bool) -> Result<()> {
        let deadline = Instant::now() + START_TIMEOUT;
        while !is_ready() {
            if let Some(status) = self.processes().reap() {
                return Err(self.failure(&format!("stopped while starting ({status})")));
            }
            if Instant::now() > deadline {
                return Err(self.failure(&format!("was not ready after {START_TIMEOUT:?}")));
            }
            tokio::time::sleep(POLL).await;
        }
        Ok(())
    }

    pub async fn stop(&self) -> ExitStatus {
        self.ask_to_stop();
        if let Ok(status) = tokio::time::timeout(self.shutdown.grace, self.exited()).await {
            return status;
        }
        self.kill();
        self.exited().await
    }

    /// An error that says what happened to it, with the end of its log.
    pub fn failure(&self, what: &str) -> anyhow::Error {
        let mut tail = Vec::new();
        if let Ok(mut log) = File::open(&self.log) {
            let _ = log.seek(SeekFrom::End(-1500));
            let _ = log.read_to_end(&mut tail);
        }
        let tail = String::from_utf8_lossy(&tail);
        anyhow!("{} {what}. {} ends:\n{}", self.name, self.log.display(), tail.trim_end())
    }

    // Until a child is reaped its id cannot be reused, so these signal nobody else.
    fn ask_to_stop(&self) {
        let mut processes = self.processes();
        if processes.reap().is_none() {
            let _ = kill(self.pid, self.shutdown.signal);
            // Someone may have paused it, to test a stall.
            let _ = kill(self.pid, Signal::SIGCONT);
        }
    }

    fn kill(&self) {
        let mut processes = self.processes();
        if processes.reap().is_none() {
            let _ = killpg(self.pid, Signal::SIGKILL);
        }
    }

    fn processes(&self) -> MutexGuard<'_, Processes> {
        self.processes.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Drop for Child {
    fn drop(&mut self) {
        self.ask_to_stop();
        let deadline = Instant::now() + self.shutdown.grace;
        while self.processes().reap().is_none() {
            if Instant::now() > deadline {
                self.kill();
            }
            std::thread::sleep(POLL);
        }
    }
}

impl Processes {
    fn reap(&mut self) -> Option<ExitStatus> {
        // An error means that something else reaped it, as happens when SIGCHLD is ignored.
        let status = self.child.try_wait().unwrap_or(Some(ExitStatus::default()))?;
        if let Some(mut watchdog) = self.watchdog.take() {
            let _ = watchdog.kill().and_then(|()| watchdog.wait());
        }
        Some(status)
    }
}

/// A shell that signals the child when its input closes, which it does however this process ends.
fn watchdog(child: Pid, signal: Signal) -> Result<process::Child> {
    let signal = signal.as_str().trim_start_matches("SIG");
    Command::new("/bin/sh")
        .args(["-c", &format!("read _; kill -s {signal} {child}")])
        .process_group(0)
        .stdin(Stdio::piped())
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn()
        .context("cannot run /bin/sh")
}
