//! Subset sums by meeting in the middle.

/// Past this many answers, none of them means anything.
const MOST_ANSWERS: usize = 48;

/// The subsets of at most 20 `amounts` that add up to `target`, as bit sets. Sums wrap, so the
/// caller checks each answer.
pub fn subsets_with_sum(amounts: &[i64], target: i64) -> Vec<u32> {
    let (low, high) = amounts.split_at(amounts.len() / 2);
    let low_sums = all_sums(low);
    // A bit for each hashed sum rules out nearly every miss without a search.
    let mut seen = vec![0_u64; 2 * low_sums.len()];
    let place = |sum: i64| {
        let hash = (sum as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (57 - low.len());
        (hash as usize / 64, 1 << (hash % 64))
    };
    low_sums.iter().map(|&sum| place(sum)).for_each(|(word, bit)| seen[word] |= bit);
    let mut found = Vec::new();
    for (sum, high_set) in all_sums(high).into_iter().zip(0_u32..) {
        let wanted = target.wrapping_sub(sum);
        let (word, bit) = place(wanted);
        if seen[word] & bit != 0 && found.len() < MOST_ANSWERS {
            let low_sets = low_sums.iter().zip(0_u32..).filter(|(sum, _)| **sum == wanted);
            found.extend(low_sets.take(MOST_ANSWERS).map(|(_, set)| high_set << low.len() | set));
        }
    }
    found
}

/// The sum of each subset, at the index that is its bit set.
fn all_sums(amounts: &[i64]) -> Vec<i64> {
    let mut sums = Vec::with_capacity(1 << amounts.len());
    sums.push(0_i64);
    for &amount in amounts {
        let without = sums.len();
        sums.extend_from_within(..);
        sums[without..].iter_mut().for_each(|sum| *sum = sum.wrapping_add(amount));
    }
    sums
}

/// The logarithm of the number of ways to choose `chosen` of `among`.
pub fn choice_bits(among: usize, chosen: usize) -> f32 {
    let fewer = chosen.min(among.saturating_sub(chosen));
    (0..fewer).map(|at| ((among - at) as f32 / (at + 1) as f32).log2()).sum()
}
