//! How much of a name a text holds, allowing for cuts, typos, abbreviations and lost spaces.

/// Words with their weights. The letters are kept without spaces, as banks add and drop them.
pub struct Name {
    letters: Vec<u8>,
    words: Vec<Word>,
}

#[derive(Clone, Copy)]
pub struct Word {
    start: u16,
    end: u16,
    /// The first, second and last letters, which rule out most comparisons.
    edges: [u8; 3],
    /// How rare the word is.
    pub bits: f32,
}

#[derive(Clone, Copy, Default)]
pub struct Likeness {
    /// The rarity of what was found.
    pub bits: f32,
    /// The share of the name that was found, from 0 to 1.
    pub coverage: f32,
}

impl Word {
    /// False only if `Name::holds` would find nothing.
    fn may_be(self, other: Self) -> bool {
        let ([first, second, last], [a, b, z]) = (self.edges, other.edges);
        let is_longer = other.end - other.start > self.end - self.start;
        (first == a) | (second == b) | (second == a) | (first == b) | ((last == z) & is_longer)
    }
}

impl Name {
    pub fn new<'a>(words: impl Iterator<Item = (&'a str, f32)> + Clone) -> Self {
        let mut name = Self {
            letters: Vec::with_capacity(words.clone().map(|(word, _)| word.len()).sum()),
            words: Vec::with_capacity(words.size_hint().0),
        };
        for (word, bits) in words {
            let start = name.letters.len();
            let Ok(end) = u16::try_from(start + word.len()) else { break };
            name.letters.extend(word.bytes());
            let letter = |at: usize| word.as_bytes().get(at).copied().unwrap_or(0);
            let edges = [letter(0), letter(1), letter(word.len().saturating_sub(1))];
            name.words.push(Word { start: start as u16, end, edges, bits });
        }
        name
    }

    pub fn words(&self) -> &[Word] {
        &self.words
    }

    /// The most that finding this name can be worth.
    pub fn bits(&self) -> f32 {
        self.words.iter().map(|word| word.bits).sum()
    }

    pub fn letters_of(&self, word: Word) -> &[u8] {
        &self.letters[word.start.into()..word.end.into()]
    }

    /// The letters from this word to the end.
    pub fn letters_from(&self, word: Word) -> &[u8] {
        &self.letters[word.start.into()..]
    }

    pub fn found_in(&self, text: &Self) -> Likeness {
        let (mut bits, mut found, mut total) = (0.0, 0.0, 0.0);
        // Where the previous word ended in the text, if it was there.
        let mut expected = None;
        for &word in &self.words {
            let letters = self.letters_of(word);
            let (mut best, mut best_bits, mut end) = (0.0, 0.0, None);
            for &other in &text.words {
                let (start, stop) = (usize::from(other.start), usize::from(other.end));
                let follows = expected.filter(|at| (start..stop).contains(at));
                if follows.is_none() && !word.may_be(other) {
                    continue;
                }
                let (quality, until) = text.holds(letters, follows.unwrap_or(start), stop, follows);
                if quality > best {
                    (best, end) = (quality, Some(until));
                    best_bits = quality * word.bits.min(other.bits + 1.0);
                    if best >= 1.0 {
                        break;
                    }
                }
            }
            expected = end;
            bits += best_bits;
            found += best * word.bits;
            total += word.bits;
        }
        Likeness { bits, coverage: if total > 0.0 { found / total } else { 0.0 } }
    }

    /// How well the word in `start..stop` stands for `word`, and where the likeness ends.
    fn holds(
        &self,
        word: &[u8],
        start: usize,
        stop: usize,
        follows: Option<usize>,
    ) -> (f32, usize) {
        let (other, follows) = (&self.letters[start..stop], follows.is_some());
        let shared = common_prefix(word, &self.letters[start..]);
        if shared == word.len() {
            let end = start + shared;
            let whole = self.words.iter().any(|word| usize::from(word.end) == end);
            let quality = match (whole, follows || shared >= 4) {
                (true, _) => 1.0,
                (false, true) => 0.85,
                (false, false) => 0.0,
            };
            return (quality, end);
        }
        let kept = other.len() as f32 / word.len() as f32;
        let quality = match other.len() {
            length if shared >= length && (follows || length >= 4) => 0.65 + 0.35 * kept,
            3 if shared >= 3 => 0.4,
            length
                if shared > 0 && length > 2 - usize::from(follows) && abbreviates(other, word) =>
            {
                0.4 + 0.4 * kept
            }
            _ if is_typo(word, other) => 0.75,
            length if word.len() >= 5 && length > word.len() && other.ends_with(word) => 0.75,
            _ => 0.0,
        };
        (quality, stop)
    }
}

pub fn common_prefix(a: &[u8], b: &[u8]) -> usize {
    a.iter().zip(b).take_while(|(a, b)| a == b).count()
}

fn abbreviates(short: &[u8], word: &[u8]) -> bool {
    let mut letters = word.iter();
    short.iter().all(|letter| letters.any(|other| other == letter))
}

/// One slip, in a word that may also have been cut short.
fn is_typo(word: &[u8], typed: &[u8]) -> bool {
    let at = common_prefix(word, typed);
    let (word_end, typed_end) = (&word[at..], &typed[at..]);
    let agree = |skip_word: usize, skip_typed: usize| {
        let rests = word_end.get(skip_word..).zip(typed_end.get(skip_typed..));
        rests.is_some_and(|(w, t)| w == t || (typed.len() >= 7 && t.len() >= 2 && w.starts_with(t)))
    };
    let swapped = matches!((word_end, typed_end), ([a, b, ..], [c, d, ..]) if a == d && b == c);
    word.len() >= 4 && (agree(1, 1) || agree(1, 0) || agree(0, 1) || (swapped && agree(2, 2)))
}
