//! Which corruptions give each name away, by the corruption rules and by what keys protect.
//!
//! Indices are ignored, so a name is said to fall if any of its instances can.

use std::collections::BTreeMap;

use owl_diagnostics::{Code, Diagnostic, Span};
use owl_resolve::ir::{DeclKind, MemberId};

use crate::NameReport;
use crate::causes::{Causes, Rule, least_causes};
use crate::env::Entry;
use crate::print;
use crate::reading::Reading;
use crate::rules::declarations::{Corruption, Protection, Secret};
use crate::term::{Label, LabelKind};

/// A premise that would make a rule's ways more than this is left out, which errs towards "falls".
const MOST_WAYS: usize = 256;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Holding {
    Member(MemberId),
    /// Any key derived from this name that can be stolen by itself.
    Derived(MemberId),
    /// Any that cannot.
    Strict(MemberId),
    Top,
    /// No adversary has it.
    Ghost,
}

impl Protection {
    fn holdings(&self, secret: &Secret) -> Vec<Holding> {
        let marks = self.derivations.marks(*secret);
        let (is_strict, is_free) = (marks.is_strict, !marks.is_strict || marks.is_stealable);
        let free = if secret.is_derived() {
            Holding::Derived(secret.root)
        } else {
            Holding::Member(secret.root)
        };
        is_free
            .then_some(free)
            .into_iter()
            .chain(is_strict.then_some(Holding::Strict(secret.root)))
            .collect()
    }

    /// All that is corrupt if this secret is.
    fn consequences(&self, secret: &Secret) -> Vec<Holding> {
        self.derivations.implied_by(*secret).flat_map(|secret| self.holdings(&secret)).collect()
    }

    /// What must be stolen for this secret to be corrupt.
    fn source(&self, secret: &Secret) -> Vec<Holding> {
        if self.derivations.marks(*secret).is_public {
            return Vec::new();
        }
        let mut holdings =
            self.derivations.implied_by(*secret).flat_map(|secret| self.holdings(&secret));
        holdings.find(|holding| !matches!(holding, Holding::Strict(_))).into_iter().collect()
    }
}

/// For each atom of the label, what `expand` gives for each secret that the atom may stand for.
fn holdings(
    reading: &Reading,
    label: Label,
    expand: fn(&Protection, &Secret) -> Vec<Holding>,
) -> Vec<Vec<Vec<Holding>>> {
    let graph = &reading.protection;
    let of_atom = |atom: Label| match atom.kind() {
        LabelKind::Top => vec![vec![Holding::Top]],
        LabelKind::Ghost => vec![vec![Holding::Ghost]],
        _ => graph
            .secrets_in(reading.checker.scope(), atom)
            .iter()
            .map(|secret| expand(graph, secret))
            .collect(),
    };
    label.atoms().into_iter().map(of_atom).collect()
}

/// The ways to meet a rule's premise. A derived name is one secret, which may be known by any of
/// its inputs.
fn premises(reading: &Reading, label: Label) -> Vec<Vec<Holding>> {
    let mut ways = vec![Vec::new()];
    for options in holdings(reading, label, Protection::source) {
        if (1..=MOST_WAYS).contains(&(ways.len() * options.len())) {
            ways = ways
                .iter()
                .flat_map(|way| options.iter().map(move |option| [&way[..], option].concat()))
                .collect();
        }
    }
    ways
}

