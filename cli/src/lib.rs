//! The one binary: every service, the development stack, and the clients.

mod call;
pub mod dev;
mod import;
mod inspect;
mod loadtest;
mod match_files;
mod mcp;
mod migrate;
mod read_options;
pub mod remote;
mod serve;
mod tenant;

use std::{io, process::ExitCode};

use clap::{Parser, Subcommand};
use domain::Error;

#[derive(Parser)]
#[command(name = "counterfoil", version, about = "A governed MCP server for finance")]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Run everything on loopback, with demo data
    Dev(dev::Args),
    /// Add an organisation with a person in each role to a running `dev`, for browser tests
    #[command(hide = true)]
    DevTenant(dev::TenantArgs),
    /// Install Postgres and nats-server if they are missing, for the tests
    #[command(hide = true)]
    DevInstall,
    /// Run one service, configured by COUNTERFOIL_* variables
    Serve(serve::Args),
    /// Bring the database up to date
    Migrate(migrate::Args),
    /// Create an organisation, or let someone back into one
    #[command(subcommand)]
    Tenant(tenant::Command),
    /// Show what a statement or ledger file holds, with no server
    Inspect(inspect::Args),
    /// Match a bank statement with a ledger, with no server
    Match(match_files::Args),
    /// Call an MCP tool and print its result
    Call(call::Args),
    /// Connect an MCP client that speaks only stdio
    #[command(subcommand)]
    Mcp(mcp::Command),
    /// Import statements, ledgers, prices or exchange rates
    Import(Box<import::Args>),
    /// Prepare a running `dev` for a load test
    #[command(subcommand)]
    Loadtest(loadtest::Command),
}

pub fn main() -> ExitCode {
    platform::install_crypto();
    let Err(error) = run(Cli::parse().command) else { return ExitCode::SUCCESS };
    // A reader such as `head` has seen enough.
    if error.downcast_ref::<io::Error>().is_some_and(|e| e.kind() == io::ErrorKind::BrokenPipe) {
        return ExitCode::SUCCESS;
    }
    let refusal = error.downcast_ref::<Error>();
    match refusal.and_then(Error::cause) {
        Some(cause) => eprintln!("error: {error:#} ({cause})"),
        None => eprintln!("error: {error:#}"),
    }
    let bad_input =
        refusal.is_some_and(|e| matches!(e.code.http_status(), 400 | 404 | 409 | 413 | 422));
    ExitCode::from(if bad_input { 2 } else { 1 })
}

fn run(command: Command) -> anyhow::Result<()> {
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    match command {
        Command::Dev(args) => block_on(cores, dev::run(args)),
        Command::DevTenant(args) => block_on(1, dev::add_tenant(args)),
        Command::DevInstall => devstack::Programs::find(true).map(drop),
        Command::Serve(args) => block_on(args.threads(cores), serve::run(args)),
        Command::Migrate(args) => block_on(1, migrate::run(args)),
        Command::Tenant(command) => block_on(1, tenant::run(command)),
        Command::Inspect(args) => inspect::run(args),
        Command::Match(args) => match_files::run(args),
        Command::Call(args) => block_on(1, call::run(args)),
        Command::Mcp(command) => block_on(1, mcp::run(command)),
        Command::Import(args) => block_on(1, import::run(*args)),
        Command::Loadtest(command) => block_on(1, loadtest::run(command)),
    }
}

fn block_on(threads: usize, work: impl Future<Output = anyhow::Result<()>>) -> anyhow::Result<()> {
    let mut runtime = tokio::runtime::Builder::new_multi_thread();
    runtime.worker_threads(threads).enable_all().build()?.block_on(work)
}
