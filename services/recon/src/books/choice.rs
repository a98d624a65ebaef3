//! Which account a statement or ledger belongs to. A doubt is refused, never guessed.

use domain::{AccountId, Code, Currency, Error, ImportId, Result, mask};
use matcher::Side;

use super::accounts::Account;

const LISTED_NAMES: usize = 10;

/// Places the statements of one file.
pub(super) struct Chooser<'a> {
    pub accounts: Vec<Account>,
    /// The option `account`: an id, a number or a name.
    given: Option<&'a str>,
    side: Side,
    import: ImportId,
    /// What the file's earlier statements called the account that was found for them by default.
    taken_as_given: Option<Option<String>>,
}

/// A position in [`Chooser::accounts`].
#[derive(Debug)]
pub(super) struct Choice {
    pub index: usize,
    /// The account is new, or has just learnt its number.
    pub changed: bool,
}

impl<'a> Chooser<'a> {
    pub fn new(
        accounts: Vec<Account>,
        given: Option<&'a str>,
        side: Side,
        import: ImportId,
    ) -> Self {
        Self { accounts, given, side, import, taken_as_given: None }
    }

    /// The currency of the given account, which settles a bare `$` in the file.
    pub fn given_currency(&self) -> Option<Currency> {
        match self.called(self.given?)[..] {
            [only] => Some(self.accounts[only].currency),
            _ => None,
        }
    }

    pub fn choose(&mut self, named: Option<&str>, currency: Option<Currency>) -> Result<Choice> {
        let known = named.map(|named| self.called(named)).unwrap_or_default();
        let number = named.and_then(plain_number);
        // A ledger's "account" is often a code of its own, which says nothing about the bank's.
        let telling = |number: &String| self.side == Side::Bank || is_number(number);
        if known.is_empty() && !number.as_ref().is_some_and(telling) {
            self.one_account_only(number)?;
            return self.unnamed(currency);
        }
        let number = number.unwrap_or_default();
        let Some(given) = self.given else { return self.among(&known, &number, currency) };
        let candidates = self.called(given);
        let mismatch = || {
            let theirs = mask::account_number(&number);
            refusal(format!(
                "The file is for the account {theirs}, which is not the one given. Leave out the \
                 option `account`, or check the file."
            ))
        };
        if !known.is_empty() {
            let both: Vec<_> = known.into_iter().filter(|i| candidates.contains(i)).collect();
            return if both.is_empty() {
                Err(mismatch())
            } else {
                self.among(&both, &number, currency)
            };
        }
        self.one_account_only(Some(number.clone()))?;
        let ours = match candidates.first() {
            Some(&index) => self.accounts[index].number.clone(),
            None => plain_number(given).filter(|given| is_number(given)),
        };
        // One export of an account may give its IBAN, and another the short number inside that.
        if ours.is_some_and(|ours| !ours.contains(&number) && !number.contains(&ours)) {
            return Err(mismatch());
        }
        let choice = self.unnamed(currency)?;
        let account = &mut self.accounts[choice.index];
        let learns = account.number.is_none() && self.side == Side::Bank;
        if learns {
            account.number = Some(number);
        }
        Ok(Choice { changed: choice.changed || learns, ..choice })
    }

    /// An account with no number, as a ledger makes, that a newly found number may belong to.
    pub fn possible_twin(&self, index: usize) -> Option<&Account> {
        let new = &self.accounts[index];
        let is_unprompted = self.given.is_none() && new.created_by_import == Some(self.import);
        let mut others = self.accounts.iter().filter(|_| is_unprompted);
        others.find(|other| other.number.is_none() && other.currency == new.currency)
    }

    /// Among accounts with the file's number, the one in its currency. A new one is created.
    fn among(
        &mut self,
        known: &[usize],
        number: &str,
        currency: Option<Currency>,
    ) -> Result<Choice> {
        match (&self.in_currency(known, currency)[..], known.first()) {
            ([], Some(&sibling)) => self.beside(sibling, currency),
            ([], None) => {
                let name = format!("Account {}", mask::account_number(number));
                self.create(name, Some(number.to_owned()), currency)
            }
            (fitting, _) => self.only(fitting),
        }
    }

