mod get_fx_rates;
mod get_quotes;

pub use get_fx_rates::GetFxRates;
pub use get_quotes::GetQuotes;
