use std::process::Command;

use anyhow::{Context, Result, bail, ensure};

#[derive(Clone, Copy)]
pub(crate) enum Package {
    Postgres,
    Nats,
}

impl Package {
    pub fn advice(missing: &[Self]) -> String {
        let lines = missing.iter().map(|package| match package {
            Self::Postgres => {
                "Postgres 15 or later was not found. Install its server from \
                 https://www.postgresql.org/download/ and put `postgres` on PATH."
            }
            Self::Nats => {
                "nats-server was not found. Install it from https://nats.io/download/ and put it \
                 on PATH."
            }
        });
        lines.collect::<Vec<_>>().join("\n")
    }

    fn apt_name(self) -> &'static str {
        match self {
            Self::Postgres => "postgresql",
            Self::Nats => "nats-server",
        }
    }

    fn brew_name(self) -> &'static str {
        match self {
            Self::Postgres => "postgresql@17",
            Self::Nats => "nats-server",
        }
    }
}

/// Runs the system's package manager on the user's terminal, where sudo can ask for a password.
pub(crate) fn install(packages: &[Package]) -> Result<()> {
    let mut command;
    if cfg!(target_os = "macos") {
        command = Command::new("brew");
        command.arg("install").args(packages.iter().map(|package| package.brew_name()));
    } else if which::which("apt-get").is_ok() {
        if nix::unistd::geteuid().is_root() {
            command = Command::new("sh");
        } else {
            command = Command::new("sudo");
            command.arg("sh");
        }
        command.args(["-c", include_str!("install-apt.sh"), "install"]);
        command.args(packages.iter().map(|package| package.apt_name()));
    } else {
        bail!("only Debian, Ubuntu and macOS can install it automatically");
    }
    let program = command.get_program().display().to_string();
    let status = command.stdout(std::io::stderr()).status();
    let status = status.with_context(|| format!("cannot run {program}"))?;
    ensure!(status.success(), "the installation failed ({status})");
    Ok(())
}
