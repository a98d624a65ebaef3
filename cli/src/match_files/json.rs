//! Every match as JSON, one to a line.

use std::{
    collections::hash_map::Entry,
    io::{self, Write},
};

use domain::Currency;
use matcher::{Confidence, Difference, DifferenceKind, Evidence, Group, Match, PartPayment};
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use serde::Serialize;

use super::{Lines, Outcome};

const MATCHES_IN_A_PIECE: usize = 2_000;
const PIECES_AT_ONCE: usize = 16;
const USUAL_MATCH_BYTES: usize = 256;

#[derive(Serialize)]
struct ShownDifference {
    kind: DifferenceKind,
    amount: String,
    currency: Option<Currency>,
}

#[derive(Serialize)]
struct ShownPart<'a> {
    side: matcher::Side,
    line: &'a str,
    allocated: String,
}

pub fn write(outcome: &Outcome, out: &mut dyn Write) -> io::Result<()> {
    out.write_all(br#"{"matches":["#)?;
    let mut leading_comma = 1;
    for matches in outcome.matches.chunks(MATCHES_IN_A_PIECE * PIECES_AT_ONCE) {
        let pieces = matches.par_chunks(MATCHES_IN_A_PIECE).map(|piece| rendered(outcome, piece));
        for piece in pieces.collect::<io::Result<Vec<_>>>()? {
            out.write_all(&piece[std::mem::take(&mut leading_comma)..])?;
        }
    }
    let [bank, ledger] = [&outcome.bank, &outcome.ledger].map(|side| side.ids_of(&side.unmatched));
    let (bank, ledger) = (serde_json::to_string(&bank)?, serde_json::to_string(&ledger)?);
    writeln!(out, "\n],\"unmatched\":{{\"bank\":{bank},\"ledger\":{ledger}}}}}")
}

fn rendered(outcome: &Outcome, matches: &[Match]) -> io::Result<Vec<u8>> {
    let bytes = Vec::with_capacity(matches.len() * USUAL_MATCH_BYTES);
    let mut piece = Piece { outcome, bytes, sentences: FxHashMap::default() };
    for Match { group, confidence, alternatives } in matches {
        piece.bytes.extend(b",\n");
        piece.open_group(group, Some(*confidence))?;
        if !alternatives.is_empty() {
            piece.list(r#","alternatives":"#, alternatives, |piece, rival| {
                piece.open_group(rival, None)?;
                piece.bytes.write_all(b"}")
            })?;
        }
        piece.bytes.push(b'}');
    }
    Ok(piece.bytes)
}

struct Piece<'a> {
    outcome: &'a Outcome<'a>,
    bytes: Vec<u8>,
    /// Most of the output is the same few sentences, so each is put into JSON once.
    sentences: FxHashMap<Evidence, Vec<u8>>,
}

impl Piece<'_> {
    /// Writes all but the closing brace.
    fn open_group(&mut self, group: &Group, confidence: Option<Confidence>) -> io::Result<()> {
        let Outcome { bank, ledger, knows_currency, .. } = self.outcome;
        self.ids(r#"{"bank":"#, bank, &group.members.bank)?;
        self.ids(r#","ledger":"#, ledger, &group.members.ledger)?;
        if let Some(confidence) = confidence {
            self.value(r#","confidence":"#, confidence)?;
        }
        self.value(r#","kind":"#, group.kind)?;
        if let Some(Difference { kind, amount }) = group.difference {
            let currency = knows_currency.then_some(amount.currency);
            let amount = amount.decimal().to_string();
            self.value(r#","difference":"#, ShownDifference { kind, amount, currency })?;
        }
        if let Some(PartPayment { side, line, allocated }) = group.part_payment {
            let line = if side == matcher::Side::Bank { bank } else { ledger }.ids[line];
            let allocated = allocated.decimal().to_string();
            self.value(r#","part_payment":"#, ShownPart { side, line, allocated })?;
        }
        self.list(r#","evidence":"#, &group.evidence, |piece, evidence| {
            let sentence = match piece.sentences.entry(*evidence) {
                Entry::Occupied(known) => known.into_mut(),
                Entry::Vacant(new) => new.insert(serde_json::to_vec(&evidence.to_string())?),
            };
            piece.bytes.write_all(sentence)
        })
    }

    fn ids(&mut self, label: &str, book: &Lines, positions: &[usize]) -> io::Result<()> {
        self.list(label, positions, |piece, &at| piece.value("", book.ids[at]))
    }

    fn value(&mut self, label: &str, value: impl Serialize) -> io::Result<()> {
        self.bytes.extend(label.as_bytes());
        Ok(serde_json::to_writer(&mut self.bytes, &value)?)
    }

    fn list<T>(
        &mut self,
        label: &str,
        items: &[T],
        write: impl Fn(&mut Self, &T) -> io::Result<()>,
    ) -> io::Result<()> {
        self.bytes.extend(label.as_bytes());
        self.bytes.push(b'[');
        for (at, item) in items.iter().enumerate() {
            self.bytes.extend((at > 0).then_some(b','));
            write(self, item)?;
        }
        self.bytes.write_all(b"]")
    }
}
