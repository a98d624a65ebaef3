use std::io::{Write, stdout};

use anyhow::Result;
use domain::Error;
use serde_json::{Map, Value};

use crate::remote::Remote;

#[derive(clap::Args)]
pub struct Args {
    /// The tool's name, such as get_quotes
    tool: String,
    /// Its arguments, as a JSON object
    #[arg(default_value = "{}")]
    json: String,
    #[command(flatten)]
    remote: Remote,
}

pub async fn run(args: Args) -> Result<()> {
    let arguments: Map<String, Value> = serde_json::from_str(&args.json)
        .map_err(|error| Error::invalid(format!("the arguments are not a JSON object: {error}")))?;
    let outcome = args.remote.call_tool(&args.tool, arguments.into()).await;
    // A script reads a refusal's code and details from the same place as a result.
    if let Some(refusal) = outcome.as_ref().err().and_then(|error| error.downcast_ref::<Error>()) {
        // The refusal, and not a closed pipe, decides the exit code.
        let _ = writeln!(stdout(), "{}", serde_json::to_string_pretty(refusal)?);
    }
    Ok(writeln!(stdout(), "{:#}", outcome?)?)
}