    fn unnamed(&mut self, currency: Option<Currency>) -> Result<Choice> {
        let Some(given) = self.given else {
            let earlier =
                |index: &usize| self.accounts[*index].created_by_import != Some(self.import);
            let all: Vec<usize> = (0..self.accounts.len()).filter(earlier).collect();
            return self.only(&self.in_currency(&all, currency));
        };
        let candidates = self.called(given);
        match (&self.in_currency(&candidates, currency)[..], candidates.first()) {
            ([], None) if given.parse::<AccountId>().is_ok() => {
                Err(Error::not_found("That account"))
            }
            ([], None) => match plain_number(given).filter(|number| is_number(number)) {
                Some(number) => self.among(&[], &number, currency),
                None => self.create(mask::text(given).into_owned(), None, currency),
            },
            ([], Some(&other)) if self.accounts[other].created_by_import == Some(self.import) => {
                self.beside(other, currency)
            }
            ([], Some(&other)) => {
                let Account { name, currency: ours, .. } = &self.accounts[other];
                let theirs = currency.map_or("", Currency::as_str);
                Err(refusal(format!(
                    "The file is in {theirs}, but {name} is in {ours}. Give another `account`, or \
                     first add one of the same name in {theirs}."
                )))
            }
            (fitting, _) => self.only(fitting),
        }
    }

    /// Two accounts that a file tells apart must not become one.
    fn one_account_only(&mut self, called: Option<String>) -> Result<()> {
        match *self.taken_as_given.get_or_insert(called.clone()) == called {
            true => Ok(()),
            false => Err(refusal(
                "The file holds several accounts. Leave out the option `account` if it gives their \
                 numbers, or split it. If that column is no bank account, set `column.account` to \
                 `none`."
                    .to_owned(),
            )),
        }
    }

    fn called(&self, text: &str) -> Vec<usize> {
        let (id, number, name) = (text.parse().ok(), plain_number(text), mask::text(text.trim()));
        let (name, all) = (name.to_lowercase(), self.accounts.iter().enumerate());
        let is_it = |account: &Account| {
            Some(account.id) == id
                || number.is_some() && account.number == number
                || account.name.to_lowercase() == name
        };
        all.filter(|(_, account)| is_it(account)).map(|(index, _)| index).collect()
    }

    fn in_currency(&self, indexes: &[usize], currency: Option<Currency>) -> Vec<usize> {
        let fits = |index: &usize| currency.is_none_or(|c| c == self.accounts[*index].currency);
        indexes.iter().copied().filter(fits).collect()
    }

    fn only(&self, fitting: &[usize]) -> Result<Choice> {
        let name = |index: &usize| {
            format!("{} ({})", self.accounts[*index].name, self.accounts[*index].currency)
        };
        let names: Vec<String> = fitting.iter().take(LISTED_NAMES).map(name).collect();
        match fitting {
            [only] => Ok(Choice { index: *only, changed: false }),
            [] => Err(refusal(
                "The file does not say which account it is for, and none fits. Give a name or \
                 number with the option `account`, which creates it."
                    .to_owned(),
            )),
            _ => Err(refusal(format!(
                "The file fits several accounts: {}. Say which with the option `account`, and \
                 `currency` where they share a name.",
                names.join(", ")
            ))),
        }
    }

    /// The same account in another currency.
    fn beside(&mut self, sibling: usize, currency: Option<Currency>) -> Result<Choice> {
        let Account { name, number, entity, .. } = self.accounts[sibling].clone();
        let choice = self.create(name, number, currency)?;
        self.accounts[choice.index].entity = entity;
        Ok(choice)
    }

    fn create(
        &mut self,
        name: String,
        number: Option<String>,
        currency: Option<Currency>,
    ) -> Result<Choice> {
        let currency = currency.ok_or_else(|| {
            let message = "The file names no currency, and the account is new. Give it with the \
                           option `currency`, such as EUR.";
            Error::new(Code::InvalidFile, message).with("option", "currency")
        })?;
        let (mut unique, mut count) = (name.clone(), 1);
        while self.accounts.iter().any(|other| other.currency == currency && other.name == unique) {
            count += 1;
            unique = format!("{name} ({count})");
        }
        self.accounts.push(Account {
            id: AccountId::generate(),
            name: unique,
            number,
            currency,
            entity: String::new(),
            created_by_import: Some(self.import),
        });
        Ok(Choice { index: self.accounts.len() - 1, changed: true })
    }
}

