//! ISO 20022 camt.052, camt.053 and camt.054. Elements are known by name, so any version reads.

mod entry;
mod xml;

use std::mem;

use chrono::NaiveDate;
use domain::Result;

use self::{entry::Details, xml::Element};
use super::{Balance, Statement, collector::Collector};
use crate::input::TextFile;

pub fn read(text: &mut TextFile, out: &mut Collector) -> Result<()> {
    let mut current: Option<Reading> = None;
    let mut details = Details::default();
    xml::each_element(text.reader()?, |open, element| {
        if is_statement(open, &element) {
            current.take().map_or_else(|| Reading::start(out), Ok)?.finish(out);
        } else if element.name == "TxDtls" {
            details.absorb(&element);
        } else if let [around @ .., parent] = open
            && is_statement(around, parent)
        {
            let mut reading = current.take().map_or_else(|| Reading::start(out), Ok)?;
            reading.take(&element, mem::take(&mut details), out)?;
            current = Some(reading);
        } else {
            return Ok(Some(element));
        }
        Ok(None)
    })
}

fn is_statement(around: &[Element], element: &Element) -> bool {
    matches!(element.name.as_str(), "Stmt" | "Rpt" | "Ntfctn")
        && around.last().is_some_and(|message| message.name.starts_with("BkToCstmr"))
}

struct Reading {
    index: usize,
    created: Option<NaiveDate>,
    previous_closing: Option<Balance>,
    /// The first and the last interim booked balance.
    interim: [Option<Balance>; 2],
    stated_entries: Option<u64>,
    entries: u64,
}

impl Reading {
    fn start(out: &mut Collector) -> Result<Self> {
        Ok(Self {
            index: out.open(Statement::default())?,
            created: None,
            previous_closing: None,
            interim: [None; 2],
            stated_entries: None,
            entries: 0,
        })
    }

    fn take(&mut self, element: &Element, details: Details, out: &mut Collector) -> Result<()> {
        let statement = &mut out.statements[self.index];
        let text = Some(element.text().to_owned());
        match element.name.as_str() {
            "Id" => statement.id = text,
            "ElctrncSeqNb" => statement.sequence = text,
            "LglSeqNb" if statement.sequence.is_none() => statement.sequence = text,
            "CreDtTm" => self.created = entry::date(element),
            "FrToDt" => {
                statement.from = element.at("FrDtTm").and_then(entry::date);
                statement.to = element.at("ToDtTm").and_then(entry::date);
            }
            "Acct" => {
                let paths = ["Id/IBAN", "Id/Othr/Id", "Id/BBAN", "Id/PrtryAcct/Id"];
                statement.account = Some(element.text_at(&paths).to_owned());
                let currency = Some(element.text_at(&["Ccy"])).filter(|&code| code != "XXX");
                statement.currency = currency.and_then(|code| code.parse().ok());
            }
            "Bal" => self.balance(element, out),
            "TxsSummry" => {
                self.stated_entries = element.text_at(&["TtlNtries/NbOfNtries"]).parse().ok();
            }
            "Ntry" => return self.entry(element, details, out),
            _ => {}
        }
        Ok(())
    }

    fn balance(&mut self, element: &Element, out: &mut Collector) {
        let amount = match entry::signed_amount(element) {
            Ok(amount) => amount,
            Err(reason) => {
                let line = element.line;
                return out
                    .tally
                    .warn(format!("The balance at line {line} was not read: {reason}."));
            }
        };
        let statement = &mut out.statements[self.index];
        let currency = element.at("Amt").and_then(|amount| amount.currency);
        statement.currency = statement.currency.or(currency);
        let balance = Some(Balance { amount, date: element.at("Dt").and_then(entry::date) });
        match element.text_at(&["Tp/CdOrPrtry/Cd", "Tp/CdOrPrtry/Prtry", "Tp/Cd"]) {
            "OPBD" => statement.opening = statement.opening.or(balance),
            "PRCD" => self.previous_closing = self.previous_closing.or(balance),
            "CLBD" => statement.closing = balance,
            "ITBD" => self.interim[usize::from(self.interim[0].is_some())] = balance,
            _ => {}
        }
    }

    fn entry(&mut self, element: &Element, details: Details, out: &mut Collector) -> Result<()> {
        self.entries += 1;
        let statement = &mut out.statements[self.index];
        let fallback = statement.closing.and_then(|closing| closing.date).or(self.created);
        let line = entry::line(element, details, fallback);
        if let Ok(line) = &line {
            statement.currency = statement.currency.or(line.currency);
            if let Some(charge) = line.charge {
                out.tally.warn(format!(
                    "The entry at line {} is for {}, but its details add up to {}. The difference \
                     of {charge} is shown as its charge.",
                    element.line,
                    line.amount,
                    line.amount - charge
                ));
            }
        }
        out.add(self.index, element.line, line)
    }

    /// An intraday report, or one page of a long statement, has interim balances at its ends.
    fn finish(self, out: &mut Collector) {
        let statement = &mut out.statements[self.index];
        let [first, last] = self.interim;
        statement.opening = statement.opening.or(self.previous_closing).or(last.and(first));
        statement.closing = statement.closing.or(last).or(first);
        if let Some(stated) = self.stated_entries.filter(|&stated| stated != self.entries) {
            let (number, found) = (self.index + 1, self.entries);
            out.tally
                .warn(format!("Statement {number} says it has {stated} entries, but has {found}."));
        }
    }
}
