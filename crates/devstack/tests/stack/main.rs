mod certificates;
mod children;
mod data_dir;
mod recovery;
mod servers;

use std::{fs, os::unix::fs::PermissionsExt, path::Path, process::Command};

use counterfoil_devstack::{DataDir, Programs, Stack};
use nix::{sys::signal::Signal, unistd::Pid};
use sqlx::{Connection, PgConnection};

async fn start(path: &Path) -> Stack {
    Stack::start(DataDir::open(path).await.unwrap(), &Programs::find(false).unwrap()).await.unwrap()
}

async fn connect(stack: &Stack) -> PgConnection {
    PgConnection::connect(&stack.postgres.url).await.unwrap()
}

async fn ask(stack: &Stack, query: &'static str) -> String {
    sqlx::query_scalar(query).fetch_one(&mut connect(stack).await).await.unwrap()
}

async fn write_note(stack: &Stack) {
    let create = "CREATE TABLE notes AS SELECT 'kept' AS note";
    sqlx::query(create).execute(&mut connect(stack).await).await.unwrap();
}

fn shell(script: &str) -> Command {
    let mut command = Command::new("sh");
    command.args(["-c", script]);
    command
}

fn signal(pid: u32, signal: Signal) {
    nix::sys::signal::kill(Pid::from_raw(pid.cast_signed()), signal).unwrap();
}

fn mode(path: impl AsRef<Path>) -> u32 {
    fs::metadata(path).unwrap().permissions().mode() & 0o777
}

fn says(log: &Path, text: &str) -> bool {
    fs::read_to_string(log).is_ok_and(|log| log.contains(text))
}
