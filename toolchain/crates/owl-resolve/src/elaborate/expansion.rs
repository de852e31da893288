//! Abbreviations must expand to something finite, and of a size that later stages can walk.

use owl_diagnostics::{Code, Diagnostic};
use owl_syntax::Node;
use owl_syntax::limits::{self, PHRASE_DEPTH};
use rustc_hash::FxHashMap;

use super::Resolver;
use super::member::Form;
use super::outline::Outline;
use crate::ir::MemberId;

const EXPANDED_DEPTH: usize = 5 * PHRASE_DEPTH;
const EXPANDED_SIZE: usize = 4_000_000;

#[derive(Clone, Copy)]
struct Extent {
    depth: usize,
    size: usize,
}

impl Resolver<'_> {
    fn expanding(&self, id: MemberId) -> Option<&Outline> {
        self.facts(id).filter(|facts| facts.form.expands()).map(|facts| &facts.outline)
    }

    /// Whether completing `id` with `definition` is free of cycles; if it is not, reports one.
    pub(super) fn check_acyclic(
        &mut self,
        id: MemberId,
        definition: &Outline,
        ident: &Node,
    ) -> bool {
        let mut reached_from = FxHashMap::default();
        let mut pending = vec![(id, definition)];
        while let Some((holder, outline)) =
            pending.pop().filter(|_| !reached_from.contains_key(&id))
        {
            for mentioned in outline.mentions() {
                reached_from.entry(mentioned).or_insert_with(|| {
                    pending.extend(self.expanding(mentioned).map(|outline| (mentioned, outline)));
                    holder
                });
            }
        }
        if !reached_from.contains_key(&id) {
            return self.spend(reached_from.len(), ident);
        }
        let backwards = std::iter::successors(Some(id), |step| {
            Some(reached_from[step]).filter(|&holder| holder != id)
        });
        let mut cycle: Vec<_> =
            backwards.chain([id]).map(|step| self.members[step.0 as usize].path.as_str()).collect();
        cycle.reverse();
        let message = format!(
            "`{}` is defined in terms of itself, in a cycle: {}",
            self.text(ident),
            cycle.join(" -> ")
        );
        let diagnostic = Diagnostic::error(Code::CyclicDefinition, self.span(ident), message);
        self.report(diagnostic.with_note("Owl has no recursive types or names"));
        false
    }

    pub(super) fn check_expansions(&mut self) {
        let mut extents = vec![None; self.facts.len()];
        for position in 0..self.facts.len() {
            let extent = self.extent(position, &mut extents, 0);
            let limit = match extent {
                Extent { depth, .. } if depth > EXPANDED_DEPTH => {
                    format!("{EXPANDED_DEPTH} nested forms")
                }
                Extent { size, .. } if size > EXPANDED_SIZE => format!("{EXPANDED_SIZE} symbols"),
                _ => continue,
            };
            let limit =
                format!("{limit} in a declaration, once the abbreviations in it are expanded");
            return self.report(limits::exceeded(self.members[position].span, limit));
        }
    }

    /// `above` is the depth at which the member is used; past the limit, the rest need not be
    /// measured.
    fn extent(&self, position: usize, extents: &mut [Option<Extent>], above: usize) -> Extent {
        if let Some(known) = extents[position] {
            return known;
        }
        let facts = &self.facts[position];
        let mut extent = Extent { depth: facts.height, size: facts.outline.size() };
        for mentioned in facts
            .outline
            .mentions()
            .filter(|&id| above <= EXPANDED_DEPTH && self.expanding(id).is_some())
        {
            let inner = self.extent(mentioned.0 as usize, extents, above + facts.height);
            // Later stages follow a `nametype` to any depth, but only once for all its uses.
            let is_shared = self.facts[mentioned.0 as usize].form == Form::NameType;
            extent = Extent {
                depth: extent.depth.max(facts.height + inner.depth),
                size: extent.size.saturating_add(if is_shared { 0 } else { inner.size }),
            };
        }
        extents[position] = Some(extent);
        extent
    }
}
