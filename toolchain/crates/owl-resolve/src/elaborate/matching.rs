//! Whether a module has what a module type asks for.
//!
//! The module type is instantiated, each member of the instance is linked to the module's member of
//! that spelling, and their declarations are compared across those links.

use std::rc::Rc;

use owl_diagnostics::{Code, Diagnostic, Span};
use rustc_hash::FxHashMap;

use super::Resolver;
use super::member::{Form, describe_counts};
use super::module::Module;
use super::scope::{Entry, Namespace, Target};
use crate::ir::{BodyId, Decl, DeclKind, Item, MemberId};

/// What is wrong, and the place in the module type that asks for it.
type Mismatch = (String, Option<Span>);

struct Links {
    at: Span,
    /// Bodies from this one on were made for the comparison.
    first_scratch: BodyId,
    bodies: FxHashMap<BodyId, BodyId>,
    members: FxHashMap<MemberId, MemberId>,
    /// The types that stand for abstract ones.
    obligations: Vec<MemberId>,
}

impl Links {
    fn denotes(&self, id: MemberId) -> MemberId {
        std::iter::successors(Some(id), |id| self.members.get(id).copied()).last().unwrap_or(id)
    }
}

impl<'p> Resolver<'p> {
    /// Reports a mismatch at `at`.
    pub(super) fn check_match(
        &mut self,
        actual: &Module<'p>,
        expected: &Module<'p>,
        at: Span,
    ) -> bool {
        let (first_scratch, first_member) =
            (BodyId(self.bodies.len() as u32), MemberId(self.members.len() as u32));
        let (bodies, members, obligations) = Default::default();
        let mut links = Links { at, first_scratch, bodies, members, obligations };
        let mut mode = self.mode;
        (mode.hypothetical, mode.interface_only) = (true, true);
        let (outcome, mut scratch) = self.apart(mode, |r| r.meets(actual, expected, &mut links));
        if let Err((fault, asked_at)) = outcome {
            let diagnostic = Diagnostic::error(
                Code::ModuleMismatch,
                at,
                format!("the module does not match its type: {fault}"),
            );
            self.report(asked_at.into_iter().fold(diagnostic, |diagnostic, span| {
                diagnostic.with_step(span, "the type asks for this")
            }));
            return false;
        }
        let obligation = |id| {
            Item::Decl(Decl {
                span: at,
                vars: Vec::new(),
                kind: DeclKind::StandsForAbstractType(id),
                application: None,
            })
        };
        let (real, supposed): (Vec<_>, Vec<_>) =
            links.obligations.into_iter().partition(|&id| id < first_member);
        self.items.extend(real.into_iter().map(obligation));
        if !supposed.is_empty() {
            scratch.extend(supposed.into_iter().map(obligation));
            self.items.push(Item::Hypothetical { unapplied_functor: None, items: scratch });
        }
        actual.kind().is_some() && expected.kind().is_some()
    }

    fn meets(
        &mut self,
        actual: &Module<'p>,
        expected: &Module<'p>,
        links: &mut Links,
    ) -> Result<(), Mismatch> {
        let at = links.at;
        match (actual, expected) {
            (Module::Unknown, _) | (_, Module::Unknown) => Ok(()),
            (Module::Functor(actual), Module::Functor(expected))
                if Rc::ptr_eq(actual, expected) =>
            {
                Ok(())
            }
            (Module::Functor(actual), Module::Functor(expected)) => {
                let (offered, needed) =
                    (self.parameter_type(expected, at), self.parameter_type(actual, at));
                let argument = self.instantiate(&offered, "parameter", at);
                let too_demanding = |(fault, span)| {
                    (
                        format!("the functor needs more of its argument than is promised: {fault}"),
                        span,
                    )
                };
                self.meets(&argument, &needed, links).map_err(too_demanding)?;
                let [actual, expected] = [actual, expected]
                    .map(|functor| self.apply(functor, argument.clone(), "result", at));
                self.meets(&actual, &expected, links)
            }
            (Module::Functor(_), _) => {
                Err(("it is a functor, and the type is that of a plain module".into(), None))
            }
            (_, Module::Functor(_)) => {
                Err(("it is a plain module, and the type is that of a functor".into(), None))
            }
            (Module::Body(actual), Module::Body(expected)) => {
                self.body_meets(*actual, *expected, links)
            }
            _ => {
                let [actual, expected] =
                    [actual, expected].map(|module| self.instantiate(module, "instance", at));
                self.meets(&actual, &expected, links)
            }
        }
    }