/// A report for each name, and warnings of the corruption rules that make proofs empty.
pub fn report(reading: &Reading) -> (Vec<NameReport>, Vec<Diagnostic>) {
    let checker = &reading.checker;
    let mut names = BTreeMap::new();
    for decl in reading.program.concrete_decls() {
        let DeclKind::Name { id, indices, .. } = &decl.kind else { continue };
        let kind = match checker.scope().get(*id) {
            Entry::BaseName { ty, .. } => ty.body.keyword().spelling(),
            Entry::AbstractName => "abstract",
            _ => continue,
        };
        let indices = indices.all().map(|var| decl.vars[var.0 as usize].name.clone()).collect();
        let name = print::instance(checker.scope(), *id, &|id| checker.path(id), indices);
        names.insert(
            *id,
            NameReport {
                id: *id,
                name,
                kind,
                span: decl.span,
                always_public: false,
                falls_with: Vec::new(),
                is_abridged: false,
            },
        );
    }

    let mut rules = Vec::new();
    let rule = |premises, conclusion| Rule { premises, conclusion };
    let mut rule_for: BTreeMap<Holding, (Span, bool)> = BTreeMap::new();
    for &(Corruption { from, to }, span) in &reading.corruptions {
        let ways = premises(reading, from);
        for target in holdings(reading, to, Protection::consequences).concat().concat() {
            rule_for.entry(target).or_insert((span, false)).1 |= ways.iter().any(Vec::is_empty);
            rules.extend(ways.iter().map(|way| rule(way.clone(), target)));
        }
    }
    let is_running = |secret: &Secret| secret.is_derived() || names.contains_key(&secret.root);
    for (key, targets) in reading.protection.edges.iter().filter(|(key, _)| is_running(key)) {
        for (target, edge) in targets.iter().filter(|(_, edge)| edge.exposes) {
            let mut keys = reading.protection.holdings(key);
            keys.retain(|key| edge.is_by_theft || matches!(key, Holding::Strict(_)));
            for target in reading.protection.consequences(target) {
                rules.extend(keys.iter().map(|&key| rule(vec![key], target)));
            }
        }
    }
    // A rule that concludes `ghost` rules its premise out, so nothing is proved of any name under
    // that premise.
    for everything in
        [Holding::Top, Holding::Ghost].into_iter().filter(|holding| rule_for.contains_key(holding))
    {
        rules.extend(names.keys().map(|&id| rule(vec![everything], Holding::Member(id))));
    }
    let is_name = |holding| matches!(holding, Holding::Member(id) if names.contains_key(&id));
    let found = least_causes(&rules, is_name);
    let always_falls = |holding| found.get(&holding).is_some_and(Causes::is_certain);

    let show = |holding: &Holding| match *holding {
        Holding::Member(id) => Some(
            names.get(&id).map_or_else(|| format!("#{}#", checker.path(id)), |n| n.name.clone()),
        ),
        Holding::Derived(id) => {
            names.contains_key(&id).then(|| format!("KDF({})", checker.path(id)))
        }
        Holding::Strict(_) | Holding::Top | Holding::Ghost => None,
    };
    let mut warnings = Vec::new();
    let mut reports = Vec::new();
    for name in names.values() {
        let holding = Holding::Member(name.id);
        let always_public = always_falls(holding);
        let is_abridged = found.get(&holding).is_some_and(|causes| causes.is_abridged);
        let causes = found.get(&holding).map_or_else(Vec::new, Causes::list);
        let causes = causes.iter().filter(|cause| !cause.is_empty());
        let falls_with = causes.filter_map(|cause| cause.iter().map(show).collect()).collect();
        // A rule that says so outright is meant.
        if always_public
            && !rule_for.get(&holding).is_some_and(|rule| rule.1 && name.kind == "nonce")
        {
            let message = format!(
                "the corruption rules always give `{}` away, so nothing is proved of its secrecy",
                name.name
            );
            warnings.push(Diagnostic::warning(Code::Vacuous, name.span, message));
        }
        reports.push(NameReport { always_public, falls_with, is_abridged, ..name.clone() });
    }
    if let Some(&(span, _)) = rule_for.get(&Holding::Ghost).filter(|_| always_falls(Holding::Ghost))
    {
        warnings.push(Diagnostic::warning(
            Code::Vacuous,
            span,
            "no adversary follows the corruption rules, so nothing is proved",
        ));
    }
    (reports, warnings)
}
