//! The words of each line: the bank's narrative, and the ledger's party and memo.

use rayon::prelude::*;

use super::{
    Id, Rows,
    aliases::{self, Rulings},
    filler::Filler,
    parties::{Directory, Named},
    spelling,
    wording::Wordings,
};
use crate::{
    Alias, Line, Side, Verdict,
    lists::Lists,
    text::{
        name::Name,
        words::{name_key, write_key},
    },
};

const MOST_CHANNELS: usize = 40;

pub struct Names {
    first_ledger_id: Id,
    narratives: Table,
    parties: Table,
    memos: Table,
    named: Vec<Named>,
    channels: Vec<u8>,
    words: Lists<u32>,
    rulings: Rulings,
}

struct Table {
    of_line: Vec<u32>,
    names: Vec<Name>,
    lines: Vec<u32>,
}

impl Table {
    fn new(wordings: &mut Wordings) -> Self {
        let names = wordings.names();
        let (of_line, lines) = (std::mem::take(&mut wordings.of_line), wordings.lines.clone());
        Self { of_line, names, lines }
    }
}

impl Names {
    /// Channels are numbered below this.
    pub const CHANNELS: usize = MOST_CHANNELS + 2;
    /// The channel of a line without words.
    pub const SILENT: usize = MOST_CHANNELS + 1;

    pub fn read(rows: &Rows, aliases: &[Alias]) -> Self {
        let (mut bank, (mut ledger, mut memos)) = rayon::join(
            || Wordings::read(rows, Side::Bank, narrative_key),
            || {
                let parties = Wordings::read(rows, Side::Ledger, name_key);
                (parties, Wordings::read(rows, Side::Ledger, memo_key))
            },
        );
        let mut filler = Filler::default();
        let unnamed = rows.lines(Side::Ledger).iter().filter(|line| line.counterparty.is_empty());
        if unnamed.count() > ledger.of_line.len() / 4 {
            filler = Filler::find(&bank, &ledger);
            ledger = Wordings::read(rows, Side::Ledger, |line, key| {
                name_key(line, key);
                if line.counterparty.is_empty() {
                    filler.strip(key);
                }
            });
        }
        spelling::correct(&mut bank.vocabulary, &ledger.vocabulary);
        let (channels, rulings) =
            (channels(&bank), aliases::apply(aliases, &bank, &ledger, &filler));
        let [narratives, parties, memos] = [&mut bank, &mut ledger, &mut memos].map(Table::new);
        let directory = Directory::new(&parties.names, &parties.lines);
        let named = narratives.names.par_iter().map(|name| directory.look_up(name)).collect();
        let (first_ledger_id, words) = (rows.ids(Side::Ledger).start, bank.words);
        Self { first_ledger_id, narratives, parties, memos, named, channels, words, rulings }
    }

    /// A bank line's narrative or a ledger line's party, by number.
    pub fn wording(&self, id: Id) -> u32 {
        match id.checked_sub(self.first_ledger_id) {
            None => self.narratives.of_line[id as usize],
            Some(at) => self.parties.of_line[at as usize],
        }
    }

    pub fn name(&self, id: Id) -> &Name {
        let table = if id < self.first_ledger_id { &self.narratives } else { &self.parties };
        &table.names[self.wording(id) as usize]
    }

    pub fn party_count(&self) -> usize {
        self.parties.names.len()
    }

    pub fn lines_of_party(&self, party: u32) -> u32 {
        self.parties.lines[party as usize]
    }

    pub fn memo_number(&self, ledger: Id) -> u32 {
        self.memos.of_line[(ledger - self.first_ledger_id) as usize]
    }

    /// What a ledger line says besides its party.
    pub fn memo(&self, ledger: Id) -> &Name {
        &self.memos.names[self.memo_number(ledger) as usize]
    }

    pub fn named(&self, bank: Id) -> &Named {
        &self.named[self.wording(bank) as usize]
    }

    /// The kind of bank line, such as a cheque or a card payment, told by its commonest word.
    pub fn channel(&self, bank: Id) -> usize {
        self.channels[self.wording(bank) as usize].into()
    }

    pub fn words(&self, bank: Id) -> &[u32] {
        self.words.of(self.wording(bank))
    }

    pub fn rulings(&self, bank: Id) -> &[(u32, Verdict)] {
        self.rulings.get(&self.wording(bank)).map_or(&[], |rulings| rulings)
    }
}

fn narrative_key(line: &Line, key: &mut String) {
    write_key(&[line.counterparty, line.description, line.reference], key);
}

fn memo_key(line: &Line, key: &mut String) {
    match line.counterparty {
        "" => key.clear(),
        party if line.description.contains(party) => {
            write_key(&[&line.description.replace(party, " "), line.reference], key)
        }
        _ => write_key(&[line.description, line.reference], key),
    }
}

fn channels(bank: &Wordings) -> Vec<u8> {
    // A word on nearly every line tells none apart.
    let telling = 5..=bank.of_line.len() as u32 / 4 * 3;
    let mut commonest: Vec<u32> = (0..bank.vocabulary.len() as u32).collect();
    commonest.retain(|&word| telling.contains(&bank.term(word).lines));
    commonest.sort_by_key(|&word| std::cmp::Reverse(bank.term(word).lines));
    let mut rank = vec![MOST_CHANNELS as u8; bank.vocabulary.len()];
    commonest.iter().zip(0..MOST_CHANNELS as u8).for_each(|(&word, at)| rank[word as usize] = at);
    let channel = |wording| bank.words.of(wording).iter().map(|&word| rank[word as usize]).min();
    (0..bank.words.keys()).map(|wording| channel(wording).unwrap_or(Names::SILENT as u8)).collect()
}
