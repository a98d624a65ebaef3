//! The distinct wordings of one side, and how often each of their words occurs.

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::{Rows, rarity_bits};
use crate::{
    Line, Side,
    lists::Lists,
    text::{fingerprint, name::Name, words::without_digraphs},
};

/// The wording of a line that has none.
pub const NO_WORDS: u32 = 0;

pub struct Wordings {
    /// Each line's wording, counting from the side's first line.
    pub of_line: Vec<u32>,
    pub keys: Vec<String>,
    /// How many lines have each wording.
    pub lines: Vec<u32>,
    pub words: Lists<u32>,
    pub vocabulary: Vec<Term>,
}

pub struct Term {
    pub written: String,
    /// The spelling that is compared.
    pub text: String,
    pub lines: u32,
}

impl Wordings {
    pub fn read(rows: &Rows, side: Side, write_key: impl Fn(&Line, &mut String) + Sync) -> Self {
        let prints = rows.lines(side).par_iter().map_init(String::new, |key, line| {
            write_key(line, key);
            fingerprint(key.as_str())
        });
        let prints: Vec<u64> = prints.collect();
        let in_order =
            rows.ids(side).into_par_iter().map(|id| prints[rows.row(id).position as usize]);
        let prints: Vec<u64> = in_order.collect();
        let mut known = FxHashMap::from_iter([(fingerprint(""), NO_WORDS)]);
        let (mut firsts, mut lines) = (Vec::new(), vec![0]);
        let of_line = rows.ids(side).zip(prints).map(|(id, print)| {
            let wording = *known.entry(print).or_insert_with(|| {
                firsts.push(id);
                lines.push(0);
                firsts.len() as u32
            });
            lines[wording as usize] += 1;
            wording
        });
        let of_line = of_line.collect();
        let mut keys = vec![String::new()];
        keys.par_extend(firsts.par_iter().map_init(String::new, |key, &id| {
            write_key(rows.line(id), key);
            key.clone()
        }));
        let (words, vocabulary) = count_words(&keys, &lines);
        Self { of_line, keys, lines, words, vocabulary }
    }

    pub fn term(&self, word: u32) -> &Term {
        &self.vocabulary[word as usize]
    }

    /// Each wording as a name. A word that half of the lines have weighs almost nothing.
    pub fn names(&self) -> Vec<Name> {
        let bits = |term: &Term| (rarity_bits(term.lines, self.of_line.len()) - 1.0).max(0.2);
        let weighed: Vec<_> = self.vocabulary.iter().map(|t| (t.text.as_str(), bits(t))).collect();
        let name = |wording| Name::new(self.words.of(wording).iter().map(|&w| weighed[w as usize]));
        (0..self.words.keys()).into_par_iter().map(name).collect()
    }
}

fn count_words(keys: &[String], lines: &[u32]) -> (Lists<u32>, Vec<Term>) {
    let mut known = FxHashMap::default();
    let (mut vocabulary, mut entries) = (Vec::new(), Vec::new());
    for (wording, (key, count)) in (0..).zip(keys.iter().zip(lines)) {
        let first = entries.len();
        for text in key.split_ascii_whitespace() {
            let word = *known.entry(text).or_insert_with(|| {
                vocabulary.push(Term {
                    written: text.into(),
                    text: without_digraphs(text),
                    lines: 0,
                });
                vocabulary.len() as u32 - 1
            });
            if !entries[first..].contains(&(wording, word)) {
                vocabulary[word as usize].lines += count;
                entries.push((wording, word));
            }
        }
    }
    (Lists::gather(keys.len(), entries.iter().copied()), vocabulary)
}
