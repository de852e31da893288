//! The harness's plan: each party's keys, the stand-ins for its host, and who runs what.

mod recipes;
mod sites;
mod syntax;

use std::collections::{BTreeMap, HashSet};

use owl_diagnostics::{Diagnostic, SourceMap, closest, count};
use owl_lower::ir::{Entry, Format, Function, Party, Role, SlotKind, StatementKind, Unit};
use owl_lower::{Declarations, Listing};
use owl_resolve::ir::{DeclKind, MemberId, Program, Signature, Type};

use crate::plan::{self, Holding, HoldingKind, Plan, Recipe, Scenario, Step};
use owl_resolve::manifest::{self, Manifest, Text};
use recipes::{public_half, unwrapped};
use syntax::Expr;

type Planning<T> = Result<T, Box<Diagnostic>>;

struct Planner<'a> {
    unit: &'a Unit,
    declarations: Declarations<'a>,
    sources: &'a SourceMap,
    manifest: &'a Manifest,
}

/// A def, with its place in the interface.
struct Callable<'a> {
    party: usize,
    position: usize,
    entry: &'a Entry,
    function: &'a Function,
    path: &'a str,
    indices: usize,
    params: Vec<(&'a Type, &'a Format)>,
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
    let written = manifest.scenario.iter().map(|scenario| planner.written_scenario(scenario, &defs));
    let mut scenarios = written.collect::<Planning<Vec<_>>>()?;
    if scenarios.is_empty() {
        scenarios.push(planner.guessed_scenario(&defs));
    }
    let parties = unit.parties.iter().enumerate().map(|(position, party)| planner.party(position, party, &defs));
    Ok(Plan {
        suite: manifest.suite_name().into(),
        parties: parties.collect::<Planning<_>>()?,
        hosts: planner.hosts()?,
        scenarios,
        sites: planner.sites(code),
    })
}

fn unknown<'n>(what: &str, name: &str, known: impl Iterator<Item = &'n str>) -> String {
    let hint = closest(name, known).map(|near| format!("; did you mean `{near}`?")).unwrap_or_default();
    format!("the program runs no {what} `{name}`{hint}")
}

