//! What an application may hand to a crate: arguments, a table's first entries, and a host
//! function's answers.
//!
//! A def is proved for arguments that meet its signature. Each part of a signature is met in the
//! first of these ways that applies:
//!
//! 1. The crate tests it before the def runs.
//! 2. It is a fact that no code can check, such as whose public key this is. That is an assumption.
//! 3. The value must be a result of the same party, whose type said as much at the same indices. A
//!    type holds only facts that stay true, and names have one value for a party, so it still has
//!    that type.
//! 4. Other defs call the def, so the crate keeps it from the application.
//! 5. It is a hole.
//!
//! The report and the compiler's input are made here together, so they cannot disagree.

mod claims;
mod conditions;
mod demands;
pub(crate) mod holdings;
mod operands;
mod publicity;
mod signatures;

pub use conditions::{
    Anchor, Boundary, Claim, EntryPoint, Key, Need, Offer, Operand, Spending, Test, Ticket,
};

pub(crate) use holdings::Holdings;

use std::collections::BTreeMap;

use owl_diagnostics::Span;
use owl_resolve::ir::{Decl, DeclKind, ExprKind, MemberId, descendants};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::Assumption;
use crate::env::Entry;
use crate::findings::Trust;
use crate::reading::{Body, Reading};
use crate::walk::callees;
use claims::Claims;
use demands::Demand;
use operands::Operands;
use signatures::{Asked, Parameter};

struct Survey<'r, 'p> {
    reading: &'r Reading<'p>,
    /// Those that run.
    bodies: Vec<&'r Body<'p>>,
    boundary: Boundary,
    assumptions: Vec<Assumption>,
}

/// `tickets` are those that the proofs of `once` goals rest on.
pub(crate) fn survey(
    reading: &Reading,
    tickets: BTreeMap<MemberId, Vec<Ticket>>,
) -> (Boundary, Vec<Assumption>) {
    let bodies = reading.bodies.iter().filter(|body| body.is_concrete).collect();
    let boundary = Boundary { tickets, ..Boundary::default() };
    let mut survey = Survey { reading, bodies, boundary, assumptions: Vec::new() };
    survey.entry_points();
    for decl in reading.program.concrete_decls() {
        match &decl.kind {
            DeclKind::Table { id, locality, .. } => survey.table(decl, *id, locality.id),
            DeclKind::Def(def) if !survey.boundary.entries.contains_key(&def.id) => {
                // What cannot be tested is part of the hole that a def with no body is.
                let mut operands = Operands::new(reading);
                let test =
                    operands.open(decl, def).and_then(|signature| operands.of_answer(&signature));
                survey.boundary.answers.extend(test.map(|test| (def.id, test)));
            }
            _ => {}
        }
    }
    (survey.boundary, survey.assumptions)
}

/// The base names that some signature or table lets the application do without, and where.
pub(crate) fn waived_names(reading: &Reading) -> Vec<(MemberId, Span)> {
    let mut found = Vec::new();
    for decl in reading.program.concrete_decls() {
        let mut operands = Operands::new(reading);
        match &decl.kind {
            DeclKind::Def(def) if let Some(signature) = operands.open(decl, def) => {
                operands.of_signature(&signature, &mut Claims::default());
            }
            DeclKind::Table { id, .. }
                if let &Entry::Table { ty, .. } = operands.scope.get(*id) =>
            {
                let entry = operands.argument("the entry", 0, ty);
                operands.of_type(entry, ty);
            }
            _ => {}
        }
        let names =
            operands.waived.iter().filter_map(|&it| operands.scope.follow(it).as_declared());
        found.extend(names.map(|(id, _)| (id, decl.span)));
    }
    found
}

/// The results that a parameter could be: each as the claims that it offers.
type Offers<'a> = [&'a [Claim]];

fn only(wanted: &FxHashSet<usize>, mut offers: Vec<Offer>) -> Vec<Offer> {
    offers.iter_mut().for_each(|offer| offer.claims.retain(|claim| wanted.contains(&claim.id)));
    offers.retain(|offer| !offer.claims.is_empty());
    offers
}

