use std::{
    net::TcpStream,
    path::{Path, PathBuf},
    sync::atomic::{AtomicU32, Ordering},
};

use counterfoil::dev::{Manifest, settings_of};
use devstack::{Child, DataDir};
use domain::Peer;
use nix::{
    sys::signal::{Signal, kill},
    unistd::Pid,
};
use platform::Settings;
use sqlx::{Connection, PgConnection};
use tokio::sync::OnceCell;

use super::counterfoil;

/// A running `dev --split`. It stops when dropped, or when the test process ends.
pub struct Stack {
    pub manifest: Manifest,
    pub url: String,
    pub dir: PathBuf,
    pub dev: Child,
    supervisor: DataDir,
}

/// Another process of one service. It stops when dropped.
pub struct Replica {
    pub address: String,
    _process: Child,
}

impl Stack {
    /// The stack that most tests share, each in a tenant of its own.
    pub async fn shared() -> &'static Self {
        static SHARED: OnceCell<Stack> = OnceCell::const_new();
        SHARED.get_or_init(Self::start).await
    }

    /// A stack for one test alone, which it may break.
    pub async fn start() -> Self {
        Self::start_with(&["--split"], &[]).await
    }

    pub async fn start_with(flags: &[&str], env: &[(&str, &str)]) -> Self {
        platform::install_crypto();
        Self::launch(DataDir::open(&scratch_folder()).await.unwrap(), flags, env).await
    }

    /// Stops `dev` as an operator would, and starts it again on the same data.
    pub async fn restart(self, flags: &[&str]) -> Self {
        assert!(self.dev.stop().await.success());
        Self::launch(self.supervisor, flags, &[]).await
    }

    /// Starts `dev` again after its first start was ended by `signal`, once `file` had appeared.
    pub async fn start_after_interruption(signal: Signal, file: &str) -> Self {
        platform::install_crypto();
        let supervisor = DataDir::open(&scratch_folder()).await.unwrap();
        let (dir, mut command) = (supervisor.path().join("data"), counterfoil());
        command.args(["dev", "--port", "0", "--data-dir"]).arg(&dir);
        let first = supervisor.spawn("first", command).unwrap();
        first.ready(|| dir.join(file).exists()).await.unwrap();
        kill(Pid::from_raw(first.pid().cast_signed()), signal).unwrap();
        first.exited().await;
        let said = std::fs::read_to_string(first.log()).unwrap();
        assert!(!said.contains("is running"), "it went on starting: {said}");
        Self::launch(supervisor, &[], &[]).await
    }

    async fn launch(supervisor: DataDir, flags: &[&str], env: &[(&str, &str)]) -> Self {
        let dir = supervisor.path().join("data");
        let mut command = counterfoil();
        command
            .args(["dev", "--port", "0", "--data-dir"])
            .arg(&dir)
            .args(flags)
            .envs(env.iter().copied());
        let dev = supervisor.spawn("dev", command).unwrap();
        dev.ready(|| Manifest::read(&dir).is_ok()).await.unwrap();
        let manifest = Manifest::read(&dir).unwrap();
        Self { url: manifest.url.clone(), manifest, dir, dev, supervisor }
    }

    /// As the superuser, to inspect the database or to move a time into the past.
    pub async fn sql(&self) -> PgConnection {
        PgConnection::connect(&self.manifest.database_url).await.unwrap()
    }

    /// As the service's own role.
    pub async fn sql_as(&self, service: Peer) -> PgConnection {
        let url: String = self.settings(service).required("DATABASE_URL").unwrap();
        PgConnection::connect(&url).await.unwrap()
    }

    pub async fn nats(&self) -> async_nats::Client {
        let server: async_nats::ServerAddr = self.manifest.nats_url.parse().unwrap();
        let (user, password) =
            (server.username().unwrap().into(), server.password().unwrap().into());
        async_nats::ConnectOptions::with_user_and_password(user, password)
            .connect(server)
            .await
            .unwrap()
    }

    pub fn settings(&self, service: Peer) -> Settings {
        settings_of(&self.dir, service).unwrap()
    }

    /// Signals one of this stack's own processes: a service, `postgres` or `nats`.
    pub fn signal(&self, process: &str, signal: Signal) {
        kill(Pid::from_raw(self.manifest.pids[process].cast_signed()), signal).unwrap();
    }

    /// Starts one more process of a service on a new port, with some settings changed, such as
    /// `("PEER_AUTH", &another.address)`.
    pub async fn replica(&self, service: Peer, changes: &[(&str, &str)]) -> Replica {
        let mut settings = self.settings(service);
        settings.set("LISTEN", format!("127.0.0.1:{}", devstack::free_port().unwrap()));
        changes.iter().for_each(|(name, value)| settings.set(name, value));
        self.serve(service, settings).await
    }

    /// Starts a service that was killed, where the others expect it.
    pub async fn revive(&self, service: Peer) -> Replica {
        let address: String = self.settings(service).required("LISTEN").unwrap();
        super::eventually("the port to close", async || TcpStream::connect(&address).err()).await;
        self.serve(service, self.settings(service)).await
    }

    async fn serve(&self, service: Peer, settings: Settings) -> Replica {
        let address: String = settings.required("LISTEN").unwrap();
        let mut command = counterfoil();
        command.args(["serve", service.as_str()]).envs(settings.to_env());
        let process =
            self.supervisor.spawn(&format!("{service}-{}", next_number()), command).unwrap();
        process.ready(|| TcpStream::connect(&address).is_ok()).await.unwrap();
        Replica { address, _process: process }
    }
}

pub(super) fn next_number() -> u32 {
    static NEXT: AtomicU32 = AtomicU32::new(1);
    NEXT.fetch_add(1, Ordering::Relaxed)
}

/// Logs stay after a run, for whoever must find out why it failed. A later run removes them.
fn scratch_folder() -> PathBuf {
    let runs = Path::new(env!("CARGO_TARGET_TMPDIR")).join("stacks");
    for run in std::fs::read_dir(&runs).into_iter().flatten().flatten() {
        let pid = run.file_name().to_string_lossy().parse().map(Pid::from_raw);
        let age = run.metadata().ok().and_then(|run| run.modified().ok()?.elapsed().ok());
        if pid.is_ok_and(|pid| kill(pid, None).is_err())
            && age.is_some_and(|age| age.as_secs() > 600)
        {
            let _ = std::fs::remove_dir_all(run.path());
        }
    }
    runs.join(std::process::id().to_string()).join(next_number().to_string())
}
