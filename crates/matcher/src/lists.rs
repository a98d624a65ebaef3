/// A list for each small integer key, all in one allocation.
pub struct Lists<T> {
    starts: Vec<u32>,
    items: Vec<T>,
}

impl<T: Copy + Default> Lists<T> {
    /// Keeps the order of the items under each key. Every key is below `keys`.
    pub fn gather(keys: usize, entries: impl Iterator<Item = (u32, T)> + Clone) -> Self {
        let mut starts = vec![0_u32; keys + 2];
        entries.clone().for_each(|(key, _)| starts[key as usize + 2] += 1);
        for key in 1..starts.len() {
            starts[key] += starts[key - 1];
        }
        let mut items = vec![T::default(); starts[keys + 1] as usize];
        entries.for_each(|(key, item)| {
            let next = &mut starts[key as usize + 1];
            items[*next as usize] = item;
            *next += 1;
        });
        starts.pop();
        Self { starts, items }
    }

    pub fn keys(&self) -> u32 {
        self.starts.len() as u32 - 1
    }

    pub fn of(&self, key: u32) -> &[T] {
        &self.items[self.starts[key as usize] as usize..self.starts[key as usize + 1] as usize]
    }
}

impl<T, List: Iterator<Item = T>> FromIterator<List> for Lists<T> {
    fn from_iter<I: IntoIterator<Item = List>>(lists: I) -> Self {
        let (mut starts, mut items) = (vec![0], Vec::new());
        for list in lists {
            items.extend(list);
            starts.push(items.len() as u32);
        }
        Self { starts, items }
    }
}

/// An unstable sort on two cores. With a number for a key, the standard library's sort takes
/// about half the work of rayon's.
pub fn sort_by_number<T: Send>(items: &mut [T], key: impl Fn(&T) -> u128 + Sync) {
    if !items.is_empty() {
        let (low, _, high) = items.select_nth_unstable_by_key(items.len() / 2, &key);
        rayon::join(|| low.sort_unstable_by_key(&key), || high.sort_unstable_by_key(&key));
    }
}

/// Up to `reach` items on each side of position `at`.
pub fn around<T>(items: &[T], at: usize, reach: usize) -> &[T] {
    let at = at.min(items.len());
    &items[at.saturating_sub(reach)..items.len().min(at + reach)]
}
