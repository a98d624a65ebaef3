//! `counterfoil inspect`: what a file holds, with no server.

mod json;
mod text;

use std::{
    fs::File,
    io::{self, BufWriter, Cursor, Read, Seek, Write},
    path::PathBuf,
};

use domain::{Code, Error};
use formats::{Options, Side, limits};

use crate::read_options::ReadOptions;

#[derive(clap::Args)]
pub struct Args {
    /// A statement or ledger: camt, MT940, BAI2, OFX, CSV or XLSX, or a zip of one
    file: PathBuf,
    /// Print every line, as JSON
    #[arg(long)]
    json: bool,
    /// Read it as the ledger of a bank account, where a debit is money in
    #[arg(long)]
    ledger: bool,
    #[command(flatten)]
    reading: ReadOptions,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let options = args.reading.options()?;
    let unreadable = |cause: io::Error| {
        Error::new(Code::InvalidFile, format!("{} cannot be read: {cause}.", args.file.display()))
    };
    let file = File::open(&args.file).map_err(unreadable)?;
    if file.metadata()?.is_file() {
        print(file, &args, &options)
    } else {
        // A pipe can be read only once.
        let mut bytes = Vec::new();
        file.take(limits::FILE_BYTES + 1).read_to_end(&mut bytes).map_err(unreadable)?;
        print(Cursor::new(bytes), &args, &options)
    }
}

fn print(source: impl Read + Seek, args: &Args, options: &Options) -> anyhow::Result<()> {
    let side = if args.ledger { Side::Ledger } else { Side::Bank };
    let mut out = BufWriter::new(io::stdout().lock());
    if args.json {
        json::Inspection::read(source, side, options)?.write(&mut out)?;
    } else {
        text::Inspection::read(source, side, options)?.write(&mut out)?;
    }
    Ok(out.flush()?)
}
