//! The bridge for MCP clients that speak only stdio.

mod browser;
mod identity;
mod relay;
mod server;
mod stdio;
mod store;

use anyhow::Result;

use self::{identity::Identity, relay::Relay, server::Server, store::Store};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Bridge standard input and output to the server's MCP endpoint
    Stdio {
        #[command(flatten)]
        address: Address,
        #[command(flatten)]
        credentials: identity::Credentials,
    },
    /// Sign the bridge in through a browser now, rather than at its first request
    Login(Address),
    /// End the bridge's browser sign-in, here and on the server
    Logout(Address),
}

#[derive(clap::Args)]
pub struct Address {
    /// The server's origin
    #[arg(long, env = "COUNTERFOIL_URL", default_value = "http://localhost:8787")]
    url: String,
}

pub async fn run(command: Command) -> Result<()> {
    match command {
        Command::Stdio { address, credentials } => {
            let server = Server::new(&address.url)?;
            stdio::serve(&Relay::new(server, Identity::new(credentials)?)).await
        }
        Command::Login(address) => {
            let server = Server::new(&address.url)?;
            let store = Store::lock(&server).await?;
            let earlier = store.read();
            store.write(&browser::sign_in(&server).await?)?;
            if let Some(earlier) = earlier {
                server.revoke(&earlier).await?;
            }
            println!("Signed in to {}.", server.origin);
            Ok(())
        }
        Command::Logout(address) => {
            let server = Server::new(&address.url)?;
            let store = Store::lock(&server).await?;
            if let Some(grant) = store.read() {
                server.revoke(&grant).await?;
                store.remove()?;
            }
            println!("Signed out of {}.", server.origin);
            Ok(())
        }
    }
}
