//! The harness's plan: each party's keys, the stand-ins for its host, and who runs what.

mod mentions;
mod recipes;
mod sites;
mod syntax;
mod written;

use std::collections::HashSet;

use owl_diagnostics::{Diagnostic, SourceMap};
use owl_lower::ir::{Entry, Format, Function, Party, Role, SlotKind, StatementKind, Unit};
use owl_lower::{Declarations, Listing};
use owl_resolve::ir::{DeclKind, MemberId, Program, Signature};

use crate::plan::{self, Holding, HoldingKind, Plan, Recipe, Scenario, Step};
pub use mentions::{Mention, mentions};
use owl_resolve::manifest::Manifest;
use recipes::{public_half, unwrapped};
use written::Offer;
pub use written::mistakes;

type Planning<T> = Result<T, Box<Diagnostic>>;

struct Planner<'a> {
    unit: &'a Unit,
    declarations: Declarations<'a>,
    sources: &'a SourceMap,
    manifest: &'a Manifest,
}

/// A def, with its place in the interface.
struct Callable<'a> {
    offer: Offer<'a>,
    entry: &'a Entry,
    function: &'a Function,
    indices: usize,
}

pub fn plan(
    unit: &Unit,
    program: &Program,
    sources: &SourceMap,
    manifest: &Manifest,
    code: &Listing,
) -> Planning<Plan> {
    let planner = Planner { unit, declarations: Declarations::new(program), sources, manifest };
    planner.check_subjects()?;
    let defs = planner.callables();
    let offers = defs.iter().map(|def| &def.offer);
    let written =
        manifest.scenario.iter().map(|scenario| planner.written_scenario(scenario, offers.clone()));
    let mut scenarios = written.collect::<Planning<Vec<_>>>()?;
    if scenarios.is_empty() {
        scenarios.push(planner.guessed_scenario(&defs));
    }
    let parties = unit
        .parties
        .iter()
        .enumerate()
        .map(|(position, party)| planner.party(position, party, &defs));
    Ok(Plan {
        suite: manifest.suite_name().into(),
        parties: parties.collect::<Planning<_>>()?,
        hosts: planner.hosts()?,
        scenarios,
        sites: planner.sites(code),
    })
}

impl<'a> Planner<'a> {
    fn signature(&self, member: MemberId) -> Option<&'a Signature> {
        if let DeclKind::Def(def) = &self.declarations.get(member)?.kind {
            def.signature.as_ref()
        } else {
            None
        }
    }

    fn callables(&self) -> Vec<Callable<'a>> {
        let mut defs = Vec::new();
        for (party, entries) in self.unit.parties.iter().map(|party| &party.entries).enumerate() {
            for (position, entry) in entries.iter().enumerate() {
                let function = &self.unit.functions[entry.function.0];
                let Role::Def { member, indices } = function.role else {
                    unreachable!("an entry is a def")
                };
                let formats =
                    function.params[indices..].iter().map(|param| function.format_of(*param));
                let offer = self.offer((party, position), member, formats, Some(&function.result));
                defs.push(Callable { offer, entry, function, indices });
            }
        }
        defs
    }

    fn party(
        &self,
        position: usize,
        party: &Party,
        defs: &[Callable<'a>],
    ) -> Planning<plan::Party> {
        let mut holdings = Vec::new();
        for used in &party.uses {
            let slot = &self.unit.slots[used.slot];
            let mut hold = |kind, value| {
                holdings.push(Holding {
                    slot: used.slot,
                    indices: used.sessions + used.peers,
                    kind,
                    value,
                })
            };
            match (&slot.kind, self.declared_name(slot.member)) {
                (SlotKind::Name { .. }, Some(name)) => hold(HoldingKind::Name, name),
                (SlotKind::PublicKey(kind), Some(name)) => {
                    hold(HoldingKind::PublicKey, public_half(*kind, name))
                }
                (SlotKind::Table(_), _) => {
                    self.rows(slot)?
                        .into_iter()
                        .for_each(|(key, value)| hold(HoldingKind::Entry(key), value));
                }
                _ => {}
            }
        }
        let defs = defs.iter().filter(|def| def.offer.party == position).map(|def| plan::Def {
            site: self.site(def.offer.path, def.function.span),
            indices: def.indices,
            arguments: def
                .offer
                .params
                .iter()
                .map(|(ty, format)| self.made_up(Some(ty), format))
                .collect(),
        });
        let name = self.declarations.path(party.member).into();
        let has_tables = party
            .uses
            .iter()
            .any(|used| matches!(self.unit.slots[used.slot].kind, SlotKind::Table(_)));
        let arity = party.indices.len();
        Ok(plan::Party {
            name,
            slot: party.slot,
            arity,
            holdings,
            has_tables,
            defs: defs.collect(),
        })
    }

    /// The defs that no other calls. A struct or enum comes from the party's latest step that gives
    /// one.
    fn guessed_scenario(&self, defs: &[Callable<'a>]) -> Scenario {
        let mut called = HashSet::new();
        for function in &self.unit.functions {
            function.body.each(&mut |statement| {
                if let StatementKind::Call(_, callee, _) = statement.kind {
                    called.insert(callee);
                }
            });
        }
        let roots: Vec<_> =
            defs.iter().filter(|def| !called.contains(&def.entry.function)).collect();
        let steps = roots.iter().enumerate().map(|(step, def)| {
            let arguments = def.offer.params.iter().map(|(ty, format)| {
                let earlier = roots[..step]
                    .iter()
                    .enumerate()
                    .rev()
                    .filter(|(_, earlier)| earlier.offer.party == def.offer.party);
                let mut results = earlier.map(|(step, earlier)| {
                    unwrapped(Recipe::Result(step), &earlier.function.result, |_| false)
                });
                let result = results
                    .find(|(_, found)| found == format && matches!(format, Format::Named(_)));
                result.map_or_else(|| self.made_up(Some(ty), format), |(recipe, _)| recipe)
            });
            Step { party: def.offer.party, def: def.offer.position, arguments: arguments.collect() }
        });
        Scenario { name: "honest run".into(), is_written: false, steps: steps.collect() }
    }
}
