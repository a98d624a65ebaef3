use std::{
    fs,
    io::Write,
    os::{
        fd::{AsRawFd, OwnedFd},
        unix::{
            fs::{chown, fchown},
            process::CommandExt,
        },
    },
    path::{Path, PathBuf},
    process::Command,
    time::Duration,
};

use anyhow::{Context, Result, ensure};
use nix::{
    fcntl::{OFlag, open},
    sys::{signal::Signal, stat::Mode},
    unistd::{User, geteuid},
};

use crate::{
    Child, DataDir, Programs, Server,
    child::Shutdown,
    orphan::Record,
    private::{create_file, create_folder, unless_missing},
};

/// SIGINT is Postgres's fast shutdown; SIGTERM would wait for every client to leave.
const SHUTDOWN: Shutdown = Shutdown { signal: Signal::SIGINT, grace: Duration::from_secs(60) };

const SETTINGS: [&str; 9] = [
    "listen_addresses=127.0.0.1",
    "unix_socket_directories=",
    "fsync=on",
    "synchronous_commit=on",
    "shared_buffers=512MB",
    "max_wal_size=4GB",
    "max_connections=300",
    "timezone=UTC",
    "log_timezone=UTC",
];

/// Under plain `C`, `lower` and `ILIKE` would know only ASCII letters.
const CHARACTER_TYPES: &str = if cfg!(target_os = "macos") { "en_US.UTF-8" } else { "C.UTF-8" };

impl Server {
    /// Starts the directory's Postgres, creating it the first time and replacing one that runs.
    /// The URL is the superuser's.
    pub async fn postgres(dir: &DataDir, programs: &Programs) -> Result<Self> {
        let last_pid = Record::of(dir, "postgres").stop().await?;
        let folder = dir.path().join("postgres");
        let (version_file, pid_file) =
            (folder.join("data/PG_VERSION"), folder.join("data/postmaster.pid"));
        let version = unless_missing(fs::read_to_string(&version_file), &version_file)?;
        let major = version.map(|text| text.trim().parse()).transpose()?;
        let bin = programs.postgres(major).with_context(|| {
            let (folder, major) = (folder.display(), major.unwrap_or_default());
            format!("{folder} needs Postgres {major}. Install that, or start afresh with --reset.")
        })?;
        let password = dir.secret("postgres")?;
        if major.is_none() {
            create_cluster(dir, bin, &folder, &password).await?;
        }
        // Postgres would take a zombie, or a stranger with the same id, for a running server.
        if last_pid.is_some_and(|pid| status(&pid_file, pid).is_some()) {
            fs::remove_file(&pid_file)?;
        }

        let port = dir.port("postgres")?;
        let home = Home::open(&folder)?;
        let mut command = home.command(&bin.join("postgres"));
        command.args(["-p", &port.to_string()]).args(SETTINGS.iter().flat_map(|set| ["-c", set]));
        let process = Child::spawn(dir, "postgres", command, SHUTDOWN)?;
        drop(home);
        process.ready(|| status(&pid_file, process.pid()).is_some_and(|s| s == "ready")).await?;
        let url =
            format!("postgres://postgres:{password}@127.0.0.1:{port}/postgres?sslmode=disable");
        Ok(Self { url, port, process })
    }
}

/// Builds it under another name, so that an interrupted attempt is never taken for a cluster.
async fn create_cluster(dir: &DataDir, bin: &Path, folder: &Path, password: &str) -> Result<()> {
    let draft = folder.with_extension("new");
    unless_missing(fs::remove_dir_all(&draft), &draft)?;
    create_folder(&draft)?;
    let mut password_file = create_file(&draft.join("password"))?;
    password_file.write_all(password.as_bytes())?;
    let home = Home::open(&draft)?;
    if let Some((user, _)) = &home.borrowed {
        fchown(&password_file, Some(user.uid.as_raw()), None)?;
        chown(&draft, Some(user.uid.as_raw()), Some(user.gid.as_raw()))?;
    }
    let mut command = home.command(&bin.join("initdb"));
    command.args(["--username=postgres", "--auth=scram-sha-256", "--encoding=UTF8", "--locale=C"]);
    command.args(["--lc-ctype", CHARACTER_TYPES, "--pwfile"]).arg(home.path.join("password"));
    let initdb = dir.spawn("initdb", command)?;
    drop(home);
    let status = initdb.exited().await;
    ensure!(status.success(), initdb.failure(&format!("failed ({status})")));
    fs::remove_file(draft.join("password"))?;
    fs::rename(&draft, folder).with_context(|| format!("cannot create {}", folder.display()))
}

/// What the lock file says of this process, as `pg_ctl` reads it: line 1 is the id, line 8 the state.
fn status(pid_file: &Path, pid: impl ToString) -> Option<String> {
    let text = fs::read_to_string(pid_file).ok()?;
    let mut lines = text.lines();
    (lines.next()? == pid.to_string()).then(|| lines.nth(6).unwrap_or_default().trim().to_owned())
}

/// The folder that holds a cluster, and who Postgres runs as.
///
/// Postgres refuses to run as root, and the account that root borrows for it cannot pass through
/// our private directory. So it inherits a descriptor of this one folder, and enters by that.
struct Home {
    path: PathBuf,
    borrowed: Option<(User, OwnedFd)>,
}

impl Home {
    fn open(folder: &Path) -> Result<Self> {
        if !geteuid().is_root() {
            return Ok(Self { path: folder.to_owned(), borrowed: None });
        }
        ensure!(cfg!(target_os = "linux"), "Postgres cannot run as root. Run this without sudo.");
        let user = User::from_name("postgres")?.or(User::from_name("nobody")?);
        let user = user.context("Postgres cannot run as root, and there is no `postgres` user")?;
        let inherited = open(folder, OFlag::O_DIRECTORY, Mode::empty())?;
        let path = format!("/proc/self/fd/{}", inherited.as_raw_fd()).into();
        Ok(Self { path, borrowed: Some((user, inherited)) })
    }

    fn command(&self, program: &Path) -> Command {
        let mut command = Command::new(program);
        // The user's PG* and locale variables are meant for some other server.
        command.env_clear().envs([("LC_ALL", "C"), ("TZ", "UTC"), ("PATH", "/usr/bin:/bin")]);
        command.current_dir("/").arg("-D").arg(self.path.join("data"));
        if let Some((user, _)) = &self.borrowed {
            command.uid(user.uid.as_raw()).gid(user.gid.as_raw());
        }
        command
    }
}
