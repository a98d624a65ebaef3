//! Prices and exchange rates.
