//! The proof takes a `func` with no definition to be a function. A party holds its host to its
//! recent answers.

use std::collections::{HashMap, VecDeque};
use std::hash::BuildHasher;

use super::reflect::Dynamic;
use crate::Error;

/// A peer chooses the operands, so the memory must not grow with them.
const REMEMBERED: usize = 4096;

/// Of one function. Operands and answers are kept as hashes under the map's own random key.
#[derive(Default)]
pub(super) struct Answers {
    by_operands: HashMap<u64, u64>,
    oldest_first: VecDeque<u64>,
}

/// The strings of a chain of pairs, unless one is secret: nothing of a secret may outlive it.
fn public_strings(value: &Dynamic) -> Option<Vec<&[u8]>> {
    match value {
        Dynamic::Public(bytes) => Some(vec![bytes]),
        Dynamic::Node(_, parts) => {
            parts.iter().map(public_strings).collect::<Option<Vec<_>>>().map(|all| all.concat())
        }
        _ => None,
    }
}

impl Answers {
    /// Fails if these operands lately had another answer.
    pub(super) fn admit(&mut self, operands: &Dynamic, answer: &Dynamic) -> Result<(), Error> {
        let (Some(operands), Some(answer)) = (public_strings(operands), public_strings(answer))
        else {
            return Ok(());
        };
        let [operands, answer] =
            [operands, answer].map(|strings| self.by_operands.hasher().hash_one(strings));
        if let Some(earlier) = self.by_operands.get(&operands) {
            return if *earlier == answer { Ok(()) } else { Err(Error::Misfit) };
        }
        if self.oldest_first.len() == REMEMBERED
            && let Some(oldest) = self.oldest_first.pop_front()
        {
            self.by_operands.remove(&oldest);
        }
        self.by_operands.insert(operands, answer);
        self.oldest_first.push_back(operands);
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn strings(parts: &[&[u8]]) -> Dynamic {
        Dynamic::node("", parts.iter().map(|part| Dynamic::Public((*part).into())).collect())
    }

    #[test]
    fn operands_that_run_together_are_different_questions() {
        let mut answers = Answers::default();
        assert!(answers.admit(&strings(&[b"a", b"b"]), &strings(&[b"1"])).is_ok());
        assert!(answers.admit(&strings(&[b"ab", b""]), &strings(&[b"2"])).is_ok());
        assert!(answers.admit(&strings(&[b"a", b"b"]), &strings(&[b"2"])).is_err());
    }

    #[test]
    fn memory_is_bounded() {
        let mut answers = Answers::default();
        for number in 0..2 * REMEMBERED {
            answers.admit(&strings(&[&number.to_le_bytes()]), &strings(&[])).unwrap();
        }
        assert_eq!([answers.by_operands.len(), answers.oldest_first.len()], [REMEMBERED; 2]);
    }
}