impl Parameter {
    /// The layers for which a stamp stands in. None, if no stamp is needed or no result would have
    /// the right one.
    fn stamped(&self, offers: &Offers) -> Vec<usize> {
        let meets = |offer: &[Claim], layer: usize| {
            self.layers[layer]
                .1
                .as_ref()
                .is_some_and(|needed| offer.iter().any(|given| given.can_meet(needed)))
        };
        let among = |test: &dyn Fn(&Demand) -> bool| -> Vec<usize> {
            (0..self.layers.len()).filter(|&layer| test(&self.layers[layer].0)).collect()
        };
        // A stamp does not show at which index of an `exists` its claim holds, so nothing else may
        // ask of that index.
        let has_bound_index =
            |layer: &usize| self.layers[*layer].1.as_ref().is_none_or(Claim::has_bound_index);
        let is_sound = |stamped: &[usize]| {
            !stamped.iter().any(has_bound_index)
                || among(&|it| !it.is_empty()).iter().filter(|it| has_bound_index(it)).count() < 2
        };
        for needed in
            [among(&|it| !it.unmet.is_empty() || it.is_learnt), among(&|it| !it.unmet.is_empty())]
        {
            let sources: Vec<_> =
                offers.iter().filter(|offer| needed.iter().all(|&it| meets(offer, it))).collect();
            if !needed.is_empty() && !sources.is_empty() && is_sound(&needed) {
                // What all the sources offer besides need be neither tested nor assumed.
                let mut all = among(&|it| !it.is_empty());
                all.retain(|&layer| sources.iter().all(|offer| meets(offer, layer)));
                return if is_sound(&all) { all } else { needed };
            }
        }
        Vec::new()
    }

    fn is_met(&self, offers: &Offers) -> bool {
        self.layers.iter().all(|(demand, _)| demand.unmet.is_empty())
            || !self.stamped(offers).is_empty()
    }
}

impl Survey<'_, '_> {
    fn holdings(&self, locality: MemberId) -> Holdings {
        let mut holdings = Holdings::default();
        for body in self.bodies.iter().filter(|body| body.def.locality.id == locality) {
            holdings.add(self.reading.checker.scope(), body.expr);
            let tickets = self.boundary.tickets.get(&body.def.id).into_iter().flatten();
            let anchors = tickets.flat_map(|ticket| &ticket.anchors);
            holdings.names.extend(anchors.filter(|it| !it.is_public_half).map(|it| it.key.id));
        }
        holdings
    }

    fn entry_points(&mut self) {
        let (mut called, mut by_locality) =
            (FxHashSet::default(), FxHashMap::<_, Vec<_>>::default());
        for &body in &self.bodies {
            called.extend(callees(body.expr).filter(|&callee| callee != body.def.id));
            by_locality.entry(body.def.locality.id).or_default().push(body);
        }
        let mut localities = Vec::from_iter(by_locality);
        localities.sort_by_key(|(id, _)| *id);
        let (mut claims, mut results) = (Claims::default(), Vec::new());
        for (locality, bodies) in localities {
            let holdings = self.holdings(locality);
            let defs = bodies.into_iter().filter(|body| body.is_checkable).filter_map(|body| {
                let mut operands = Operands::new(self.reading);
                let signature = operands.open(body.decl, body.def)?;
                operands.party = Some((signature.locality, &holdings));
                Some((body, operands.of_signature(&signature, &mut claims)))
            });
            let defs: Vec<_> = defs.collect();
            results.extend(defs.iter().map(|(body, asked)| (body.def.id, asked.result_struct)));
            self.locality(defs, &called);
        }
        // One Rust name stands for such a struct wherever it is returned.
        for (id, of_struct) in results {
            if of_struct.is_some_and(|it| self.boundary.proved_structs.contains(&it)) {
                self.boundary.entries.entry(id).or_default().gives.get_or_insert_default();
            }
        }
    }

    fn locality(&mut self, defs: Vec<(&Body, Asked)>, called: &FxHashSet<MemberId>) {
        let layers =
            defs.iter().flat_map(|(_, asked)| &asked.params).flat_map(|param| &param.layers);
        let wanted =
            layers.filter(|(demand, _)| !demand.is_empty()).filter_map(|(_, claim)| claim.as_ref());
        let wanted = wanted.map(|claim| claim.id).collect();
        let offered: Vec<_> =
            defs.iter().map(|(_, asked)| only(&wanted, asked.offers.clone())).collect();
        let offers_to = |taker: usize, is_open: &[bool]| -> Vec<&[Claim]> {
            let givers = (0..offered.len()).filter(|&giver| giver != taker && is_open[giver]);
            givers.flat_map(|giver| &offered[giver]).map(|offer| &offer.claims[..]).collect()
        };
        // A def that nothing calls is there for the application. Opening one more def can open
        // others in turn.
        let mut is_open: Vec<_> =
            defs.iter().map(|(body, _)| !called.contains(&body.def.id)).collect();
        let mut has_grown = true;
        while std::mem::take(&mut has_grown) {
            for (position, (_, asked)) in defs.iter().enumerate() {
                if !is_open[position] && asked.requires.1.unmet.is_empty() {
                    let offers = offers_to(position, &is_open);
                    is_open[position] = asked.params.iter().all(|param| param.is_met(&offers));
                    has_grown |= is_open[position];
                }
            }
        }
        let ids: Vec<_> = defs.iter().map(|(body, _)| body.def.id).collect();
        for (position, (body, asked)) in defs.into_iter().enumerate() {
            let options = asked.options;
            let entry = match is_open[position] {
                true => self.entry_point(body, asked, &offers_to(position, &is_open)),
                false => EntryPoint::default(),
            };
            self.boundary.entries.insert(body.def.id, EntryPoint { options, ..entry });
        }
        let needs = ids.iter().flat_map(|id| &self.boundary.entries[id].needs);
        let needed = needs.flat_map(|need| &need.claims).map(|claim| claim.id).collect();
        for (id, offers) in ids.into_iter().zip(offered) {
            let gives = Some(only(&needed, offers)).filter(|offers| !offers.is_empty());
            self.boundary.entries.entry(id).or_default().gives = gives;
        }
    }

