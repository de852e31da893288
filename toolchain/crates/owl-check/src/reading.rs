//! One pass over the declarations, in order. It leaves the bodies of defs for later.

use std::collections::BTreeSet;
use std::sync::Arc;

use owl_diagnostics::{Diagnostic, Span};
use owl_resolve::ir::{
    BodyId, Decl, DeclKind, Def, Expr, Goal, Indices, Item, MemberId, NameBody, Program,
};
use rustc_hash::FxHashSet;

use crate::checker::{Checked, Checker, Job, Scopes};
use crate::env::{Env, Moment, Outlook, Reads, Viewpoint};
use crate::memo::{Memo, Part};
use crate::rules::declarations::{self, Corruption, Declared, Handovers, Protection};

/// A def with a body, and where it stands.
pub struct Body<'p> {
    pub decl: &'p Decl,
    pub def: &'p Def,
    pub expr: &'p Expr,
    pub module: BodyId,
    pub moment: Moment,
    pub budget: u32,
    /// Whether it exists when the program runs.
    pub is_concrete: bool,
    /// False if it rests on a declaration that has an error.
    pub is_checkable: bool,
}

/// A goal of the running program or of a functor that is never applied, and where it stands.
pub struct Aim<'p> {
    pub decl: &'p Decl,
    pub goal: &'p Goal,
    pub module: BodyId,
    /// The end of the program, if it runs: a later rule can give a name away.
    pub moment: Moment,
    pub budget: u32,
    pub is_concrete: bool,
    /// False if it is ill formed, or rests on a declaration that is.
    pub is_checkable: bool,
}

pub struct Reading<'p> {
    pub program: &'p Program,
    /// Sees every declaration.
    pub checker: Checker<'p>,
    pub bodies: Vec<Body<'p>>,
    pub goals: Vec<Aim<'p>>,
    pub protection: Protection,
    /// Of the running program, each with the place of its rule.
    pub corruptions: Vec<(Corruption, Span)>,
    /// Those rules in words.
    pub assumed: Vec<(String, Span)>,
    pub unapplied_functors: Vec<MemberId>,
    broken: FxHashSet<MemberId>,
    protectors: Vec<(MemberId, &'p Decl)>,
}

/// The member that a declaration declares, with its indices if they come in two kinds.
fn subject(decl: &Decl) -> Option<(MemberId, Option<&Indices>)> {
    use DeclKind::*;
    match &decl.kind {
        Name { id, indices, .. }
        | NameType { id, indices, .. }
        | Odh { id, indices, .. }
        | Counter { id, indices, .. }
        | Macro { id, indices, .. } => Some((*id, Some(indices))),
        Def(def) => Some((def.id, Some(&def.indices))),
        Goal(goal) => Some((goal.id, Some(&goal.indices))),
        Locality { id, .. }
        | Table { id, .. }
        | Type { id, .. }
        | Struct { id, .. }
        | Enum { id, .. }
        | UninterpretedFunc { id, .. }
        | Predicate { id, .. } => Some((*id, None)),
        SetOption { .. } | Corr { .. } | CorrGroup { .. } | StandsForAbstractType(_) => None,
    }
}

fn survey(items: &[Item], module: BodyId, outlook: &mut Outlook) {
    for item in items {
        match item {
            Item::Decl(decl) => survey_declaration(decl, module, outlook),
            Item::Module { body, items } => survey(items, *body, outlook),
            Item::Hypothetical { items, .. } => survey(items, module, outlook),
        }
    }
}

fn survey_declaration(decl: &Decl, module: BodyId, outlook: &mut Outlook) {
    if let Some((id, Some(indices))) = subject(decl) {
        outlook.arities.insert(id, (indices.sessions.len(), indices.parties.len()));
    }
    match &decl.kind {
        DeclKind::Struct { id, indices, .. } | DeclKind::Enum { id, indices, .. } => {
            outlook.arities.insert(*id, (indices.len(), 0));
        }
        DeclKind::Odh { .. } => *outlook.odh_totals.entry(module).or_default() += 1,
        DeclKind::Name { id, body: NameBody::Abbreviation { .. }, .. } => {
            outlook.abbreviated.insert(*id);
        }
        _ => {}
    }
}

/// What the declaration adds. Its side conditions are proved, or else remembered, or else reported.
fn check_declaration<'p>(checker: &mut Checker<'p>, decl: &'p Decl) -> Checked<Declared> {
    let read = |checker: &mut Checker<'p>| checker.scoped(|cx| declarations::declaration(cx, decl));
    let memo = Memo::of(checker.job(), decl, checker.site().module, checker.reasoner().budget);
    if memo.as_ref().is_some_and(|memo| memo.recall(Part::Declaration, checker.scope()).is_some()) {
        return checker.trusting(read);
    }
    checker.declarations_mut().reads =
        memo.as_ref().map_or_else(Reads::default, |_| Reads::recording());
    let result = checker.with_retry(read);
    let questions = std::mem::take(&mut checker.declarations_mut().reads).questions();
    // One that needed no solver is as quick to check as to look up.
    let is_worth_keeping =
        checker.reasoner().fuel.fault().is_none() && checker.reasoner().has_asked();
    if let Some(memo) = memo.filter(|_| result.is_ok() && is_worth_keeping) {
        memo.keep(Part::Declaration, checker.scope(), questions, Vec::new());
    }
    result.or_else(|error| {
        checker.report(*error);
        // With its side conditions taken on trust, later declarations can still be checked.
        checker.trusting(read)
    })
}

