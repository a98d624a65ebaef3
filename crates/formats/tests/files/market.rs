use std::io::Cursor;

use counterfoil_formats::{Options, Price, read_fx_rates, read_prices};
use domain::Result;

pub fn prices(file: impl AsRef<[u8]>) -> Result<Vec<Price>> {
    let mut prices = Vec::new();
    read_prices(Cursor::new(file.as_ref()), &Options::default(), |price| {
        prices.push(price);
        Ok(())
    })?;
    Ok(prices)
}

pub fn rates(file: impl AsRef<[u8]>) -> Result<Vec<String>> {
    let mut rates = Vec::new();
    read_fx_rates(Cursor::new(file.as_ref()), &Options::default(), |rate| {
        rates.push(format!("{} {}/{} {}", rate.date, rate.base, rate.quote, rate.rate));
        Ok(())
    })?;
    Ok(rates)
}

#[test]
fn an_adjusted_close_is_never_the_close() {
    let read = prices("Date,OAK.Open,Adj. Close,OAK.Close\n2026-03-02,10.5,9.1,10.250001\n2026-03-03,null,null,null").unwrap();
    assert_eq!(
        read.iter().map(|price| price.close.unwrap().to_string()).collect::<Vec<_>>(),
        ["10.250001"]
    );
    for header in ["Adj. Close", "Close (adjusted)", "OAK.Adjusted"] {
        let refused = prices(format!("Date,{header}\n2026-03-02,9.1")).unwrap_err();
        assert_eq!(refused.details["option"], "column.close");
    }
}

#[test]
fn two_instruments_side_by_side_ask_which() {
    let refused = prices("Date,OAK.Close,ASH.Close\n2026-03-02,1.5,2.5").unwrap_err();
    assert_eq!(refused.details["option"], "column.close");
}

#[test]
fn rates_read_wide_or_long() {
    for text in [
        "Date,USD,CYP,JPY,\n2026-03-02,1.105,N/A,160.25,\n",
        "Date, USD, JPY, \n02 March 2026, 1.105, 160.25, \n",
        "date;currency;rate\n02.03.2026;usd;1,105\n02.03.2026;JPY;160,25",
        "KEY,CURRENCY,CURRENCY_DENOM,TIME_PERIOD,OBS_VALUE\nk,USD,EUR,2026-03-02,1.105\nk,JPY,EUR,2026-03-02,160.25\nk,JPY,EUR,2026-03-03,",
    ] {
        assert_eq!(rates(text).unwrap(), ["2026-03-02 EUR/USD 1.105", "2026-03-02 EUR/JPY 160.25"]);
    }
}
