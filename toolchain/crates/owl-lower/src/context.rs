//! What lowering knows about the whole program, and the order in which it takes the defs.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use owl_check::boundary::Boundary;
use owl_check::{GoalReport, Outcome};
use owl_diagnostics::{Code, Diagnostic, Span};
use owl_resolve::ir::{Decl, DeclKind, Def, MemberId, Program};

use crate::body::Body;
use crate::codec::Key;
use crate::ir::{Function, FunctionId, Party, TypeId, Unit};
use crate::limits::TypeSize;
use crate::summary::Summary;
use crate::{AEAD_NONCE, AEAD_TAG, Evidence, Lowering, Names, Suite, not_supported};

/// The fullest declaration of each member that exists at run time.
pub struct Declarations<'a> {
    /// The program that they are from.
    pub program: &'a Program,
    by_member: BTreeMap<MemberId, &'a Decl>,
    in_order: Vec<MemberId>,
}

impl<'a> Declarations<'a> {
    /// Those of the program's concrete modules.
    pub fn new(program: &'a Program) -> Self {
        let (mut by_member, mut in_order) = (BTreeMap::new(), Vec::new());
        for decl in program.concrete_decls() {
            let id = match &decl.kind {
                DeclKind::Def(def) => def.id,
                DeclKind::Goal(goal) => goal.id,
                DeclKind::Locality { id, .. }
                | DeclKind::Name { id, .. }
                | DeclKind::NameType { id, .. }
                | DeclKind::Counter { id, .. }
                | DeclKind::Table { id, .. }
                | DeclKind::Type { id, .. }
                | DeclKind::Struct { id, .. }
                | DeclKind::Enum { id, .. }
                | DeclKind::UninterpretedFunc { id, .. }
                | DeclKind::Macro { id, .. } => *id,
                _ => continue,
            };
            if by_member.insert(id, decl).is_some() {
                in_order.retain(|earlier| *earlier != id);
            }
            in_order.push(id);
        }
        Self { program, by_member, in_order }
    }

    /// `None` for a member that has no concrete declaration.
    pub fn get(&self, id: MemberId) -> Option<&'a Decl> {
        self.by_member.get(&id).copied()
    }

    /// A member's name, with its modules.
    pub fn path(&self, id: MemberId) -> &'a str {
        &self.program.member(id).path
    }

    fn paths(&self, is_wanted: impl Fn(&DeclKind) -> bool) -> Vec<&'a str> {
        self.all()
            .into_iter()
            .filter(|(_, decl)| is_wanted(&decl.kind))
            .map(|(id, _)| self.path(id))
            .collect()
    }

    pub(crate) fn all(&self) -> Vec<(MemberId, &'a Decl)> {
        self.in_order.iter().map(|id| (*id, self.by_member[id])).collect()
    }
}

enum Progress {
    Waiting(String),
    Started,
    Finished(Lowering<FunctionId>),
}

pub(crate) struct Context<'a> {
    pub decls: Declarations<'a>,
    outcome: &'a Outcome,
    pub evidence: &'a Evidence,
    pub boundary: &'a Boundary,
    pub unit: Unit,
    pub types: BTreeMap<MemberId, TypeId>,
    /// By `TypeId`.
    pub type_sizes: Vec<TypeSize>,
    /// By `TypeId`.
    pub summaries: Vec<Summary>,
    pub codecs: HashMap<Key, FunctionId>,
    /// `cipherlen(n) - n`. The language has one such function, so if `aenc` is used its nonce
    /// counts for every cipher.
    pub cipher_overhead: u64,
    /// The namespaces of a party's `Config` and `Host`, before it uses anything.
    pub config_names: Names,
    pub host_names: Names,
    /// The localities, each with a `func` of no definition that it gives secrets to.
    pub secret_funcs: BTreeSet<(MemberId, MemberId)>,
    defs: BTreeMap<MemberId, Progress>,
}

impl<'a> Context<'a> {
    pub fn new(program: &'a Program, outcome: &'a Outcome, suite: Suite) -> Self {
        let decls = Declarations::new(program);
        let bodies = decls.all().into_iter().filter_map(|(_, decl)| as_def(decl)?.body.as_ref());
        let has_nonces = bodies.into_iter().any(crate::body::uses_random_nonces);
        let cipher_overhead = AEAD_TAG + if has_nonces { AEAD_NONCE } else { 0 };
        let (types, functions, slots, parties, tests) = Default::default();
        let callable = decls
            .paths(|kind| matches!(kind, DeclKind::Def(_) | DeclKind::UninterpretedFunc { .. }));
        let data_types =
            decls.paths(|kind| matches!(kind, DeclKind::Struct { .. } | DeclKind::Enum { .. }));
        let taken = Names::for_items().expecting_snake(&callable).expecting_camel(data_types);
        let held =
            decls.paths(|kind| matches!(kind, DeclKind::Name { .. } | DeclKind::Table { .. }));
        let halves = held.iter().map(|path| format!("{path} public"));
        let config_names =
            Names::for_members(&["host"]).expecting_snake(&held).expecting_snake(halves);
        let host_names = Names::for_members(&["host"]).expecting_snake(callable);
        let unit = Unit { suite, types, functions, slots, parties, tests, taken };
        let (types, type_sizes, summaries, codecs, secret_funcs, defs) = Default::default();
        Self {
            decls,
            outcome,
            evidence: &outcome.secrecy,
            boundary: &outcome.boundary,
            unit,
            types,
            type_sizes,
            summaries,
            codecs,
            cipher_overhead,
            config_names,
            host_names,
            secret_funcs,
            defs,
        }
    }

