//! The population that the speed baselines use: 1,000 people in 50 tenants, each licensed for nine
//! of ten venues, and 500 instruments priced on 20 days.

use std::{fmt::Write, path::PathBuf};

use anyhow::{Context, Result};
use domain::{Channel, Role};
use futures::{StreamExt, TryStreamExt};
use reqwest::Method;
use serde_json::{Value, json};

use crate::{
    dev::{Manifest, Provisioner},
    remote::Remote,
};

const PEOPLE: usize = 1000;
const TENANTS: usize = 50;
const VENUES: usize = 10;
/// Too high to reach, but checked and charged like any other.
const ALLOWANCE: i64 = 1_000_000_000_000;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Add the benchmark's population, and write its 1,000 MCP tokens, one a line
    Seed {
        /// The data directory of a running `dev`
        #[arg(long, default_value = ".counterfoil")]
        data_dir: PathBuf,
        #[arg(long)]
        out: PathBuf,
    },
}

pub async fn run(Command::Seed { data_dir, out }: Command) -> Result<()> {
    let url = Manifest::read(&data_dir)?.url;
    let provisioner = Provisioner::connect(&data_dir).await?;
    // Found out now, rather than after the tokens have been made and cannot be read back.
    let out = std::path::absolute(out)?;
    devstack::write_private(&out, "")
        .map_err(|error| domain::Error::invalid(format!("--out: {error:#}")))?;
    // Each seeding makes new tenants, so it can be repeated.
    let batch = platform::secrets::hex(platform::secrets::random::<3>());
    let prices = prices()?;

    let seeded = (0..TENANTS)
        .map(|n| seed_tenant(&provisioner, &url, format!("load-{batch}-{}", n + 1), n, &prices));
    let mut tokens: Vec<_> = futures::stream::iter(seeded).buffer_unordered(3).try_concat().await?;
    tokens.sort();
    let lines: String = tokens.into_iter().map(|(_, token)| token + "\n").collect();
    devstack::write_private(&out, lines)?;
    println!("Wrote {PEOPLE} tokens to {}.", out.display());
    Ok(())
}

/// Returns each person's number and token.
async fn seed_tenant(
    provisioner: &Provisioner,
    url: &str,
    slug: String,
    remainder: usize,
    prices: &str,
) -> Result<Vec<(usize, String)>> {
    let tenant = provisioner.tenant(&slug, "Load test", &[Role::Admin]).await?;
    let admin = Remote::new(url, &tenant.api_token);
    let (mut tokens, mut licences) = (Vec::new(), Vec::new());
    for number in (1..=PEOPLE).filter(|number| number % TENANTS == remainder) {
        let email = format!("analyst-{number}@{slug}.example");
        let person = provisioner.add(tenant.id, &email, Role::Analyst, None).await?;
        tokens.push((number, provisioner.token(tenant.id, person, Channel::Agent).await?));
        let venues = (0..VENUES).filter(|venue| *venue != number % VENUES);
        licences
            .extend(venues.map(|venue| json!({"person_id": person, "venue": format!("V{venue}")})));
        let budget = json!({"person_id": person, "meter": "units", "period": "month", "allowance": ALLOWANCE});
        admin.send::<Value>(admin.request(Method::PUT, "/api/v1/budgets").json(&budget)).await?;
    }
    let licences = json!({"licences": licences});
    admin.send::<Value>(admin.request(Method::POST, "/api/v1/licences").json(&licences)).await?;
    let imported = admin.import("prices", &[("file_name", "prices.csv")], prices.into()).await;
    imported.context("cannot import the prices")?;
    Ok(tokens)
}

fn prices() -> Result<String> {
    let mut csv = String::from("instrument,venue,currency,date,bid,ask,close,volume\n");
    for instrument in 1..=500 {
        for day in 0..20 {
            let last = 1000 + instrument * 37 + day * 5;
            let [bid, ask, last] =
                [last - 1, last + 1, last].map(|c| format!("{}.{:02}00", c / 100, c % 100));
            let (venue, date, volume) = (instrument % VENUES, day + 1, 1000 * instrument + day);
            writeln!(
                csv,
                "SYM{instrument},V{venue},USD,2026-12-{date:02},{bid},{ask},{last},{volume}"
            )?;
        }
    }
    Ok(csv)
}
