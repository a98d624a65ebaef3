//! `counterfoil dev`: Postgres, NATS and every service on loopback, with demo data.

mod database;
mod demo;
mod manifest;
mod provision;
mod services;
mod welcome;

use std::{fs, net::TcpListener, path::PathBuf, pin::pin};

use anyhow::Result;
use devstack::{DataDir, Programs, Stack};
use domain::{Error, Role};

use self::services::Services;
pub use self::{
    manifest::{Manifest, Person, Tenant},
    provision::Provisioner,
    services::settings_of,
};

/// Marks a directory whose first start has not finished. No sign-in has been shown yet, so it
/// holds nobody's work.
const UNFINISHED: &str = "first-start";

#[derive(clap::Args)]
pub struct Args {
    /// Where the data, logs and secrets are kept
    #[arg(long, default_value = ".counterfoil")]
    data_dir: PathBuf,
    /// The public port; 0 picks a free one
    #[arg(long, default_value_t = 8787)]
    port: u16,
    /// Run each service in a process of its own
    #[arg(long)]
    split: bool,
    /// Install Postgres and nats-server if they are missing
    #[arg(long)]
    install: bool,
    /// Delete the data and start afresh
    #[arg(long)]
    reset: bool,
}

pub async fn run(args: Args) -> Result<()> {
    let _telemetry = platform::telemetry::start("dev")?;
    let programs = Programs::find(args.install)?;
    let mut told_to_stop = pin!(crate::serve::stop_signal()?);
    let dir = DataDir::open(&args.data_dir).await?;
    // Held until the edge needs it, so that no other server is given the same port.
    let public = TcpListener::bind(("127.0.0.1", args.port)).map_err(|error| {
        Error::invalid(format!(
            "port {} cannot be used ({error}); choose another with --port",
            args.port
        ))
    })?;
    let unfinished = dir.path().join(UNFINISHED);
    if args.reset || unfinished.exists() {
        dir.reset()?;
    }
    if dir.is_empty()? {
        devstack::write_private(&unfinished, "")?;
    }
    Manifest::remove(dir.path())?;

    let stack = tokio::select! {
        stack = Stack::start(dir, &programs) => stack?,
        () = &mut told_to_stop => return Ok(()),
    };
    let mut services = Services::default();
    let served = async {
        let manifest = tokio::select! {
            manifest = start(&stack, &mut services, public, args.split) => manifest?,
            () = &mut told_to_stop => return Ok(()),
        };
        if unfinished.exists() {
            fs::remove_file(&unfinished)?;
        }
        manifest.write(stack.dir.path())?;
        welcome::print(&manifest, stack.dir.path());
        told_to_stop.await;
        Manifest::remove(stack.dir.path())
    };
    let outcome = served.await;
    services.stop().await;
    stack.stop().await;
    outcome
}

async fn start(
    stack: &Stack,
    services: &mut Services,
    public: TcpListener,
    split: bool,
) -> Result<Manifest> {
    let database_url = database::prepare(stack).await?;
    let url = services.start(stack, public, split).await?;
    let tenants = demo::load(stack.dir.path(), &url).await?;
    let mut pids = services.pids();
    pids.insert("postgres".into(), stack.postgres.process.pid());
    pids.insert("nats".into(), stack.nats.process.pid());
    Ok(Manifest { url, database_url, nats_url: stack.nats.url.clone(), pids, tenants })
}

#[derive(clap::Args)]
pub struct TenantArgs {
    #[arg(long)]
    data_dir: PathBuf,
    slug: String,
}

pub async fn add_tenant(args: TenantArgs) -> Result<()> {
    Manifest::read(&args.data_dir)?;
    let provisioner = Provisioner::connect(&args.data_dir).await?;
    let tenant = provisioner.tenant(&args.slug, &args.slug, Role::ALL).await?;
    println!("{}", serde_json::to_string(&tenant)?);
    Ok(())
}
