use std::{
    fs,
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::{Context, Result, bail};

use crate::install::{Package, install};

const OLDEST_POSTGRES: u32 = 15;
const HOMEBREW: [&str; 3] = ["/opt/homebrew", "/usr/local", "/home/linuxbrew/.linuxbrew"];

/// The servers that are installed on this machine.
#[derive(Clone, Debug)]
pub struct Programs {
    /// Each usable installation's major version and `bin` folder, the preferred one first.
    postgres: Vec<(u32, PathBuf)>,
    pub(crate) nats: PathBuf,
}

impl Programs {
    /// Finds Postgres and nats-server. What is missing is installed if `may_install`, and is
    /// otherwise named in the error.
    pub fn find(may_install: bool) -> Result<Self> {
        let missing = match Self::search() {
            Ok(programs) => return Ok(programs),
            Err(missing) => missing,
        };
        if !may_install {
            let advice =
                "On Debian, Ubuntu and macOS, `counterfoil dev --install` does it for you.";
            bail!("{}\n{advice}", Package::advice(&missing));
        }
        install(&missing).with_context(|| Package::advice(&missing))?;
        Self::search().or_else(|missing| {
            bail!("This system's packages are too old. {}", Package::advice(&missing))
        })
    }

    /// The `bin` folder of the major version that made some data, or else the preferred one.
    pub(crate) fn postgres(&self, major: Option<u32>) -> Option<&Path> {
        let fits = |(found, _): &&(u32, PathBuf)| major.is_none_or(|major| major == *found);
        self.postgres.iter().find(fits).map(|(_, folder)| folder.as_path())
    }

    fn search() -> Result<Self, Vec<Package>> {
        match (find_postgres(), find_nats()) {
            (postgres, Some(nats)) if !postgres.is_empty() => Ok(Self { postgres, nats }),
            (postgres, None) if postgres.is_empty() => Err(vec![Package::Postgres, Package::Nats]),
            (_, None) => Err(vec![Package::Nats]),
            (_, Some(_)) => Err(vec![Package::Postgres]),
        }
    }
}

fn find_nats() -> Option<PathBuf> {
    let usual = HOMEBREW.map(|prefix| format!("{prefix}/bin")).join(":");
    let on_path = which::which("nats-server");
    on_path.or_else(|_| which::which_in("nats-server", Some(usual + ":/usr/sbin"), "/")).ok()
}

fn find_postgres() -> Vec<(u32, PathBuf)> {
    let on_path = which::which_all("postgres").into_iter().flatten();
    let on_path = on_path.filter_map(|program| Some(program.canonicalize().ok()?.parent()?.into()));
    let configured = output_of(Path::new("pg_config"), "--bindir").map(PathBuf::from);
    let roots = HOMEBREW.map(|prefix| format!("{prefix}/opt"));
    let roots = ["/usr/lib/postgresql".to_owned()].into_iter().chain(roots);
    let packages = roots.flat_map(fs::read_dir).flatten().flatten();
    let mut packaged: Vec<_> = packages.map(|package| package.path().join("bin")).collect();
    packaged.sort_by(|a, b| b.cmp(a));

    let mut found: Vec<(u32, PathBuf)> = Vec::new();
    for folder in on_path.chain(configured).chain(packaged) {
        if found.iter().all(|(_, known)| *known != folder)
            && folder.join("initdb").exists()
            && let Some(version) = output_of(&folder.join("postgres"), "--version")
            && let Some(major) = major_version(&version).filter(|major| *major >= OLDEST_POSTGRES)
        {
            found.push((major, folder));
        }
    }
    found
}

fn major_version(version: &str) -> Option<u32> {
    version.split(|c: char| !c.is_ascii_digit()).find(|part| !part.is_empty())?.parse().ok()
}

fn output_of(program: &Path, argument: &str) -> Option<String> {
    let output = Command::new(program).arg(argument).current_dir("/").output().ok()?;
    output.status.success().then(|| String::from_utf8_lossy(&output.stdout).trim().to_owned())
}
