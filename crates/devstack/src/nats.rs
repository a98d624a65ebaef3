use std::{fs, process::Command, time::Duration};

use anyhow::Result;
use nix::sys::signal::Signal;

use crate::{
    Child, DataDir, Programs, Server,
    child::Shutdown,
    orphan::Record,
    private::{create_folder, unless_missing},
    write_private,
};

const SHUTDOWN: Shutdown = Shutdown { signal: Signal::SIGINT, grace: Duration::from_secs(15) };

impl Server {
    /// Starts the directory's NATS with JetStream, replacing one that runs. Its store is in `nats/`.
    pub async fn nats(dir: &DataDir, programs: &Programs) -> Result<Self> {
        Record::of(dir, "nats").stop().await?;
        let (port, password) = (dir.port("nats")?, dir.secret("nats")?);
        let folder = dir.path().join("nats");
        let settings = format!(
            "listen: \"127.0.0.1:{port}\"\n\
             authorization {{ user: counterfoil, password: \"{password}\" }}\n\
             jetstream {{ store_dir: \".\" }}\n\
             ports_file_dir: \"listening\"\n"
        );
        write_private(&folder.join("nats.conf"), settings)?;
        // The server puts a file here once it listens.
        let listening = folder.join("listening");
        unless_missing(fs::remove_dir_all(&listening), &listening)?;
        create_folder(&listening)?;

        let mut command = Command::new(&programs.nats);
        command.current_dir(&folder).args(["--config", "nats.conf"]);
        let process = Child::spawn(dir, "nats", command, SHUTDOWN)?;
        process.ready(|| fs::read_dir(&listening).is_ok_and(|files| files.count() > 0)).await?;
        Ok(Self { url: format!("nats://counterfoil:{password}@127.0.0.1:{port}"), port, process })
    }
}
