//! `counterfoil match`: the matcher on two files, with no server.

mod book;
mod json;
mod table;

use std::{
    io::{self, BufWriter, Write},
    mem::ManuallyDrop,
    path::PathBuf,
};

use domain::Currency;
use formats::Side;
use matcher::{Line, Match, Matcher, Settings};

use self::book::Book;
use crate::read_options::ReadOptions;

#[derive(clap::Args)]
pub struct Args {
    /// The bank's statement, in any format that `inspect` reads
    bank: PathBuf,
    /// The ledger of the same account
    ledger: PathBuf,
    /// Print every match, as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    reading: ReadOptions,
}

/// One file's lines, and the id of each.
struct Lines<'a> {
    lines: Vec<Line<'a>>,
    ids: Vec<&'a str>,
    /// The positions of the lines that are in no match.
    unmatched: Vec<usize>,
}

struct Outcome<'a> {
    bank: Lines<'a>,
    ledger: Lines<'a>,
    matches: Vec<Match>,
    /// False when neither file names one, so that none is printed.
    knows_currency: bool,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let options = args.reading.options()?;
    let (bank, ledger) = rayon::join(
        || Book::read(&args.bank, Side::Bank, &options),
        || Book::read(&args.ledger, Side::Ledger, &options),
    );
    let (bank, ledger) = (bank?, ledger?);
    bank.warnings.iter().chain(&ledger.warnings).for_each(|text| eprintln!("warning: {text}"));

    // Both files are of one account, so a currency that either names serves for both.
    let named = bank.currency().or(ledger.currency());
    let currency = named.unwrap_or(Currency::USD);
    let (bank, ledger) = rayon::join(|| bank.lines(currency), || ledger.lines(currency));
    let (mut bank, mut ledger) = (bank?, ledger?);
    let settings = Settings::default();
    // The process is about to end, and to free a million things one by one is slow.
    let matches = ManuallyDrop::new(Matcher::new(&bank.lines, &ledger.lines, &settings)).matches();
    bank.note_matched(matches.iter().flat_map(|found| &found.group.members.bank));
    ledger.note_matched(matches.iter().flat_map(|found| &found.group.members.ledger));

    let outcome =
        ManuallyDrop::new(Outcome { bank, ledger, matches, knows_currency: named.is_some() });
    let mut out = BufWriter::new(io::stdout().lock());
    let write = if args.json { json::write } else { table::write };
    write(&outcome, &mut out)?;
    Ok(out.flush()?)
}

impl<'a> Lines<'a> {
    fn note_matched<'m>(&mut self, positions: impl Iterator<Item = &'m usize>) {
        let mut is_matched = vec![false; self.lines.len()];
        positions.for_each(|&at| is_matched[at] = true);
        self.unmatched = (0..self.lines.len()).filter(|&at| !is_matched[at]).collect();
    }

    fn ids_of(&self, positions: &[usize]) -> Vec<&'a str> {
        positions.iter().map(|&at| self.ids[at]).collect()
    }
}
