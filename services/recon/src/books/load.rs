//! Reads one statement or ledger file into the books.

use std::collections::{BTreeMap, HashMap, HashSet};

use domain::{Code, Currency, Error, Event, Money, Result};
use formats::{Options, Report, Statements};
use import::{Job, Tally};
use matcher::Side;
use platform::Tx;

use super::{
    accounts::{self, Account},
    breaks,
    choice::Chooser,
    lines::{self, NewLine},
    repeats::{Repeats, fingerprint},
    statements::{self, Figures, Statement, StatementId},
};

/// A preview writes this many, so that a locked period refuses it too. It only counts the rest.
const PREVIEW_LINES: u64 = 50_000;

/// A line as it leaves the reader's thread.
struct Record {
    line: formats::Line,
    fingerprint: i64,
    /// The account and the currency that its statement names, with the statement's first line.
    heading: Option<(Option<String>, Option<Currency>)>,
}

/// One of the file's statements, once its account is known.
struct Placed {
    account: usize,
    statement: Statement,
}

struct Loader<'a> {
    job: &'a Job,
    tally: &'a mut Tally,
    side: Side,
    chooser: Chooser<'a>,
    /// By position in the file.
    placed: BTreeMap<usize, Placed>,
    /// By position among the chooser's accounts.
    repeats: BTreeMap<usize, Repeats>,
    foreign_lines: u64,
}

pub(super) async fn load(tx: &mut Tx, job: &Job, tally: &mut Tally) -> Result<Report> {
    let kind: formats::Side = job.kind.parse()?;
    let side = if kind == formats::Side::Bank { Side::Bank } else { Side::Ledger };
    let given = job.settings.account.as_deref();
    let chooser = Chooser::new(accounts::all(tx).await?, given, side, job.id);
    let currency = job.options.currency.or(chooser.given_currency());
    let options = Options { currency, ..job.options.clone() };
    let mut reading = job.read(move |file, sink| {
        let mut begun = HashSet::new();
        formats::read_statements(file, kind, &options, |statement, line| {
            let heading = begun.insert(line.statement);
            let heading = heading.then(|| (statement.account.clone(), statement.currency));
            let texts = [&line.id, &line.counterparty, &line.reference, &line.description];
            let text_bytes =
                texts.map(String::len).iter().sum::<usize>() + line.ledger_account.len();
            let fingerprint = fingerprint(&line, statement.currency);
            sink.push(Record { line, fingerprint, heading }, text_bytes)
        })
    })?;
    let (placed, repeats) = Default::default();
    let mut loader = Loader { job, tally, side, chooser, placed, repeats, foreign_lines: 0 };
    while let Some(batch) = reading.next_batch().await {
        loader.add_lines(tx, batch).await?;
    }
    let Statements { statements, report } = reading.finish().await?;
    loader.add_statements(tx, statements).await?;
    Ok(report)
}

