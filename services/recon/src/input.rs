//! Limits on what a request may bring. The console's forms have no schema to enforce them.

use domain::{Error, Id, IdKind, Result};

const MOST_NOTE_CHARACTERS: usize = 2_000;
const MOST_ROWS: u32 = 500;

/// Distinct ids, ascending.
pub fn ids<K: IdKind>(field: &str, written: &[String], most: usize) -> Result<Vec<Id<K>>> {
    if written.len() > most {
        return Err(Error::invalid(format!("`{field}` may hold at most {most} ids.")));
    }
    let mut ids = written.iter().map(|id| wire::parse(field, id)).collect::<Result<Vec<_>>>()?;
    ids.sort_unstable();
    ids.dedup();
    Ok(ids)
}

pub fn some_ids<K: IdKind>(field: &str, written: &[String], most: usize) -> Result<Vec<Id<K>>> {
    if written.is_empty() {
        return Err(Error::invalid(format!("Choose at least one: `{field}` is empty.")));
    }
    ids(field, written, most)
}

pub fn note(written: &str) -> Result<&str> {
    if written.chars().count() > MOST_NOTE_CHARACTERS {
        return Err(Error::invalid("A note or reason may be at most 2,000 characters."));
    }
    Ok(written.trim())
}

pub fn reason(written: &str) -> Result<&str> {
    Some(note(written)?).filter(|it| !it.is_empty()).ok_or(Error::invalid("Give a reason."))
}

/// One more row than a page holds, which tells whether there is a next page.
pub fn rows_to_fetch(limit: u32) -> i64 {
    i64::from(limit.min(MOST_ROWS)) + 1
}

/// Cuts what [`rows_to_fetch`] fetched down to the page, and gives the next page's cursor.
pub fn cut_page<T>(rows: &mut Vec<T>, limit: u32, cursor: impl Fn(&T) -> String) -> Option<String> {
    let limit = limit.min(MOST_ROWS) as usize;
    let more = rows.len() > limit;
    rows.truncate(limit);
    rows.last().filter(|_| more).map(cursor)
}

pub fn strings(values: impl IntoIterator<Item = impl ToString>) -> Vec<String> {
    values.into_iter().map(|value| value.to_string()).collect()
}
