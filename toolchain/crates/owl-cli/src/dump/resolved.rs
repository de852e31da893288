//! The resolved program, with any evidence that the checker has for the compiler.

use std::collections::BTreeMap;

use owl_check::Secrecy;
use owl_diagnostics::SourceMap;
use owl_resolve::ir::{Decl, DeclKind, Item, MemberId, NodeId, Program};

use super::debug_text::{REMARK, Value};
use super::line;

struct Printer<'a> {
    program: &'a Program,
    sources: &'a SourceMap,
    evidence: &'a BTreeMap<MemberId, Secrecy>,
}

pub fn print(program: &Program, sources: &SourceMap, evidence: &BTreeMap<MemberId, Secrecy>) {
    Printer { program, sources, evidence }.items(&program.items, 0);
}

impl Printer<'_> {
    fn items(&self, items: &[Item], level: usize) {
        for item in items {
            let (heading, inner) = match item {
                Item::Decl(decl) => {
                    line(level, &format!("// {}", self.sources.place(decl.span)));
                    Value::of(&decl.kind, &|id, number| self.name(id, number, decl)).print(level);
                    continue;
                }
                Item::Module { items, .. } => ("Module", items),
                Item::Hypothetical { items, .. } => ("Hypothetical", items),
            };
            line(level, heading);
            self.items(inner, level + 1);
        }
    }

    /// What `Var(0)` or `MemberId(0)` stands for. Two of them may be spelled alike, so each keeps
    /// its number.
    fn name(&self, id: &str, number: usize, decl: &Decl) -> Option<String> {
        match (id, &decl.kind) {
            ("Var", _) => Some(format!("{}#{number}", decl.vars.get(number)?.name)),
            ("MemberId", _) => Some(format!("{}@{number}", self.program.members.get(number)?.path)),
            (REMARK, DeclKind::Def(def)) => {
                remark(self.evidence.get(&def.id)?, NodeId(number.try_into().ok()?))
            }
            _ => None,
        }
    }
}

fn remark(secrecy: &Secrecy, node: NodeId) -> Option<String> {
    let Secrecy { public, secret, secret_length, real, matches } = secrecy;
    let is_reached = public.contains(&node) || secret.contains(&node);
    let marks = [
        ("public", public.contains(&node)),
        ("secret", secret.contains(&node)),
        ("secret length", secret_length.contains(&node)),
        ("ghost", is_reached && !real.contains(&node)),
    ];
    let marks = marks.into_iter().filter(|(_, holds)| *holds).map(|(mark, _)| mark.to_owned());
    let bases = matches.iter().filter(|(id, _)| *id == node).map(|(_, basis)| format!("{basis:?}"));
    let words: Vec<_> = marks.chain(bases).collect();
    (!words.is_empty()).then(|| format!("<{}> ", words.join(", ")))
}
