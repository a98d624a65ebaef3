//! The forms that addresses and names must have.

use domain::{Error, Result};

const MOST_EMAIL_BYTES: usize = 254;
const MOST_NAME_CHARACTERS: usize = 100;

/// In lower case. ASCII only, so that no address can be made to look like a colleague's, and
/// without the characters that could carry a sentence into an audit record.
pub(crate) fn email(text: &str) -> Result<String> {
    let email = text.trim().to_ascii_lowercase();
    let made_of = |part: &str, marks: &str| {
        !part.is_empty() && part.chars().all(|c| c.is_ascii_alphanumeric() || marks.contains(c))
    };
    let well_formed = email.split_once('@').is_some_and(|(mailbox, domain)| {
        made_of(mailbox, ".!#$%&'*+-/=?^_`{|}~") && domain.split('.').all(|part| made_of(part, "-"))
    });
    match well_formed && email.len() <= MOST_EMAIL_BYTES {
        true => Ok(email),
        false => Err(Error::invalid("Give an email address, such as name@example.com.")),
    }
}

/// Of a person, an organisation or a passkey.
pub(crate) fn name(text: &str) -> Result<&str> {
    let name = text.trim();
    let fits = (1..=MOST_NAME_CHARACTERS).contains(&name.chars().count());
    match fits && !name.contains(char::is_control) {
        true => Ok(name),
        false => Err(Error::invalid(format!(
            "A name has 1 to {MOST_NAME_CHARACTERS} characters, on one line."
        ))),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_address_is_read_as_people_type_it() {
        assert_eq!(email(" O'Clerk+AP@Acme.example\n").unwrap(), "o'clerk+ap@acme.example");
        for bad in
            ["", "clerk", "@acme.example", "a@b@c", "a b@c", "a@b..c", "\u{430}dmin@acme.example"]
        {
            assert!(email(bad).is_err(), "{bad}");
        }
    }
}
