//! What `Owl.toml` writes of the plan: scenarios, stand-ins, and the first entries of tables.

use std::collections::BTreeMap;

use owl_diagnostics::{Diagnostic, SourceMap, closest, count};
use owl_lower::Declarations;
use owl_lower::ir::{Format, Slot, SlotKind};
use owl_resolve::ir::{DeclKind, MemberId, Program, Type};
use owl_resolve::manifest::{self, Manifest, Text};

use super::syntax::{self, Expr};
use super::{Planner, Planning};
use crate::plan::{Recipe, Scenario, Step};

/// A def, as a scenario sees it.
pub(super) struct Offer<'a> {
    pub party: usize,
    pub position: usize,
    pub path: &'a str,
    pub params: Vec<(&'a Type, &'a Format)>,
    /// `None` if only compiling can tell.
    pub result: Option<&'a Format>,
}

/// What compiling would find wrong with them, as far as the program's declarations show it.
pub fn mistakes(program: &Program, sources: &SourceMap, manifest: &Manifest) -> Vec<Diagnostic> {
    let Some(outline) = owl_lower::outline(program, manifest.suite()) else { return Vec::new() };
    let planner = Planner {
        unit: &outline.unit,
        declarations: Declarations::new(program),
        sources,
        manifest,
    };
    let defs = outline
        .defs
        .iter()
        .map(|def| planner.offer((0, 0), def.member, &def.params, def.result.as_ref()));
    let defs: Vec<_> = defs.collect();
    let scenarios = manifest
        .scenario
        .iter()
        .map(|scenario| planner.written_scenario(scenario, defs.iter()).err());
    let tables = outline.unit.slots.iter().map(|slot| planner.rows(slot).err());
    let all = [planner.check_subjects().err(), planner.hosts().err()]
        .into_iter()
        .chain(tables)
        .chain(scenarios);
    all.flatten().map(|mistake| *mistake).collect()
}

fn unknown<'n>(what: &str, name: &str, known: impl Iterator<Item = &'n str>) -> String {
    let hint =
        closest(name, known).map(|near| format!("; did you mean `{near}`?")).unwrap_or_default();
    format!("the program runs no {what} `{name}`{hint}")
}

impl<'a> Planner<'a> {
    pub(super) fn offer(
        &self,
        (party, position): (usize, usize),
        member: MemberId,
        formats: impl IntoIterator<Item = &'a Format>,
        result: Option<&'a Format>,
    ) -> Offer<'a> {
        let types = self
            .signature(member)
            .into_iter()
            .flat_map(|signature| &signature.params)
            .map(|param| &param.ty);
        let params = types.filter(|ty| !self.declarations.is_ghost(ty)).zip(formats).collect();
        Offer { party, position, path: self.declarations.path(member), params, result }
    }

    /// A stand-in or an entry for something that is not there is a slip.
    pub(super) fn check_subjects(&self) -> Planning<()> {
        let hosts = self
            .manifest
            .host
            .iter()
            .map(|(name, value)| ("host function", name.get_ref(), value.span()));
        for (what, name, place) in hosts.chain(
            self.manifest.tables.iter().map(|(name, rows)| ("table", name.get_ref(), rows.span())),
        ) {
            let slots = self.unit.slots.iter().filter(|slot| match slot.kind {
                SlotKind::Host { .. } => what != "table",
                SlotKind::Table(_) => what == "table",
                _ => false,
            });
            if slots.clone().all(|slot| slot.path != *name) {
                return Err(self
                    .manifest
                    .error(place, unknown(what, name, slots.map(|slot| &*slot.path))));
            }
        }
        Ok(())
    }

    fn value(&self, text: &Text, ty: Option<&'a Type>, format: &Format) -> Planning<Recipe> {
        let recipe = syntax::expression(text.get_ref())
            .and_then(|expr| self.written(&expr, ty, format, &[]));
        recipe.map_err(|message| self.manifest.error(text.span(), message))
    }

    pub(super) fn hosts(&self) -> Planning<BTreeMap<usize, Recipe>> {
        let mut hosts = BTreeMap::new();
        for (number, slot) in self.unit.slots.iter().enumerate() {
            let SlotKind::Host { result, .. } = &slot.kind else { continue };
            let ty = self.signature(slot.member).map(|signature| &signature.result);
            let recipe = match self.manifest.host.get(&*slot.path) {
                Some(text) => self.value(text, ty, result)?,
                None if ty.is_some() => self.made_up(ty, result),
                None => Recipe::Digest,
            };
            hosts.insert(number, recipe);
        }
        Ok(hosts)
    }

    /// The keys and values that a table starts with.
    pub(super) fn rows(&self, slot: &Slot) -> Planning<Vec<(Recipe, Recipe)>> {
        let decl = self.declarations.get(slot.member).map(|decl| &decl.kind);
        let (SlotKind::Table(format), Some(DeclKind::Table { ty, .. })) = (&slot.kind, decl) else {
            return Ok(Vec::new());
        };
        let rows =
            self.manifest.tables.get(&*slot.path).into_iter().flat_map(|rows| rows.get_ref());
        rows.map(|[key, value]| {
            Ok((self.value(key, None, &Format::PUBLIC)?, self.value(value, Some(ty), format)?))
        })
        .collect()
    }

    pub(super) fn written_scenario<'d>(
        &self,
        scenario: &manifest::Scenario,
        defs: impl Iterator<Item = &'d Offer<'a>> + Clone,
    ) -> Planning<Scenario>
    where
        'a: 'd,
    {
        let (mut steps, mut variables) = (Vec::new(), Vec::new());
        for text in &scenario.steps {
            let fail = |message| self.manifest.error(text.span(), message);
            let (variable, Expr::Call(path, operands)) =
                syntax::step(text.get_ref()).map_err(fail)?
            else {
                return Err(fail("a step is a call of a def, as in `result = f(x)`".into()));
            };
            let found = defs.clone().find(|def| def.path == path);
            let def = found
                .ok_or_else(|| fail(unknown("def", &path, defs.clone().map(|def| def.path))))?;
            if operands.len() != def.params.len() {
                return Err(fail(format!(
                    "`{path}` takes {}, without ghosts",
                    count(def.params.len(), "argument")
                )));
            }
            let arguments = operands.iter().zip(&def.params);
            let arguments = arguments
                .map(|(operand, (ty, format))| self.written(operand, Some(ty), format, &variables));
            let arguments = arguments.collect::<Result<_, _>>().map_err(fail)?;
            variables.extend(variable.map(|variable| (variable, steps.len(), def.result)));
            steps.push(Step { party: def.party, def: def.position, arguments });
        }
        Ok(Scenario { name: scenario.name.clone(), is_written: true, steps })
    }
}
