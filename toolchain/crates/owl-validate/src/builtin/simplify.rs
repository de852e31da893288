//! The equations of the model that the validator uses. Each follows from a definition in the
//! runtime's `model/`. Operands are already in normal form. Primitives stay uninterpreted.

use rustc_hash::FxHashSet;

use super::term::{Node, Term, Terms};

/// Longer concatenations stay as they are, since repeated doubling would fill the memory.
const MOST_PARTS: usize = 4096;
const LONGEST_LITERAL: usize = 1 << 16;

impl Terms {
    /// The normal form of the model's function `name` on these operands.
    pub fn simplified(&mut self, name: &'static str, operands: &[Term]) -> Term {
        let nodes: Vec<Node> = operands.iter().map(|operand| self.node(*operand)).collect();
        let known = match (name, &nodes[..]) {
            ("concat", _) => return self.concat(operands),
            ("split", [_, Node::Int(count)]) => {
                self.split(operands[0], *count).map(|result| self.node(result))
            }
            ("length", _) => self.length(operands[0]).map(Node::Int),
            ("has_length", [_, Node::Int(count)]) => {
                self.length(operands[0]).map(|own| Node::Bool(own == *count))
            }
            ("equal" | "same_int", _) if operands[0] == operands[1] => Some(Node::Bool(true)),
            ("equal", [Node::Bytes(_), Node::Bytes(_)])
            | ("same_int", [Node::Int(_), Node::Int(_)]) => Some(Node::Bool(false)),
            ("both", [Node::Bool(false), _] | [_, Node::Bool(false)]) => Some(Node::Bool(false)),
            ("both", [Node::Bool(true), other] | [other, Node::Bool(true)]) => Some(other.clone()),
            ("not", [Node::Bool(value)]) => Some(Node::Bool(!value)),
            ("bool_bytes", [Node::Bool(value)]) => Some(Node::Bytes([u8::from(*value)].into())),
            _ => None,
        };
        match known {
            Some(node) => self.make(node),
            None => self.model(name, operands),
        }
    }

    /// The strings that `text` is the concatenation of.
    pub fn parts(&self, text: Term) -> Vec<Term> {
        match self.node(text) {
            Node::Model("concat", parts) => parts.to_vec(),
            Node::Bytes(bytes) if bytes.is_empty() => Vec::new(),
            _ => vec![text],
        }
    }

    /// The tests of a conjunction, whose order and grouping do not matter.
    pub fn conjuncts(&self, conjunction: Term) -> Option<FxHashSet<Term>> {
        let is_conjunction = |term: &Term| matches!(self.node(*term), Node::Model("both", _));
        let (mut waiting, mut seen) =
            (vec![Some(conjunction).filter(is_conjunction)?], FxHashSet::default());
        while let Some(term) = waiting.pop() {
            if seen.insert(term) && is_conjunction(&term) {
                waiting.extend(self.node(term).operands());
            }
        }
        seen.retain(|term| !is_conjunction(term));
        Some(seen)
    }

    fn length(&self, text: Term) -> Option<u64> {
        self.parts(text).into_iter().try_fold(0u64, |sum, part| match self.node(part) {
            Node::Bytes(bytes) => sum.checked_add(bytes.len() as u64),
            Node::Sized(_, length) => sum.checked_add(length),
            Node::Model("bool_bytes", _) => sum.checked_add(1),
            _ => None,
        })
    }

    fn concat(&mut self, operands: &[Term]) -> Term {
        let flat: Vec<Term> = operands.iter().flat_map(|operand| self.parts(*operand)).collect();
        if flat.len() > MOST_PARTS {
            return self.model("concat", operands);
        }
        let mut parts: Vec<Term> = Vec::new();
        for part in flat {
            match (parts.last().map(|last| self.node(*last)), self.node(part)) {
                (Some(Node::Bytes(front)), Node::Bytes(back))
                    if front.len() + back.len() <= LONGEST_LITERAL =>
                {
                    parts.pop();
                    parts.push(self.bytes(&[front, back].concat()));
                }
                _ => parts.push(part),
            }
        }
        match parts[..] {
            [] => self.bytes(&[]),
            [only] => only,
            _ => self.model("concat", &parts),
        }
    }

    /// The result of `split`, if the cut falls between two parts, inside a literal, or past the
    /// end.
    fn split(&mut self, text: Term, count: u64) -> Option<Term> {
        let mut back = self.parts(text);
        back.reverse();
        let (mut front, mut missing) = (Vec::new(), count);
        while missing > 0 {
            let Some(part) = back.pop() else { return Some(self.none()) };
            let length = self.length(part)?;
            if length <= missing {
                front.push(part);
            } else {
                let Node::Bytes(bytes) = self.node(part) else { return None };
                let (head, tail) = bytes.split_at(missing as usize);
                front.push(self.bytes(head));
                back.push(self.bytes(tail));
            }
            missing = missing.saturating_sub(length);
        }
        back.reverse();
        let halves = Node::Pair(self.concat(&front), self.concat(&back));
        let halves = self.make(halves);
        Some(self.some(halves))
    }
}
