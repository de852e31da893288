//! The sliding window of counters already received (RFC 6479).

const WORDS: u64 = 128;
/// One word is always being recycled.
const WIDTH: u64 = (WORDS - 1) * 64;

pub struct Window {
    /// One more than the highest counter seen.
    end: u64,
    seen: Box<[u64; WORDS as usize]>,
}

fn place(counter: u64) -> (usize, u64) {
    ((counter / 64 % WORDS) as usize, 1 << (counter % 64))
}

impl Window {
    pub fn new() -> Self {
        Self { end: 0, seen: Box::new([0; WORDS as usize]) }
    }

    pub fn is_new(&self, counter: u64) -> bool {
        let (word, bit) = place(counter);
        counter >= self.end || (self.end - counter <= WIDTH && self.seen[word] & bit == 0)
    }

    /// Only for a counter whose packet has decrypted.
    pub fn record(&mut self, counter: u64) {
        if counter >= self.end {
            for word in (self.end.div_ceil(64)..=counter / 64).take(WORDS as usize) {
                self.seen[(word % WORDS) as usize] = 0;
            }
            self.end = counter + 1;
        }
        let (word, bit) = place(counter);
        self.seen[word] |= bit;
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    #[test]
    fn agrees_with_a_set_of_everything_seen() {
        let (mut window, mut seen, mut state) = (Window::new(), BTreeSet::new(), 1u64);
        for _ in 0..100_000 {
            state = state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
            let (end, reach) = (
                seen.last().map_or(0, |last| last + 1),
                [3, 70, 9000, 20000][(state >> 62) as usize],
            );
            let offset = (state >> 20) % reach;
            let counter =
                if (state >> 56) % 16 == 0 { end + offset } else { end.saturating_sub(offset) };
            let is_new = !seen.contains(&counter) && counter + WIDTH >= end;
            assert_eq!(window.is_new(counter), is_new, "{counter} with {end} next");
            if is_new {
                window.record(counter);
                seen.insert(counter);
            }
        }
    }
}