/// An IBAN or account number in its one spelling.
pub(super) fn plain_number(text: &str) -> Option<String> {
    let plain: String = text.chars().filter(|c| c.is_alphanumeric()).collect();
    (!plain.is_empty()).then(|| plain.to_uppercase())
}

/// Tells `CH9300762011` from `PAYROLL2026`.
fn is_number(plain: &str) -> bool {
    let digits = plain.bytes().filter(u8::is_ascii_digit).count();
    digits >= 5 && digits * 2 >= plain.len()
}

fn refusal(message: String) -> Error {
    Error::new(Code::InvalidFile, message).with("option", "account")
}

#[cfg(test)]
mod tests {
    use super::*;

    const IBAN: &str = "CH9300762011623852957";
    const EUR: Option<Currency> = Some(Currency::EUR);
    const USD: Option<Currency> = Some(Currency::USD);

    fn chooser(given: Option<&str>, side: Side) -> Chooser<'_> {
        let account = |name: &str, number: Option<&str>, currency| Account {
            id: AccountId::generate(),
            name: name.to_owned(),
            number: number.map(str::to_owned),
            currency,
            entity: String::new(),
            created_by_import: None,
        };
        let accounts = vec![
            account("Operating", Some(IBAN), Currency::EUR),
            account("Payroll", None, Currency::USD),
        ];
        Chooser::new(accounts, given, side, ImportId::generate())
    }

    fn name(given: Option<&str>, named: Option<&str>, currency: Option<Currency>) -> String {
        let mut chooser = chooser(given, Side::Bank);
        match chooser.choose(named, currency) {
            Ok(choice) => chooser.accounts[choice.index].name.clone(),
            Err(error) => format!("give {}", error.details["option"].as_str().unwrap()),
        }
    }

    #[test]
    fn an_account_is_found_by_its_number_its_name_or_being_the_only_fit() {
        assert_eq!(name(None, Some("ch93 0076 2011 6238 5295 7"), EUR), "Operating");
        assert_eq!(name(Some("CH93-0076-2011-6238-5295-7"), None, None), "Operating");
        assert_eq!(name(Some("operating"), Some("623852957"), EUR), "Operating");
        assert_eq!(name(None, None, USD), "Payroll");
    }

    #[test]
    fn a_new_number_or_name_creates_an_account() {
        assert_eq!(name(None, Some("31926819"), EUR), "Account ••••6819");
        assert_eq!(name(Some("Savings"), Some("31926819"), EUR), "Savings");
        assert_eq!(name(Some("Savings"), None, None), "give currency");
    }

    #[test]
    fn a_new_number_may_belong_to_an_account_that_has_none() {
        let twin = |given, currency| {
            let mut chooser = chooser(given, Side::Bank);
            let index = chooser.choose(Some("31926819"), currency).unwrap().index;
            chooser.possible_twin(index).map(|account| account.name.clone())
        };
        assert_eq!(twin(None, USD).as_deref(), Some("Payroll"));
        assert_eq!(twin(None, EUR), None);
        assert_eq!(twin(Some("Savings"), USD), None);
    }

    #[test]
    fn a_doubt_or_a_contradiction_is_refused() {
        assert_eq!(name(None, None, None), "give account");
        assert_eq!(name(Some("Payroll"), Some(IBAN), EUR), "give account");
        assert_eq!(name(Some("Operating"), Some("31926819"), EUR), "give account");
        assert_eq!(name(Some("Operating"), None, USD), "give account");
    }

    #[test]
    fn two_accounts_of_one_file_never_become_one() {
        for side in [Side::Bank, Side::Ledger] {
            let mut chooser = chooser(Some("Payroll"), side);
            assert_eq!(chooser.choose(Some("1020"), USD).unwrap().index, 1);
            assert!(chooser.choose(Some("1021"), USD).is_err());
        }
    }
}