    fn body_meets(
        &mut self,
        actual: BodyId,
        expected: BodyId,
        links: &mut Links,
    ) -> Result<(), Mismatch> {
        // A body that is not the instance's own, or that is linked already, came through an alias.
        let denoted = links
            .bodies
            .get(&expected)
            .copied()
            .or((expected < links.first_scratch).then_some(expected));
        if denoted == Some(actual) || expected == actual {
            return Ok(());
        } else if denoted.is_some() {
            return Err(("an alias in the type denotes another module".into(), None));
        }
        links.bodies.insert(expected, actual);
        let wanted = self
            .body(expected)
            .entries()
            .into_iter()
            .map(|(space, word, entry)| (space, word.to_owned(), entry.clone()));
        let mut pairs = Vec::new();
        for (namespace, word, wanted) in wanted.collect::<Vec<_>>() {
            let Some(found) = self.body(actual).get(namespace, &word).cloned() else {
                if self.maybe_declared.contains(word.trim_end_matches('?')) {
                    continue;
                }
                return Err((
                    format!("it has no {} `{word}`", namespace.noun()),
                    Some(wanted.span),
                ));
            };
            self.refer(found.span, wanted.span);
            if let (Target::Member(own), Target::Member(other) | Target::Alias(other)) =
                (&wanted.target, &found.target)
                && links.denotes(*other) != *own
            {
                links.members.insert(*own, *other);
            }
            pairs.push((namespace, word, found, wanted));
        }
        // Modules come first: a completion may mention a module that follows its forward
        // declaration.
        pairs.sort_by_key(|(namespace, ..)| *namespace != Namespace::Module);
        for (namespace, word, found, wanted) in pairs {
            let in_context = |(fault, span): Mismatch| {
                (format!("its {} `{word}` {fault}", namespace.noun()), span.or(Some(wanted.span)))
            };
            self.entry_meets(&found, &wanted, links).map_err(in_context)?;
        }
        let offered = &self.body(actual).rules;
        let is_met = |rule| {
            offered.iter().any(|(_, other)| other.is_identical(rule, |id| links.denotes(id)))
        };
        match self.body(expected).rules.iter().find(|(_, rule)| !is_met(rule)) {
            Some((span, _)) => Err(("it lacks a corruption rule".into(), Some(*span))),
            None => Ok(()),
        }
    }

    fn entry_meets(
        &mut self,
        found: &Entry<'p>,
        wanted: &Entry<'p>,
        links: &mut Links,
    ) -> Result<(), Mismatch> {
        let same = |a: &MemberId, b: &MemberId| links.denotes(*a) == links.denotes(*b);
        let fault = match (&found.target, &wanted.target) {
            (Target::Module(actual), Target::Module(expected)) => {
                if let Some((kind, needed)) =
                    actual.kind().zip(expected.kind()).filter(|(kind, needed)| kind != needed)
                {
                    return Err((format!("is {}, not {}", kind.noun(), needed.noun()), None));
                }
                return self
                    .meets(actual, expected, links)
                    .map_err(|(fault, span)| (format!("does not match: {fault}"), span));
            }
            (Target::Member(actual) | Target::Alias(actual), Target::Member(expected)) => {
                self.member_fault(*actual, *expected, links)
            }
            (Target::Member(actual) | Target::Alias(actual), Target::Alias(expected)) => {
                (!same(actual, expected))
                    .then(|| "is not the one that the type's alias denotes".into())
            }
            (Target::Field(actual, position), Target::Field(expected, needed))
                if same(actual, expected) && position == needed =>
            {
                None
            }
            // The comparison of the struct or enum covers these.
            (Target::Constructor(_), Target::Constructor(_))
            | (Target::Variant { .. }, Target::Variant { .. })
            | (Target::Test(..), Target::Test(..)) => None,
            _ => Some("is declared differently".into()),
        };
        fault.map_or(Ok(()), |fault| Err((fault, None)))
    }

    fn member_fault(
        &self,
        actual: MemberId,
        expected: MemberId,
        links: &mut Links,
    ) -> Option<String> {
        let (found, wanted) = self.facts(actual).zip(self.facts(expected))?;
        let suffices = match wanted.form {
            Form::AbstractName | Form::AbstractType | Form::Header => true,
            form => form == found.form || form.is_completed_by(found.form),
        };
        if !suffices {
            return Some(format!("is {}, not {}", found.form.noun(), wanted.form.noun()));
        }
        if found.indices != wanted.indices {
            return Some(format!(
                "has {}, not {}",
                describe_counts(found.indices),
                describe_counts(wanted.indices)
            ));
        }
        let is_identical = match wanted.form {
            Form::AbstractName | Form::AbstractType => true,
            Form::Header => found.head.is_identical(&wanted.head, |id| links.denotes(id)),
            _ => {
                found.keyword == wanted.keyword
                    && found.outline.is_identical(&wanted.outline, |id| links.denotes(id))
            }
        };
        if wanted.form == Form::AbstractType && found.form != Form::AbstractType {
            links.obligations.push(actual);
        }
        (!is_identical).then(|| "is declared differently".into())
    }
}
