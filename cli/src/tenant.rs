use anyhow::Result;
use auth::provision;
use domain::{Clock, Error};
use platform::Db;
use url::Url;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Create an organisation, and print an invitation link for its first admin
    Create {
        /// Names it in NATS subjects, and never changes: lower-case letters, digits and hyphens
        slug: String,
        /// What people see [default: the slug]
        #[arg(long)]
        name: Option<String>,
        /// The first admin's email address
        #[arg(long)]
        admin: String,
        #[command(flatten)]
        system: System,
    },
    /// Print a reset link for a member, or an invitation to be an admin for any other address
    Recover {
        slug: String,
        email: String,
        #[command(flatten)]
        system: System,
    },
}

#[derive(clap::Args)]
pub struct System {
    /// The public origin
    #[arg(long, env = "COUNTERFOIL_URL")]
    url: Url,
    /// As the auth service's role
    #[arg(long, env = "COUNTERFOIL_DATABASE_URL", hide_env_values = true)]
    database_url: String,
}

/// Only the link goes to standard output.
pub async fn run(command: Command) -> Result<()> {
    let (Command::Create { system, .. } | Command::Recover { system, .. }) = &command;
    let origin = Some(system.url.origin()).filter(url::Origin::is_tuple);
    let origin = origin.ok_or_else(|| Error::invalid("--url must start with https://"))?;
    let db = Db::connect(&system.database_url, Clock::System).await?;
    let (email, path) = match &command {
        Command::Create { slug, name, admin, .. } => {
            let name = name.as_ref().unwrap_or(slug);
            (admin, provision::create_tenant_for(&db, slug, name, admin).await?)
        }
        Command::Recover { slug, email, .. } => {
            (email, provision::recover(&db, slug, email).await?)
        }
    };
    eprintln!("Give this link to {email} alone. It works once, and sets their password:");
    println!("{}{path}", origin.ascii_serialization());
    Ok(())
}
