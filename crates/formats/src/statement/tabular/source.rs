//! Finds the columns that give a row its amount and its direction.

use domain::Result;
use rust_decimal::Decimal;

use super::{amounts::Source, dated_rows, fields::*, words};
use crate::{
    Side, refusal,
    table::{Row, Shape},
    value::{Posting, fold},
};

/// The source, and whether its signs are the wrong way round by the file's own account.
pub fn find(shape: &Shape, side: Side) -> Result<(Source, bool)> {
    let mapping = &shape.mapping;
    let (debit_way, credit_way) = if side == Side::Bank { (1, 0) } else { (0, 1) };
    let mut ways = [MONEY_IN, MONEY_OUT];
    for (way, field) in [(debit_way, DEBIT), (credit_way, CREDIT)] {
        if mapping.has(field) && !mapping.is_chosen(ways[way]) {
            ways[way] = field;
        }
    }
    // With a fee beside it, the net amount is what moved. Without one, it is likely net of tax.
    let is_net = mapping.has(NET) && (mapping.has(FEE) || !mapping.has(AMOUNT));
    let field = if is_net && !mapping.is_chosen(AMOUNT) { NET } else { AMOUNT };
    let is_split = ways.iter().all(|&way| mapping.has(way)) && !mapping.is_chosen(AMOUNT);
    if is_split || !mapping.has(field) {
        return split(shape, ways).map(|source| (source, false));
    }
    let signs = shape.signs(field);
    let bare = match (signs.negative, signs.debits, signs.credits) {
        (0, 0, 1..) => Some(Posting::Debit),
        (0, 1.., 0) => Some(Posting::Credit),
        _ => None,
    };
    let signed = Source::Signed { field, bare };
    if signs.debits + signs.credits > 0 {
        return Ok((signed, false));
    }
    if side == Side::Bank && purchases_are_positive(shape, field) {
        return Ok((signed, true));
    }
    let Some(ways) = direction_column(shape, field, side) else { return Ok((signed, false)) };
    let ([in_plus, in_minus], [out_plus, out_minus]) = (ways.money_in, ways.money_out);
    if in_minus > in_plus || out_minus > out_plus {
        // The amounts have signs of their own. On a card, they may count what is owed.
        let contrary = in_minus > in_plus && out_plus > out_minus && ways.unknown == 0;
        return Ok((signed, contrary && side == Side::Bank));
    }
    Ok((
        Source::Directed { field, column: ways.column, payment_is_out: ways.payment_is_out },
        false,
    ))
}

fn split(shape: &Shape, ways: [usize; 2]) -> Result<Source> {
    let mapping = &shape.mapping;
    let [money_in, money_out] = ways;
    let has_amount = |row: Row| ways.iter().any(|&way| row.figure(way) != Ok(None));
    let lacking = ways.iter().find(|&&way| !mapping.has(way) && !mapping.is_chosen(way));
    if let Some(&way) = lacking
        && let Some(row) = dated_rows(shape).find(|&row| !has_amount(row))
    {
        let name = shape.kind.fields[way].name;
        let doubt = format!(
            "Row {} has no amount, and no header names the column for {name}",
            row.record.number
        );
        return Err(refusal::ambiguous(
            doubt,
            &format!("column.{name}"),
            &["its header", "its number", "none"],
        ));
    }
    let mut negative = ways.map(|way| shape.signs(way)).map(|s| s.negative > s.bare + s.with_plus);
    // With no column for payments, or positive receipts beside it, a minus means what it says.
    let receipts = shape.signs(money_in);
    negative[0] &= mapping.has(money_out) && receipts.bare + receipts.with_plus == 0;
    Ok(Source::Split { money_in, money_out, negative })
}

/// How a column's words go with positive and negative amounts in the first rows.
#[derive(Default)]
struct Ways {
    column: usize,
    money_in: [usize; 2],
    money_out: [usize; 2],
    unknown: usize,
    payment_is_out: bool,
}

impl Ways {
    fn of(shape: &Shape, column: usize, field: usize, side: Side) -> Self {
        let (mut ways, mut payments) = (Self { column, ..Self::default() }, [0; 2]);
        let holds_types = is_type(shape, column) || shape.mapping.column(DIRECTION) == Some(column);
        let is_out = if holds_types { words::type_is_out } else { words::is_out };
        for row in dated_rows(shape) {
            let Some(figure) = shape.mapping.column(field).and_then(|c| row.record.figure(c))
            else {
                continue;
            };
            if figure.with_point == Some(Decimal::ZERO) {
                continue;
            }
            let (word, sign) = (row.record.cell(column), usize::from(figure.is_negative()));
            match is_out(word, side) {
                Some(true) => ways.money_out[sign] += 1,
                Some(false) => ways.money_in[sign] += 1,
                None if word.eq_ignore_ascii_case("payment") => payments[sign] += 1,
                None => ways.unknown += 1,
            }
        }
        ways.payment_is_out = ways.money_in != [0; 2] && ways.money_out == [0; 2];
        if ways.payment_is_out {
            ways.money_out = payments;
        } else {
            ways.unknown += payments[0] + payments[1];
        }
        ways
    }
}

/// A signed column whose positive rows are mostly typed as purchases or the like counts what is owed.
fn purchases_are_positive(shape: &Shape, field: usize) -> bool {
    let is_positive = |row: &Row| {
        shape
            .mapping
            .column(field)
            .and_then(|c| row.record.figure(c))
            .is_some_and(|f| !f.is_negative())
    };
    let positives = dated_rows(shape).filter(is_positive).count();
    let mut types = (0..shape.header.width()).filter(|&column| is_type(shape, column));
    shape.signs(field).negative > 0
        && types.any(|column| {
            let ways = Ways::of(shape, column, field, Side::Bank);
            ways.money_out[0] * 2 > positives
                && ways.money_out[1] + ways.money_in[0] == 0
                && !ways.payment_is_out
        })
}

fn is_type(shape: &Shape, column: usize) -> bool {
    let header = fold(shape.header.cell(column));
    ["typ", "tipo", "soort", "kind"].iter().any(|stem| header.contains(stem))
        || header.ends_with("art")
}

fn direction_column(shape: &Shape, field: usize, side: Side) -> Option<Ways> {
    let mapping = &shape.mapping;
    if mapping.has(DIRECTION) || mapping.is_chosen(DIRECTION) {
        let ways = Ways::of(shape, mapping.column(DIRECTION)?, field, side);
        let is_foreign = ways.unknown > 0 && shape.signs(field).negative > 0;
        return (!is_foreign).then_some(ways);
    }
    let is_unsigned = shape.signs(field).negative == 0;
    let width = shape.sample.iter().map(|record| record.width()).max()?;
    let is_free = |&column: &usize| mapping.field_of(column).is_none_or(|f| f == DESCRIPTION);
    let columns = (0..width).filter(is_free).map(|column| Ways::of(shape, column, field, side));
    let tells = |ways: &Ways| {
        let (has_in, has_out) = (ways.money_in != [0; 2], ways.money_out != [0; 2]);
        let known: usize = ways.money_in.iter().chain(&ways.money_out).sum();
        match ways.unknown {
            0 if has_in && has_out => true,
            _ if is_type(shape, ways.column) => has_out && is_unsigned,
            _ => has_in && has_out && is_unsigned && known > ways.unknown * 4,
        }
    };
    columns.filter(tells).min_by_key(|ways| ways.unknown)
}