    pub fn lower_all(mut self) -> Result<Unit, Vec<Diagnostic>> {
        let known = self.secret_funcs.len();
        let localities = self.decls.paths(|kind| matches!(kind, DeclKind::Locality { .. }));
        let mut modules = Names::for_members(&[]).expecting_snake(localities);
        let (mut defs, mut problems) = (Vec::new(), Vec::new());
        for (id, decl) in self.decls.all() {
            match &decl.kind {
                DeclKind::Locality { arity, .. } => {
                    problems.extend(
                        self.add_party(id, *arity, &mut modules).err().map(|problem| *problem),
                    );
                }
                // A type with no run-time meaning is reported where a def needs it.
                DeclKind::Struct { .. } | DeclKind::Enum { .. } => {
                    drop(self.named_type(id, decl.span))
                }
                DeclKind::Def(def) if def.body.is_some() => {
                    self.defs
                        .insert(id, Progress::Waiting(self.unit.taken.snake(self.decls.path(id))));
                    defs.push((id, decl.span));
                }
                _ => {}
            }
        }
        for (id, span) in defs {
            if let Err(problem) = self.def(id, span)
                && !problems.contains(&problem)
            {
                problems.push(*problem);
            }
        }
        // A `func` is one method of the host, so the calls before the first on a secret must be
        // lowered again.
        if self.secret_funcs.len() > known {
            let fresh = Self::new(self.decls.program, self.outcome, self.unit.suite);
            return Self { secret_funcs: self.secret_funcs, ..fresh }.lower_all();
        }
        if !problems.is_empty() {
            return Err(problems);
        }
        // An entry point has its party's indices in scope beside the def's parameters.
        let held = self.decls.paths(|kind| matches!(kind, DeclKind::Name { .. }));
        let mut taken = self.unit.taken.clone().expecting_snake(held);
        self.unit
            .parties
            .iter()
            .flat_map(|party| &party.indices)
            .for_each(|index| taken.reserve(index));
        for function in &mut self.unit.functions {
            let written =
                function.locals.iter().filter(|local| local.is_named).map(|local| &local.wish);
            let mut names = taken.clone().expecting_snake(written);
            let (named, unnamed): (Vec<_>, Vec<_>) =
                function.locals.iter_mut().partition(|local| local.is_named);
            named
                .into_iter()
                .chain(unnamed)
                .for_each(|local| local.name = names.snake(&local.wish));
        }
        Ok(self.unit)
    }

    /// The goals that speak of a def's returns, in words.
    pub fn goals_of(&self, def: MemberId) -> Vec<String> {
        let is_of_def = |id| {
            matches!(self.decls.get(id).map(|decl| &decl.kind), Some(DeclKind::Goal(goal))
                if goal.when.as_ref().is_some_and(|when| when.def == def))
        };
        let goals = self.outcome.goals.iter().filter(|goal| is_of_def(goal.id));
        let holes =
            |goal: &GoalReport| if goal.rests_on_holes { ", assuming the holes" } else { "" };
        goals
            .map(|goal| format!("Goal `{}`{}: {}", goal.name, holes(goal), goal.sentence))
            .collect()
    }

    pub fn decl(&self, id: MemberId, span: Span) -> Lowering<&'a Decl> {
        self.decls.get(id).map_or_else(|| self.meaningless(id, span), Ok)
    }

    pub fn meaningless<T>(&self, id: MemberId, span: Span) -> Lowering<T> {
        let message =
            format!("`{}` is abstract, so it has no meaning at run time", self.decls.path(id));
        let problem = Diagnostic::undecided(Code::NoRunTimeMeaning, span, message)
            .with_step(self.decls.program.member(id).span, "it is declared here")
            .with_help("give it a definition, or apply a functor to a module that has one");
        Err(Box::new(problem))
    }

    pub fn party(&mut self, locality: MemberId, span: Span) -> Lowering<&mut Party> {
        match self.unit.parties.iter().position(|party| party.member == locality) {
            Some(position) => Ok(&mut self.unit.parties[position]),
            None => self.meaningless(locality, span),
        }
    }

    /// Lowers a def that has a body, after those that it calls.
    pub fn def(&mut self, id: MemberId, used_at: Span) -> Lowering<FunctionId> {
        let outcome = match self.defs.insert(id, Progress::Started) {
            Some(Progress::Waiting(name)) => Body::lower_def(self, id, name),
            Some(Progress::Finished(outcome)) => outcome,
            Some(Progress::Started) | None => {
                let path = self.decls.path(id);
                return not_supported(
                    used_at,
                    format!("`{path}` ends up calling itself, which cannot be compiled"),
                );
            }
        };
        self.defs.insert(id, Progress::Finished(outcome.clone()));
        outcome
    }

    pub fn add_function(&mut self, function: Function) -> Lowering<FunctionId> {
        crate::limits::check(&function)?;
        self.unit.functions.push(function);
        Ok(FunctionId(self.unit.functions.len() - 1))
    }
}

pub(crate) fn as_def(decl: &Decl) -> Option<&Def> {
    if let DeclKind::Def(def) = &decl.kind { Some(def) } else { None }
}
