//! Every match as JSON, one to a line.

use std::io::{self, Write};

use domain::Currency;
use matcher::{Confidence, DifferenceKind, Evidence, Group, Kind, Match};
use rayon::prelude::*;
use serde::{Serialize, Serializer};

use super::Outcome;

const MATCHES_IN_A_PIECE: usize = 2_000;
const PIECES_AT_ONCE: usize = 16;

#[derive(Serialize)]
struct Shown<'a> {
    bank: Vec<&'a str>,
    ledger: Vec<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    confidence: Option<Confidence>,
    kind: Kind,
    #[serde(skip_serializing_if = "Option::is_none")]
    difference: Option<ShownDifference>,
    #[serde(skip_serializing_if = "Option::is_none")]
    part_payment: Option<ShownPart<'a>>,
    #[serde(serialize_with = "in_words")]
    evidence: &'a [Evidence],
    #[serde(skip_serializing_if = "Vec::is_empty")]
    alternatives: Vec<Self>,
}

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
    let mut bytes = Vec::new();
    for Match { group, confidence, alternatives } in matches {
        let alternatives = alternatives.iter().map(|rival| shown(outcome, rival)).collect();
        let found = Shown { confidence: Some(*confidence), alternatives, ..shown(outcome, group) };
        bytes.extend_from_slice(b",\n");
        serde_json::to_writer(&mut bytes, &found)?;
    }
    Ok(bytes)
}

fn shown<'a>(outcome: &'a Outcome, group: &'a Group) -> Shown<'a> {
    let difference = group.difference.map(|difference| ShownDifference {
        kind: difference.kind,
        amount: difference.amount.decimal().to_string(),
        currency: outcome.knows_currency.then_some(difference.amount.currency),
    });
    let part_payment = group.part_payment.map(|part| {
        let book = if part.side == matcher::Side::Bank { &outcome.bank } else { &outcome.ledger };
        let allocated = part.allocated.decimal().to_string();
        ShownPart { side: part.side, line: book.ids[part.line], allocated }
    });
    Shown {
        bank: outcome.bank.ids_of(&group.members.bank),
        ledger: outcome.ledger.ids_of(&group.members.ledger),
        confidence: None,
        kind: group.kind,
        difference,
        part_payment,
        evidence: &group.evidence,
        alternatives: Vec::new(),
    }
}

fn in_words<S: Serializer>(evidence: &[Evidence], out: S) -> Result<S::Ok, S::Error> {
    struct Words<'a>(&'a Evidence);

    impl Serialize for Words<'_> {
        fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
            out.collect_str(self.0)
        }
    }

    out.collect_seq(evidence.iter().map(Words))
}