    fn entry_point(&mut self, body: &Body, asked: Asked, offers: &Offers) -> EntryPoint {
        let (mut entry, mut rest) =
            (EntryPoint { is_open: true, ..EntryPoint::default() }, Demand::default());
        let mut demands = Vec::new();
        for (position, param) in asked.params.into_iter().enumerate() {
            let (stamped, mut demand) = (param.stamped(offers), Demand::default());
            let (base, _) = &param.layers[0];
            if stamped.contains(&0) && (!base.unmet.is_empty() || base.is_learnt) {
                self.boundary.proved_structs.extend(param.of_struct);
            }
            let mut claims = Vec::new();
            for (layer, (asked, claim)) in param.layers.into_iter().enumerate() {
                match claim.filter(|_| stamped.contains(&layer)) {
                    Some(claim) => claims.push(claim),
                    None => demand.add(asked),
                }
            }
            if !claims.is_empty() {
                entry.needs.push(Need { parameter: position, text: param.text.clone(), claims });
            }
            demands.push((param.text, demand));
        }
        for (text, mut demand) in demands.into_iter().chain([asked.requires]) {
            entry.tests.extend(Test::of(text, std::mem::take(&mut demand.tests)));
            rest.add(demand);
        }
        let name = self.reading.checker.path(body.def.id);
        self.report(
            body.decl,
            Trust::EntryArguments,
            &format!("when the application runs `{name}`"),
            rest,
        );
        entry
    }

    /// A table that the program fills itself is like a def that other defs call: if the application
    /// cannot be held to its type, it must start empty.
    fn table(&mut self, decl: &Decl, id: MemberId, owner: MemberId) {
        let holdings = self.holdings(owner);
        let mut operands = Operands::new(self.reading);
        let &Entry::Table { ty, locality } = operands.scope.get(id) else { return };
        let (name, entry) = (self.reading.checker.path(id), operands.argument("the entry", 0, ty));
        let mut demand = operands.of_type(entry, ty);
        // What the party's own keys would show is no fact beyond code, yet this test cannot read
        // them.
        operands.party = Some((locality, &holdings));
        let beyond_code = operands.of_type(entry, ty).facts;
        demand.unmet.extend(demand.facts.extract_if(.., |fact| !beyond_code.contains(fact)));
        let mut steps = self.bodies.iter().flat_map(|body| descendants(body.expr));
        let test = if !demand.unmet.is_empty()
            && steps.any(|step| matches!(*step.kind, ExprKind::Write { table, .. } if table == id))
        {
            Test::of(
                format!("`{name}` must start empty: only defs can make its entries"),
                vec![Operand::Bool(false)],
            )
        } else {
            let tests = std::mem::take(&mut demand.tests);
            self.report(
                decl,
                Trust::TableEntries,
                &format!("for each first entry of `{name}`"),
                demand,
            );
            Test::of(
                format!("each first entry of `{name}` must have the type `{}`", operands.show(ty)),
                tests,
            )
        };
        self.boundary.first_entries.extend(test.map(|test| (id, test)));
    }

    fn report(&mut self, decl: &Decl, trust: Trust, when: &str, rest: Demand) {
        self.assumptions
            .extend(rest.facts.iter().map(|fact| trust.at(decl.span, format!("{when}, {fact}"))));
        if !rest.unmet.is_empty() {
            let message = format!("{when}, nothing checks that {}", rest.unmet.join(", or that "));
            self.assumptions.push(Trust::UncheckedEntry.at(decl.span, message));
        }
    }
}