impl<'a> Planner<'a> {
    fn signature(&self, member: MemberId) -> Option<&'a Signature> {
        if let DeclKind::Def(def) = &self.declarations.get(member)?.kind { def.signature.as_ref() } else { None }
    }

    fn callables(&self) -> Vec<Callable<'a>> {
        let mut defs = Vec::new();
        for (party, entries) in self.unit.parties.iter().map(|party| &party.entries).enumerate() {
            for (position, entry) in entries.iter().enumerate() {
                let function = &self.unit.functions[entry.function.0];
                let Role::Def { member, indices } = function.role else { unreachable!("an entry is a def") };
                let types =
                    self.signature(member).into_iter().flat_map(|signature| &signature.params).map(|param| &param.ty);
                let formats = function.params[indices..].iter().map(|param| function.format_of(*param));
                let params = types.filter(|ty| !self.declarations.is_ghost(ty)).zip(formats).collect();
                defs.push(Callable {
                    party,
                    position,
                    entry,
                    function,
                    path: self.declarations.path(member),
                    indices,
                    params,
                });
            }
        }
        defs
    }

    /// A stand-in or an entry for something that is not there is a slip.
    fn check_subjects(&self) -> Planning<()> {
        let hosts = self.manifest.host.iter().map(|(name, value)| ("host function", name, value.span()));
        for (what, name, place) in
            hosts.chain(self.manifest.tables.iter().map(|(name, rows)| ("table", name, rows.span())))
        {
            let slots = self.unit.slots.iter().filter(|slot| match slot.kind {
                SlotKind::Host { .. } => what != "table",
                SlotKind::Table(_) => what == "table",
                _ => false,
            });
            if slots.clone().all(|slot| slot.path != *name) {
                return Err(self.manifest.error(place, unknown(what, name, slots.map(|slot| &*slot.path))));
            }
        }
        Ok(())
    }

    fn value(&self, text: &Text, ty: Option<&'a Type>, format: &Format) -> Planning<Recipe> {
        let recipe = syntax::expression(text.get_ref()).and_then(|expr| self.written(&expr, ty, format, &[]));
        recipe.map_err(|message| self.manifest.error(text.span(), message))
    }

    fn hosts(&self) -> Planning<BTreeMap<usize, Recipe>> {
        let mut hosts = BTreeMap::new();
        for (number, slot) in self.unit.slots.iter().enumerate() {
            let SlotKind::Host { result, .. } = &slot.kind else { continue };
            let ty = self.signature(slot.member).map(|signature| &signature.result);
            let recipe = match self.manifest.host.get(&slot.path) {
                Some(text) => self.value(text, ty, result)?,
                None if ty.is_some() => self.made_up(ty, result),
                None => Recipe::Digest,
            };
            hosts.insert(number, recipe);
        }
        Ok(hosts)
    }

    fn party(&self, position: usize, party: &Party, defs: &[Callable<'a>]) -> Planning<plan::Party> {
        let mut holdings = Vec::new();
        for used in &party.uses {
            let slot = &self.unit.slots[used.slot];
            let mut hold = |kind, value| {
                holdings.push(Holding { slot: used.slot, indices: used.sessions + used.peers, kind, value })
            };
            match (&slot.kind, self.declared_name(slot.member)) {
                (SlotKind::Name { .. }, Some(name)) => hold(HoldingKind::Name, name),
                (SlotKind::PublicKey(kind), Some(name)) => hold(HoldingKind::PublicKey, public_half(*kind, name)),
                (SlotKind::Table(format), _) => {
                    let ty = match self.declarations.get(slot.member).map(|decl| &decl.kind) {
                        Some(DeclKind::Table { ty, .. }) => Some(ty),
                        _ => None,
                    };
                    for [key, value] in self.manifest.tables.get(&slot.path).into_iter().flat_map(|rows| rows.get_ref())
                    {
                        hold(
                            HoldingKind::Entry(self.value(key, None, &Format::PUBLIC)?),
                            self.value(value, ty, format)?,
                        );
                    }
                }
                _ => {}
            }
        }
        let defs = defs.iter().filter(|def| def.party == position).map(|def| plan::Def {
            site: self.site(def.path, def.function.span),
            indices: def.indices,
            arguments: def.params.iter().map(|(ty, format)| self.made_up(Some(ty), format)).collect(),
        });
        let name = self.declarations.path(party.member).into();
        let has_tables = party.uses.iter().any(|used| matches!(self.unit.slots[used.slot].kind, SlotKind::Table(_)));
        let arity = party.indices.len();
        Ok(plan::Party { name, slot: party.slot, arity, holdings, has_tables, defs: defs.collect() })
    }

    fn written_scenario(&self, scenario: &manifest::Scenario, defs: &[Callable<'a>]) -> Planning<Scenario> {
        let (mut steps, mut variables) = (Vec::new(), Vec::new());
        for text in &scenario.steps {
            let fail = |message| self.manifest.error(text.span(), message);
            let (variable, Expr::Call(path, operands)) = syntax::step(text.get_ref()).map_err(fail)? else {
                return Err(fail("a step is a call of a def, as in `result = f(x)`".into()));
            };
            let found = defs.iter().find(|def| def.path == path);
            let def = found.ok_or_else(|| fail(unknown("def", &path, defs.iter().map(|def| def.path))))?;
            if operands.len() != def.params.len() {
                return Err(fail(format!("`{path}` takes {}, without ghosts", count(def.params.len(), "argument"))));
            }
            let arguments = operands.iter().zip(&def.params);
            let arguments =
                arguments.map(|(operand, (ty, format))| self.written(operand, Some(ty), format, &variables));
            let arguments = arguments.collect::<Result<_, _>>().map_err(fail)?;
            variables.extend(variable.map(|variable| (variable, steps.len(), &def.function.result)));
            steps.push(Step { party: def.party, def: def.position, arguments });
        }
        Ok(Scenario { name: scenario.name.clone(), is_written: true, steps })
    }

    /// The defs that no other calls. A struct or enum comes from the party's latest step that gives one.
    fn guessed_scenario(&self, defs: &[Callable<'a>]) -> Scenario {
        let mut called = HashSet::new();
        for function in &self.unit.functions {
            function.body.each(&mut |statement| {
                if let StatementKind::Call(_, callee, _) = statement.kind {
                    called.insert(callee);
                }
            });
        }
        let roots: Vec<_> = defs.iter().filter(|def| !called.contains(&def.entry.function)).collect();
        let steps = roots.iter().enumerate().map(|(step, def)| {
            let arguments = def.params.iter().map(|(ty, format)| {
                let earlier = roots[..step].iter().enumerate().rev().filter(|(_, earlier)| earlier.party == def.party);
                let mut results =
                    earlier.map(|(step, earlier)| unwrapped(Recipe::Result(step), &earlier.function.result, |_| false));
                let result = results.find(|(_, found)| found == format && matches!(format, Format::Named(_)));
                result.map_or_else(|| self.made_up(Some(ty), format), |(recipe, _)| recipe)
            });
            Step { party: def.party, def: def.position, arguments: arguments.collect() }
        });
        Scenario { name: "honest run".into(), is_written: false, steps: steps.collect() }
    }
}
