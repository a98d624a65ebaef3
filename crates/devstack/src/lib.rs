//! Finds or installs Postgres and NATS, and supervises them for `counterfoil dev` and the tests.
//!
//! ```ignore
//! let programs = Programs::find(may_install)?;
//! let stack = Stack::start(DataDir::open(path).await?, &programs).await?;
//! let audit = stack.dir.spawn("audit", command)?;
//! // … use stack.postgres.url and stack.nats.url …
//! audit.stop().await;
//! stack.stop().await;
//! ```

mod child;
mod data_dir;
mod install;
mod nats;
mod orphan;
mod port;
mod postgres;
mod private;
mod programs;
mod stack;
mod tls;

pub use child::Child;
pub use data_dir::DataDir;
pub use port::free_port;
pub use private::{secret_file, write_private};
pub use programs::Programs;
pub use stack::{Server, Stack};