impl Loader<'_> {
    async fn place(
        &mut self,
        tx: &mut Tx,
        position: usize,
        (named, currency): (Option<String>, Option<Currency>),
    ) -> Result<()> {
        let choice = self.chooser.choose(named.as_deref(), currency)?;
        let account = &self.chooser.accounts[choice.index];
        if choice.changed {
            accounts::write(tx, account).await?;
            let created = account.created_by_import == Some(self.job.id);
            let event = Event::change(if created { "account.created" } else { "account.changed" });
            tx.record(event.fact("account_id", account.id).fact("import_id", self.job.id)).await?;
        }
        let statement = Statement {
            id: StatementId::generate(),
            account_id: account.id,
            import_id: self.job.id,
            side: self.side,
            currency: account.currency,
            repeated_count: 0,
            figures: Figures::default(),
        };
        self.placed.insert(position, Placed { account: choice.index, statement });
        self.repeats.entry(choice.index).or_default();
        Ok(())
    }

    async fn add_lines(&mut self, tx: &mut Tx, mut batch: Vec<Record>) -> Result<()> {
        let mut days: HashMap<usize, HashSet<_>> = HashMap::new();
        for Record { line, heading, .. } in &mut batch {
            if let Some(heading) = heading.take() {
                self.place(tx, line.statement, heading).await?;
            }
            days.entry(self.placed[&line.statement].account).or_default().insert(line.date);
        }
        for (account, days) in days {
            let book = (self.chooser.accounts[account].id, self.side);
            self.repeats.entry(account).or_default().learn(tx, book, days).await?;
        }
        let mut new = Vec::with_capacity(batch.len());
        for record in batch {
            new.extend(self.count(record)?);
        }
        let enough = self.job.counting_only && self.tally.imported > PREVIEW_LINES;
        if !enough && !new.is_empty() {
            lines::insert(tx, (self.job.id, self.side), &new).await?;
        }
        Ok(())
    }

    /// Counts the line, and returns it if it is new.
    fn count(&mut self, Record { line, fingerprint, .. }: Record) -> Result<Option<NewLine>> {
        let Placed { account, statement } = self.placed.get_mut(&line.statement).expect("placed");
        let currency = line.currency.unwrap_or(statement.currency);
        let amount = match Money::from_decimal(line.amount, currency) {
            Ok(amount) => amount,
            Err(error) => {
                self.tally.reject(line.row, error);
                return Ok(None);
            }
        };
        statement.figures.line_count += 1;
        if currency == statement.currency {
            let total = statement.money(statement.figures.total_minor).checked_add(amount)?;
            statement.figures.total_minor = total.minor;
        } else {
            self.foreign_lines += 1;
        }
        self.tally.sample(
            ["Row", "Date", "Amount", "Counterparty", "Reference", "Description"],
            || {
                let [counterparty, reference, description] =
                    [&line.counterparty, &line.reference, &line.description].map(String::clone);
                let (row, date) = (line.row.to_string(), line.date.to_string());
                [row, date, amount.to_string(), counterparty, reference, description]
            },
        );
        let repeats = self.repeats.entry(*account).or_default();
        if repeats.claim(fingerprint, (line.date, amount.minor), &mut self.tally.overlaps) {
            statement.repeated_count += 1;
            self.tally.duplicate += 1;
            return Ok(None);
        }
        self.tally.imported += 1;
        let id =
            lines::line_id(self.job.id, self.tally.imported.try_into().map_err(Error::internal)?);
        let (account, statement) = (statement.account_id, statement.id);
        Ok(Some(NewLine { id, account, statement, fingerprint, amount, read: line }))
    }

    async fn add_statements(mut self, tx: &mut Tx, read: Vec<formats::Statement>) -> Result<()> {
        let mut by_account: BTreeMap<usize, Vec<Statement>> = BTreeMap::new();
        for (position, read) in read.into_iter().enumerate() {
            if !self.placed.contains_key(&position) {
                if read.opening.or(read.closing).is_none() {
                    continue;
                }
                self.place(tx, position, (read.account.clone(), read.currency)).await?;
            }
            let Placed { account, mut statement } = self.placed.remove(&position).expect("placed");
            complete(&mut statement, &read)?;
            if let Some(gap) =
                statement.gap().filter(|gap| gap.minor != 0 && self.side == Side::Ledger)
            {
                self.tally.warn(format!("The ledger does not balance: there is a gap of {gap}."));
            }
            self.tally.statement(summary(&statement, &self.chooser.accounts[account], self.job));
            by_account.entry(account).or_default().push(statement);
        }
        for (account, statements) in by_account {
            self.add_to_account(tx, account, statements).await?;
        }
        if self.foreign_lines > 0 {
            self.tally.warn(format!(
                "{} lines are not in their account's currency, and are left out of its total.",
                self.foreign_lines
            ));
        }
        crate::guard::lines_added(tx, self.job.id, self.job.settings.reconcile).await
    }

    async fn add_to_account(
        &mut self,
        tx: &mut Tx,
        index: usize,
        mut new: Vec<Statement>,
    ) -> Result<()> {
        let Account { id, name, .. } = &self.chooser.accounts[index];
        let held = statements::of_account(tx, *id).await?;
        let same_side = held.iter().filter(|held| held.side == self.side);
        let imports: HashMap<_, _> = same_side.map(|held| (held.figures, held.import_id)).collect();
        new.retain(|statement| {
            let nothing_new = statement.repeated_count == statement.figures.line_count;
            let repeated = imports.get(&statement.figures).filter(|_| nothing_new);
            self.tally.overlaps.extend(repeated);
            repeated.is_none()
        });
        statements::insert(tx, &new).await?;
        let known: HashSet<_> = breaks::find(&held).iter().map(ToString::to_string).collect();
        let all = statements::of_account(tx, *id).await?;
        for found in breaks::find(&all).iter().map(ToString::to_string) {
            if !known.contains(&found) {
                self.tally.warn(format!("{name}: {found}"));
            }
        }
        if let Some(Account { name: twin, .. }) = self.chooser.possible_twin(index) {
            self.tally.warn(format!(
                "{name} is new, and {twin} has no number. If they are one account, give {twin} as \
                 the option `account`, or their lines will never be matched."
            ));
        }
        let lookalikes = self.repeats[&index].lookalikes();
        if lookalikes > 0 {
            self.tally.warn(format!(
                "{name}: {lookalikes} new lines have the day and amount of lines that it already \
                 holds, but other text. If this is the same period in another format, they will \
                 count twice."
            ));
        }
        Ok(())
    }
}

/// Adds the period and the balances, which are final only once the whole file has been read.
fn complete(statement: &mut Statement, read: &formats::Statement) -> Result<()> {
    let minor = |balance: Option<formats::Balance>| {
        let money = balance.map(|balance| Money::from_decimal(balance.amount, statement.currency));
        let money = money.transpose().map_err(|error| {
            Error::new(Code::InvalidFile, format!("A balance cannot be read: {error}."))
        });
        Ok::<_, Error>(money?.map(|money| money.minor))
    };
    let last_date = read.to.or(read.closing.and_then(|closing| closing.date));
    statement.figures = Figures {
        first_date: read.from.or(last_date),
        last_date: last_date.or(read.from),
        opening_minor: minor(read.opening)?,
        closing_minor: minor(read.closing)?,
        ..statement.figures
    };
    Ok(())
}

fn summary(statement: &Statement, account: &Account, job: &Job) -> wire::import::Statement {
    let (figures, money) = (statement.figures, |minor| statement.money(minor).into());
    let new_account = account.created_by_import == Some(job.id);
    wire::import::Statement {
        account_id: job.committing.then(|| account.id.to_string()),
        account_name: account.name.clone(),
        new_account,
        from: figures.first_date.map(|day| day.to_string()),
        to: figures.last_date.map(|day| day.to_string()),
        lines: figures.line_count.unsigned_abs(),
        total: Some(money(figures.total_minor)),
        opening: figures.opening_minor.map(money),
        closing: figures.closing_minor.map(money),
        gap: statement.gap().map(Into::into),
    }
}
