//! `counterfoil import`: uploads files, then previews or commits them as one change.

use std::{
    path::{Path, PathBuf},
    time::Duration,
};

use anyhow::Result;
use domain::Error;
use indicatif::{ProgressBar, ProgressStyle};
use reqwest::{Body, Method};
use serde_json::{Value, json};
use tokio_util::io::ReaderStream;
use wire::{
    common::Money,
    import::{Import, ImportList, Outcome, Statement},
};

use crate::{read_options::ReadOptions, remote::Remote};

const LISTED_ROWS: usize = 10;

#[derive(clap::Args)]
pub struct Args {
    /// statement, ledger, prices or fx-rates
    kind: String,
    /// They are imported together, all or none. A zip of one file is read as that file
    #[arg(required = true)]
    files: Vec<PathBuf>,
    /// The bank account's name, number or id, if the file does not name it
    #[arg(long)]
    account: Option<String>,
    /// The symbol, for a file of one instrument's prices
    #[arg(long)]
    instrument: Option<String>,
    /// The venue that it trades on, such as XNAS
    #[arg(long)]
    venue: Option<String>,
    /// Show what would be imported, and change nothing
    #[arg(long)]
    preview: bool,
    /// Import the readable rows even if some are not
    #[arg(long)]
    skip_rejected: bool,
    /// Keep the reading options for later files with the same header
    #[arg(long)]
    save_mapping: bool,
    /// Afterwards, let the engine confirm the matches that the policy allows
    #[arg(long)]
    reconcile: bool,
    /// Print the outcome as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    remote: Remote,
    #[command(flatten)]
    read: ReadOptions,
}

pub async fn run(args: Args) -> Result<()> {
    let style = ProgressStyle::with_template("{msg} {wide_bar} {percent}%")?;
    let bar = ProgressBar::no_length().with_style(style);
    let mut ids = Vec::new();
    let outcome = upload_and_run(&args, &mut ids, &bar).await;
    bar.finish_and_clear();
    if outcome.is_err() || args.preview {
        // Tidying only: the server drops uncommitted files by itself, and refuses a committed one.
        for id in &ids {
            let discard = args.remote.request(Method::DELETE, &format!("/api/v1/imports/{id}"));
            let _ = args.remote.send::<Value>(discard).await;
        }
    }
    let outcome = outcome?;
    if args.json {
        println!("{}", serde_json::to_string_pretty(&outcome)?);
    } else {
        outcome.imports.iter().for_each(|import| print(import, args.preview));
    }
    Ok(())
}

async fn upload_and_run(
    args: &Args,
    ids: &mut Vec<String>,
    bar: &ProgressBar,
) -> Result<ImportList> {
    for path in &args.files {
        ids.push(upload(args, path, bar).await?.id);
    }
    let request = json!({"ids": ids, "commit": !args.preview, "skip_rejected": args.skip_rejected});
    tokio::select! {
        outcome = args.remote.send(args.remote.request(Method::POST, "/api/v1/imports/run").json(&request)) => outcome,
        () = follow(&args.remote, ids, bar) => unreachable!("it follows until it is dropped"),
    }
}

async fn upload(args: &Args, path: &Path, bar: &ProgressBar) -> Result<Import> {
    let unreadable =
        |cause: &dyn std::fmt::Display| Error::invalid(format!("{}: {cause}", path.display()));
    let file = tokio::fs::File::open(path).await.map_err(|error| unreadable(&error))?;
    let metadata = file.metadata().await?;
    if metadata.is_dir() {
        return Err(unreadable(&"it is a folder; name the files in it").into());
    }
    if metadata.len() > formats::limits::FILE_BYTES {
        return Err(unreadable(&"it is over the limit of 1 GiB").into());
    }
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    bar.set_message(format!("Uploading {name}"));
    bar.set_length(metadata.len());
    bar.reset();
    let request = args.remote.request(Method::POST, "/api/v1/imports");
    let request = request
        .query(&[("kind", &*args.kind), ("file_name", &name), ("preview", "false")])
        .query(&[
            ("account", &args.account),
            ("instrument", &args.instrument),
            ("venue", &args.venue),
        ])
        .query(&[("save_mapping", args.save_mapping), ("reconcile", args.reconcile)])
        .query(&args.read.options()?.pairs());
    let file = ReaderStream::with_capacity(bar.wrap_async_read(file), 256 << 10);
    args.remote.send(request.body(Body::wrap_stream(file))).await
}

/// Moves the bar through the files as the server reads them.
async fn follow(remote: &Remote, ids: &[String], bar: &ProgressBar) {
    for id in ids.iter().take_while(|_| !bar.is_hidden()) {
        loop {
            tokio::time::sleep(Duration::from_secs(1)).await;
            let shown =
                remote.send(remote.request(Method::GET, &format!("/api/v1/imports/{id}"))).await;
            let Ok(Import { progress: Some(progress), bytes, file_name, .. }) = shown else {
                break;
            };
            bar.set_message(format!("Reading {file_name}: {} rows", progress.rows));
            bar.set_length(bytes);
            bar.set_position(progress.bytes);
            if progress.bytes >= bytes {
                break;
            }
        }
    }
    std::future::pending().await
}

fn print(import: &Import, preview: bool) {
    let Some(outcome) = &import.outcome else { return };
    let Outcome { format, rows_read, imported, duplicate, rejected, replaced, .. } = outcome;
    let verb = if preview { "to import" } else { "imported" };
    println!(
        "{} ({format}): {rows_read} rows read = {imported} {verb} + {duplicate} duplicate + {rejected} rejected",
        import.file_name
    );
    let statements = outcome.statements.iter().map(describe);
    let corrections = (*replaced > 0).then(|| format!("{replaced} correct earlier figures"));
    let left_out = outcome.left_out.iter().take(LISTED_ROWS).map(|row| {
        format!(
            "Row {} {}: {}",
            row.row,
            if row.rejected { "rejected" } else { "skipped" },
            row.reason
        )
    });
    let warnings = outcome.warnings.iter().map(|warning| format!("Warning: {warning}"));
    for line in statements.chain(corrections).chain(left_out).chain(warnings) {
        // A file's own text must not drive the terminal.
        println!("  {}", line.replace(char::is_control, " "));
    }
    if !preview {
        println!("  Import {}", import.id);
    }
}

fn describe(statement: &Statement) -> String {
    let mut text = statement.account_name.clone();
    text.extend(statement.new_account.then_some(" (new)"));
    text.extend(
        statement
            .from
            .as_ref()
            .zip(statement.to.as_ref())
            .map(|(from, to)| format!(", {from} to {to}")),
    );
    for (label, money) in [
        ("opening", &statement.opening),
        ("lines", &statement.total),
        ("closing", &statement.closing),
    ] {
        text.extend(
            money
                .as_ref()
                .map(|Money { amount, currency }| format!(", {label} {amount} {currency}")),
        );
    }
    text
}
