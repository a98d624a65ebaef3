//! Configures each service as production would, and runs it here or in a process of its own.

use std::{
    collections::BTreeMap,
    net::{SocketAddr, TcpListener, TcpStream},
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::Result;
use devstack::{Child, Stack};
use domain::Peer;
use platform::{Context, Settings, Tasks};

use super::database;
use crate::serve;

enum Running {
    Here(Tasks),
    Apart(Child),
}

#[derive(Default)]
pub struct Services(Vec<(Peer, Running)>);

impl Services {
    /// Returns the public URL once every service is listening.
    pub async fn start(
        &mut self,
        stack: &Stack,
        public: TcpListener,
        split: bool,
    ) -> Result<String> {
        let url = format!("http://localhost:{}", public.local_addr()?.port());
        let tls = stack.dir.issue_certificates(Peer::ALL.iter().map(|service| service.as_str()))?;
        // Each port stays taken until its service is about to start.
        let mut ports = BTreeMap::from([(Peer::Edge, public)]);
        for service in Peer::ALL.iter().filter(|service| **service != Peer::Edge) {
            ports.insert(*service, TcpListener::bind("127.0.0.1:0")?);
        }
        let mut shared = Settings::from_env();
        shared.set("URL", &url);
        shared.set("TOKEN", "");
        shared.set("TLS_CA", tls.join("ca.pem").display());
        for (service, port) in &ports {
            shared.set(&Context::address_setting(*service), port.local_addr()?);
        }

        // The log starts first and stops last, and the edge the other way about.
        let mut ports: Vec<_> = ports.into_iter().collect();
        ports.sort_by_key(|(service, _)| (*service == Peer::Edge, *service != Peer::Audit));
        for (service, port) in ports {
            let address = port.local_addr()?;
            let settings = configure(stack, service, shared.clone(), &tls, address)?;
            drop(port);
            let running = match split {
                true => Running::Apart(spawn(stack, service, &settings, address).await?),
                false => Running::Here(serve::start(service, settings).await?),
            };
            self.0.push((service, running));
        }
        Ok(url)
    }

    pub fn pids(&self) -> BTreeMap<String, u32> {
        let pid = |running: &Running| match running {
            Running::Here(_) => std::process::id(),
            Running::Apart(child) => child.pid(),
        };
        self.0.iter().map(|(service, running)| (service.to_string(), pid(running))).collect()
    }

    pub async fn stop(self) {
        for (_, running) in self.0.into_iter().rev() {
            match running {
                Running::Here(tasks) => tasks.shut_down(serve::GRACE).await,
                Running::Apart(child) => drop(child.stop().await),
            }
        }
    }
}

/// Also writes the settings down, so that a person or a test can start a service again by hand.
fn configure(
    stack: &Stack,
    service: Peer,
    mut settings: Settings,
    tls: &Path,
    address: SocketAddr,
) -> Result<Settings> {
    settings.set("LISTEN", address);
    settings.set("TLS_CERT", tls.join(format!("{service}.pem")).display());
    settings.set("TLS_KEY", tls.join(format!("{service}.key")).display());
    settings.set("SECRET_KEY", stack.dir.secret(&format!("{service}-key"))?);
    if let Some(role) = service.database_role() {
        settings.set("DATABASE_URL", database::url_of(stack, &role)?);
    }
    if service == Peer::Audit {
        settings.set("NATS_URL", &stack.nats.url);
    }
    let lines: String =
        settings.to_env().map(|(name, value)| format!("{name}={value}\n")).collect();
    devstack::write_private(&settings_file(stack.dir.path(), service), lines)?;
    Ok(settings)
}

async fn spawn(
    stack: &Stack,
    service: Peer,
    settings: &Settings,
    address: SocketAddr,
) -> Result<Child> {
    let mut command = Command::new(std::env::current_exe()?);
    command.args(["serve", service.as_str()]).envs(settings.to_env());
    let child = stack.dir.spawn(service.as_str(), command)?;
    child.ready(|| TcpStream::connect(address).is_ok()).await?;
    Ok(child)
}

/// The settings that a service of the `dev` in this directory was started with.
pub fn settings_of(dir: &Path, service: Peer) -> Result<Settings> {
    let mut settings = Settings::default();
    for line in std::fs::read_to_string(settings_file(dir, service))?.lines() {
        if let Some((name, value)) =
            line.strip_prefix("COUNTERFOIL_").and_then(|l| l.split_once('='))
        {
            settings.set(name, value);
        }
    }
    Ok(settings)
}

fn settings_file(dir: &Path, service: Peer) -> PathBuf {
    dir.join("services").join(format!("{service}.env"))
}
