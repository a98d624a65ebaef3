use anyhow::{Context, Result};
use sqlx::{Connection, PgConnection};

#[derive(clap::Args)]
pub struct Args {
    /// As the database's owner, a role that may create roles
    #[arg(long, env = "COUNTERFOIL_DATABASE_URL", hide_env_values = true)]
    database_url: String,
}

pub async fn run(args: Args) -> Result<()> {
    migrate(&args.database_url).await?;
    println!("The database is up to date.");
    Ok(())
}

/// Each migration is one transaction, and a lock keeps two runs apart.
pub async fn migrate(owner_url: &str) -> Result<()> {
    let mut owner = PgConnection::connect(owner_url).await.context("cannot connect to Postgres")?;
    sqlx::migrate!("../migrations").run(&mut owner).await.context("cannot migrate the database")
}