impl<'p> Reading<'p> {
    pub fn of(job: &'p Job<'p>, program: &'p Program) -> Self {
        let mut outlook = Outlook::default();
        survey(&program.items, BodyId::default(), &mut outlook);
        let mut reading = Self {
            program,
            checker: Checker::new(job, Arc::new(Env::new(program, outlook))),
            bodies: Vec::new(),
            goals: Vec::new(),
            protection: Protection::default(),
            corruptions: Vec::new(),
            assumed: Vec::new(),
            unapplied_functors: Vec::new(),
            broken: FxHashSet::default(),
            protectors: Vec::new(),
        };
        reading.read(&program.items, BodyId::default(), true);
        reading.find_protection();
        reading.prepare_goals();
        reading.checker.reasoner().release_solver();
        reading
    }

    fn read(&mut self, items: &'p [Item], module: BodyId, is_concrete: bool) {
        let budget = self.checker.reasoner().budget;
        for item in items {
            match item {
                Item::Decl(decl) => self.read_declaration(decl, module, is_concrete),
                Item::Module { body, items } => self.read(items, *body, is_concrete),
                Item::Hypothetical { unapplied_functor, items } => {
                    self.unapplied_functors.extend(unapplied_functor.filter(|_| is_concrete));
                    let since = self.checker.declarations().moment + 1;
                    let goals = self.goals.len();
                    self.read(items, module, false);
                    // An application has a copy of each goal, and so has a module of this type.
                    if unapplied_functor.is_none() {
                        self.goals.truncate(goals);
                    }
                    let Viewpoint { env, moment, .. } = self.checker.declarations_mut();
                    Arc::make_mut(env).withdraw_axioms(since, *moment + 1);
                }
            }
        }
        self.checker.reasoner().budget = budget;
    }

    fn read_declaration(&mut self, decl: &'p Decl, module: BodyId, is_concrete: bool) {
        let id = subject(decl).map(|subject| subject.0);
        let checker = &mut self.checker;
        checker.enter(decl, module, checker.declarations().moment + 1);
        let mut declared = None;
        if self.broken.is_empty() || !decl.mentions().iter().any(|id| self.broken.contains(id)) {
            declared = check_declaration(checker, decl).ok();
        }
        if let DeclKind::Def(def) = &decl.kind {
            if def.body.is_some() {
                let Viewpoint { env, moment, .. } = checker.declarations_mut();
                Arc::make_mut(env).add_body(*moment);
            }
            self.bodies.extend(def.body.as_ref().map(|expr| Body {
                decl,
                def,
                expr,
                module,
                moment: checker.declarations().moment,
                budget: checker.reasoner().budget,
                is_concrete,
                is_checkable: declared.is_some(),
            }));
        }
        if let DeclKind::Goal(goal) = &decl.kind {
            self.goals.push(Aim {
                decl,
                goal,
                module,
                moment: checker.declarations().moment,
                budget: checker.reasoner().budget,
                is_concrete,
                is_checkable: declared.is_some(),
            });
        }
        let Some(declared) = declared else { return self.broken.extend(id) };
        if is_concrete {
            self.corruptions.extend(declared.corruptions.iter().map(|&rule| (rule, decl.span)));
            self.assumed.extend(declared.assumed.clone().map(|words| (words, decl.span)));
        }
        self.protectors.extend(id.map(|id| (id, decl)));
        declarations::declare(checker, id, declared);
    }

    fn find_protection(&mut self) {
        self.checker.forget();
        self.checker.declarations_mut().moment += 1;
        self.checker.site_mut().decl = None;
        // An error points to a completion, so that comes first.
        let protectors = self.protectors.iter().rev().map(|&(id, decl)| (id, decl.span));
        self.protection = Protection::of(&mut self.checker, protectors);
        if let Some((mut error, keys)) =
            declarations::key_cycle(&mut self.checker, &self.protection)
        {
            let on_cycle = self.protectors.iter().filter(|(id, _)| keys.contains(id));
            on_cycle
                .flat_map(|(_, decl)| &decl.application)
                .for_each(|application| application.name_in(&mut error));
            self.checker.report(error);
        }
        for label in self.corruptions.iter().flat_map(|(rule, _)| [rule.from, rule.to]) {
            self.protection.add_rule_subjects(self.checker.scope(), label);
        }
    }

    fn prepare_goals(&mut self) {
        if self.goals.is_empty() {
            return;
        }
        let (mut handovers, cx) = (Handovers::new(&self.protection), &mut self.checker);
        // The completion of an abstract type has a corruption too, which is no rule.
        let rules = BTreeSet::from_iter(self.assumed.iter().map(|(_, span)| span));
        for &(rule, span) in self.corruptions.iter().filter(|(_, span)| rules.contains(span)) {
            handovers.add_rule(cx, rule, span);
        }
        for decl in self.program.concrete_decls() {
            if let DeclKind::Name { id, body: NameBody::Base { .. }, .. }
            | DeclKind::Odh { id, .. } = decl.kind
            {
                handovers.add_key(cx, id, decl.span);
            }
        }
        let Viewpoint { env, moment, .. } = cx.declarations_mut();
        Arc::make_mut(env).set_handovers(handovers.found);
        self.goals.iter_mut().filter(|aim| aim.is_concrete).for_each(|aim| aim.moment = *moment);
    }

    /// Whether the declaration of this member has an error that leaves nothing known of it.
    pub fn is_broken(&self, id: MemberId) -> bool {
        self.broken.contains(&id)
    }

    pub fn take_diagnostics(&mut self) -> Vec<Diagnostic> {
        self.checker.conclusion().diagnostics
    }
}
