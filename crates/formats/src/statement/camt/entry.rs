//! One `Ntry` and its transaction details.

use chrono::NaiveDate;
use domain::Currency;
use rust_decimal::Decimal;

use super::xml::Element;
use crate::{
    Line,
    refusal::quoted,
    statement::collector::{append, append_reference},
    tally::Omission,
    value::{Figure, SpelledDate},
};

/// The `TxDtls` of an entry, folded together as they are read, since a batch has thousands.
#[derive(Default)]
pub struct Details {
    count: u64,
    debtors: String,
    creditors: String,
    references: String,
    remittance: String,
    bank_reference: String,
    /// Amounts with their own direction, and amounts that take the entry's.
    signed: Decimal,
    unsigned: Decimal,
    currency: Option<Currency>,
    cannot_be_summed: bool,
}

impl Details {
    pub fn absorb(&mut self, detail: &Element) {
        self.count += 1;
        if let Some(parties) = detail.at("RltdPties") {
            let debtor = ["Dbtr/Nm", "Dbtr/Pty/Nm", "UltmtDbtr/Nm", "UltmtDbtr/Pty/Nm"];
            let creditor = ["Cdtr/Nm", "Cdtr/Pty/Nm", "UltmtCdtr/Nm", "UltmtCdtr/Pty/Nm"];
            append(&mut self.debtors, parties.text_at(&debtor));
            append(&mut self.creditors, parties.text_at(&creditor));
        }
        for remittance in detail.all("RmtInf") {
            remittance.all("Ustrd").for_each(|text| append(&mut self.remittance, text.text()));
            for structured in remittance.all("Strd") {
                append_reference(&mut self.references, structured.text_at(&["CdtrRefInf/Ref"]));
                for document in structured.all("RfrdDocInf") {
                    append_reference(&mut self.references, document.text_at(&["Nb"]));
                }
                structured.all("AddtlRmtInf").for_each(|t| append(&mut self.remittance, t.text()));
            }
        }
        for path in ["Refs/EndToEndId", "Refs/ChqNb", "Refs/PmtInfId"] {
            append_reference(&mut self.references, detail.text_at(&[path]));
        }
        append(&mut self.remittance, detail.text_at(&["AddtlTxInf"]));
        append(&mut self.remittance, detail.text_at(&["RtrInf/AddtlInf", "RtrInf/Rsn/Cd"]));
        self.bank_reference = detail.text_at(&["Refs/AcctSvcrRef"]).to_owned();

        let element = detail.at("Amt").or(detail.at("AmtDtls/TxAmt/Amt"));
        let currency = element.and_then(|element| element.currency);
        self.cannot_be_summed |= self.count > 1 && currency != self.currency;
        self.currency = currency;
        match (element.and_then(number), sign(detail)) {
            (Some(amount), Some(sign)) => self.signed += amount * sign,
            (Some(amount), None) => self.unsigned += amount,
            (None, _) => self.cannot_be_summed = true,
        }
    }
}

/// `fallback` dates an entry that has no date of its own.
pub fn line(
    entry: &Element,
    details: Details,
    fallback: Option<NaiveDate>,
) -> Result<Line, Omission> {
    if matches!(entry.text_at(&["Sts/Cd", "Sts"]), "PDNG" | "INFO" | "FUTR") {
        return Err(Omission::NotBooked);
    }
    let amount = signed_amount(entry)?;
    let currency = entry.at("Amt").and_then(|amount| amount.currency);
    let value_date = entry.at("ValDt").and_then(date);
    let booked = match entry.at("BookgDt").filter(|date| !date_text(date).is_empty()) {
        Some(booked) => {
            date(booked).ok_or_else(|| format!("{} is not a date", quoted(date_text(booked))))?
        }
        None => value_date.or(fallback).ok_or_else(|| "it has no date".to_owned())?,
    };
    let direction = sign(entry).unwrap_or(Decimal::ONE);
    let summable = details.count > 0 && !details.cannot_be_summed && details.currency == currency;
    let charge = amount - details.signed - details.unsigned * direction;

    // A returned payment keeps the parties of the original. The amount's sign is never flipped.
    let is_reversal = matches!(entry.text_at(&["RvslInd"]), "true" | "1");
    let (mut counterparty, mut own) = (details.debtors, details.creditors);
    if direction.is_sign_negative() != is_reversal {
        (counterparty, own) = (own, counterparty);
    }
    if counterparty.is_empty() && is_reversal {
        counterparty = own;
    }
    let (mut reference, mut description) = (details.references, details.remittance);
    for batch in entry.all("NtryDtls") {
        append_reference(&mut reference, batch.text_at(&["Btch/PmtInfId"]));
    }
    append(&mut description, entry.text_at(&["AddtlNtryInf"]));
    let mut id = String::new();
    let sole_detail = if details.count == 1 { &details.bank_reference } else { "" };
    for candidate in [entry.text_at(&["AcctSvcrRef"]), sole_detail, entry.text_at(&["NtryRef"])] {
        if id.is_empty() {
            append_reference(&mut id, candidate);
        }
    }
    Ok(Line {
        date: booked,
        value_date,
        amount,
        charge: Some(charge).filter(|charge| summable && !charge.is_zero()),
        currency,
        id,
        counterparty,
        reference,
        description,
        ..Line::default()
    })
}

/// The `Amt` and `CdtDbtInd` of an entry or a balance.
pub fn signed_amount(parent: &Element) -> Result<Decimal, String> {
    let amount = parent.at("Amt").and_then(number);
    let amount =
        amount.ok_or_else(|| format!("{} is not an amount", quoted(parent.text_at(&["Amt"]))))?;
    match sign(parent) {
        // A few banks write the minus of a debit as well.
        Some(sign) if sign.is_sign_negative() => Ok(-amount.abs()),
        Some(_) => Ok(amount),
        None => Err("its CdtDbtInd is neither CRDT nor DBIT".to_owned()),
    }
}

/// The calendar date of an element that is a date, or holds a `Dt` or `DtTm`.
pub fn date(element: &Element) -> Option<NaiveDate> {
    SpelledDate::parse(date_text(element))?.value(None)
}

fn date_text(element: &Element) -> &str {
    element.at("Dt").or(element.at("DtTm")).unwrap_or(element).text()
}

fn number(element: &Element) -> Option<Decimal> {
    let figure = Figure::parse(element.text())?;
    if element.text().contains(',') { figure.value(None) } else { figure.with_point }
}

fn sign(parent: &Element) -> Option<Decimal> {
    match parent.text_at(&["CdtDbtInd"]) {
        "CRDT" => Some(Decimal::ONE),
        "DBIT" => Some(Decimal::NEGATIVE_ONE),
        _ => None,
    }
}
