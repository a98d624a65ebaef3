//! How surprising it is to meet an amount in these books.

use super::{Id, Rows};
use crate::Side;

const SIZES: usize = 64;
const MOST_ZEROS: usize = 6;
const RAREST_BITS: f32 = 13.0;

pub struct Amounts {
    /// By power of two and trailing zeros: the surprise of any one such amount.
    surprise: [[f32; MOST_ZEROS + 1]; SIZES],
    /// For each line, how many lines of the bank and of the ledger have its amount.
    repeats: Vec<[u32; 2]>,
}

impl Amounts {
    pub fn count(rows: &Rows) -> Self {
        let ids: Vec<Id> = (0..rows.len() as Id).collect();
        let (bank, ledger) = rows.split(&ids);
        let mut repeats = vec![[0; 2]; rows.len()];
        let mut counts = [[0.0_f32; MOST_ZEROS + 1]; SIZES];
        for (side, own, mut others) in [(Side::Bank, bank, ledger), (Side::Ledger, ledger, bank)] {
            for equal in own.chunk_by(|&a, &b| rows.row(a).amount() == rows.row(b).amount()) {
                let amount = rows.row(equal[0]).amount();
                let below = others.iter().take_while(|&&id| rows.row(id).amount() < amount).count();
                others = &others[below..];
                let across = others.iter().take_while(|&&id| rows.row(id).amount() == amount);
                let (here, there) = (equal.len() as u32, across.count() as u32);
                let both = side.pick([here, there], [there, here]);
                equal.iter().for_each(|&id| repeats[id as usize] = both);
                // One much repeated amount says little about its neighbours.
                counts[size(amount.0)][roundness(amount.0)] += (here as f32).sqrt();
            }
        }
        let surprise = std::array::from_fn(|size| {
            std::array::from_fn(|zeros| {
                let amounts = (2_f32.powi(size as i32) / 10_f32.powi(zeros as i32)).max(1.0);
                // The counts cover two sides and two signs.
                let bits = (amounts / (counts[size][zeros] / 4.0 + 0.25)).log2();
                // Round amounts are also the likeliest to have no partner at all.
                bits.min(RAREST_BITS) - if zeros >= 2 { 1.5 } else { 0.0 }
            })
        });
        Self { surprise, repeats }
    }

    /// Minus the logarithm of how many lines would have this amount by chance.
    pub fn surprise(&self, minor: i64) -> f32 {
        self.surprise[size(minor)][roundness(minor)]
    }

    /// The same, given how often the line's amount is seen to repeat. Repeats that are as many on
    /// both sides count for less, since they are likely to be each other's partners.
    pub fn surprise_of_line(&self, id: Id, minor: i64) -> f32 {
        match self.repeats[id as usize] {
            [0 | 1, 0 | 1] => self.surprise(minor),
            [bank, ledger] => {
                let spare = bank.abs_diff(ledger) as f32 + bank.min(ledger) as f32 - 1.0;
                self.surprise(minor).min(3.0 - spare.max(1.0).log2())
            }
        }
    }

    /// The most lines of one side that have this line's amount.
    pub fn repeats(&self, id: Id) -> u32 {
        let [bank, ledger] = self.repeats[id as usize];
        bank.max(ledger)
    }
}

fn size(minor: i64) -> usize {
    (minor.unsigned_abs() | 1).ilog2() as usize
}

/// The number of trailing zeros.
pub fn roundness(mut minor: i64) -> usize {
    let mut zeros = 0;
    while zeros < MOST_ZEROS && minor % 10 == 0 {
        (zeros, minor) = (zeros + 1, minor / 10);
    }
    zeros
}
