use chrono::NaiveDate;
use domain::{Caller, Meter, Result};
use serde::Serialize;
use wire::{ExposureRecorded, Link, OutsideText, market_data};

use super::{CallRecord, ReleasedText, Request, Withheld};

/// Proof that a call has passed admission, and a tool's only way to reach anything.
pub struct Admitted<'a> {
    request: &'a Request<'a>,
    exposure: Option<ExposureRecorded>,
    record: &'a mut CallRecord,
}

impl<'a> Admitted<'a> {
    pub(super) fn new(
        request: &'a Request<'a>,
        exposure: Option<ExposureRecorded>,
        record: &'a mut CallRecord,
    ) -> Self {
        Self { request, exposure, record }
    }

    pub fn caller(&self) -> &Caller {
        self.request.caller
    }

    pub fn public_url(&self) -> &str {
        &self.request.services.public_url
    }

    /// An RPC's request, made with the caller's rights.
    pub fn request<T>(&self, message: T) -> tonic::Request<T> {
        wire::as_caller(self.caller(), message)
    }

    pub fn audit(&self) -> Link {
        self.request.services.audit.clone()
    }

    pub fn entitlement(&self) -> Link {
        self.request.services.entitlement.clone()
    }

    pub fn recon(&self) -> Link {
        self.request.services.recon.clone()
    }

    /// The text, masked and fenced, if this call asked for text and its exposure is on record.
    pub fn release(&self, text: Option<OutsideText>) -> Option<ReleasedText> {
        Some(ReleasedText::new(text?, self.exposure.as_ref()?))
    }

    /// Tells the audit record how many rows the reply holds.
    pub fn note_rows(&mut self, rows: usize) {
        self.record.rows = Some(rows as u64);
    }

    /// Adds an id, amount or enum to the audit record. Never outside text.
    pub fn note(&mut self, name: &str, value: impl Serialize) {
        self.record.note(name, value);
    }

    /// For each symbol, its quote or why it is withheld. Each quote costs one unit.
    pub async fn quotes(
        &mut self,
        symbols: &[String],
        as_of: NaiveDate,
    ) -> Result<Vec<Result<market_data::Quote, Withheld>>> {
        let Request { services, caller, versions, .. } = self.request;
        let quotes = services.market.licensed_quotes(self.request, symbols, as_of).await?;
        let (mut denied, mut unknown) = (Vec::new(), 0);
        for (symbol, quote) in symbols.iter().zip(&quotes) {
            match quote {
                Ok(_) => {}
                // Such a symbol is only the agent's own text, which facts never hold.
                Err(Withheld::UnknownInstrument) => unknown += 1,
                Err(_) => denied.push(domain::mask::text(symbol)),
            }
        }
        let units = (symbols.len() - denied.len() - unknown) as i64;
        if !denied.is_empty() {
            self.note("denied", denied);
        }
        if unknown > 0 {
            self.note("unknown_instruments", unknown);
        }
        services.leases.spend(caller, versions.quota, Meter::Units, units).await?;
        Ok(quotes)
    }

    /// Reference rates need no licence, and cost no units.
    pub async fn fx_rates(&self, as_of: NaiveDate) -> Result<market_data::FxRatesReply> {
        self.request.services.market.fx_rates(self.request, as_of).await
    }
}
