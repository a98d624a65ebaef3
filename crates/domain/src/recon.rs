//! The words of a reconciliation that tools, pages and the service share.

crate::text_enum! {
    /// Which lines a search finds.
    pub enum LineFilter {
        /// Not yet used up by confirmed matches or approved entries.
        Open = "open",
        /// Open, and in no proposal.
        Unmatched = "unmatched",
        Proposed = "proposed",
        Matched = "matched",
        /// Unmatched, or open and flagged.
        Exception = "exception",
        /// An exception older than the policy allows.
        Overdue = "overdue",
        /// An exception so old that the policy escalates it.
        EscalatedByAge = "escalated_by_age",
    }
}

crate::text_enum! {
    pub enum MatchStatus {
        Proposed = "proposed",
        Confirmed = "confirmed",
        Rejected = "rejected",
        /// Confirmed, and later undone.
        Unmatched = "unmatched",
        /// Its lines went to another match, or a later pass no longer found it.
        Superseded = "superseded",
    }
}

crate::text_enum! {
    /// Why a line is open.
    pub enum ExceptionCategory {
        Timing = "timing",
        MissingInLedger = "missing_in_ledger",
        MissingAtBank = "missing_at_bank",
        AmountDiffers = "amount_differs",
        Duplicate = "duplicate",
        Suspicious = "suspicious",
        Other = "other",
    }
}

crate::text_enum! {
    pub enum AdjustmentKind {
        Fee = "fee",
        Interest = "interest",
        Return = "return",
        Discount = "discount",
        Rounding = "rounding",
        CurrencyDifference = "currency_difference",
        WriteOff = "write_off",
        Other = "other",
    }
}

crate::text_enum! {
    pub enum AdjustmentStatus {
        Proposed = "proposed",
        Approved = "approved",
        Exported = "exported",
        /// It has come back in the ledger.
        Posted = "posted",
        /// It was dropped before it was exported.
        Cancelled = "cancelled",
        /// Another entry undoes it.
        Reversed = "reversed",
    }
}
