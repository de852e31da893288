//! Where in the program a check stands, and what the program's variables mean there.

use std::sync::Arc;

use owl_diagnostics::Span;
use owl_resolve::ir::{BodyId, Decl, NodeId, Var, VarInfo};

use crate::term::{Index, Locality, Type, Value};
use crate::watch::Watch;

/// What kind of code is being checked.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    /// Code that runs, at this locality.
    Run(Locality),
    /// A step of a proof, which has no effects but may use lemmas.
    Proof,
    /// A declaration, or a proof about all byte strings, where a lemma would be false of a few.
    Spec,
}

/// A value with its type, at the place where it is used.
#[derive(Clone, Copy)]
pub struct Operand {
    pub value: Value,
    pub ty: Type,
    pub span: Span,
    /// Where it came from, for explaining a leak.
    pub origin: Option<usize>,
}

impl Operand {
    /// One whose origin is not known.
    pub fn new(value: Value, ty: Type, span: Span) -> Self {
        Self { value, ty, span, origin: None }
    }
}

/// What a variable of the program stands for.
#[derive(Clone, Copy)]
pub enum Local {
    Index(Index),
    Value(Operand),
}

/// The place that is being checked.
#[derive(Clone)]
pub struct Site<'p> {
    /// The declaration being checked. `None` for a check of the whole program.
    pub decl: Option<&'p Decl>,
    /// The module that holds it.
    pub module: BodyId,
    pub mode: Mode,
    /// The expression being checked, and the start of the statement that holds it.
    pub node: NodeId,
    pub statement: Span,
    /// The type that the innermost checked expression must have.
    pub expected: Option<Type>,
    /// The expression to take views at.
    pub inspected: Option<NodeId>,
    /// Whether side conditions are taken as proved: the cache has them, or the check is lax.
    pub is_trusting: bool,
    /// Whether an editor or a `debug` command will show the def's cases to the user.
    pub shows_cases: bool,
    /// Whether the def was checked before, and has printed what it had to.
    pub is_repeat: bool,
    /// Whether the check is expected to fail, and may stop at the first rule that does.
    pub is_probe: bool,
    /// How many times a branch was left to another task on the way here.
    pub fork_depth: usize,
    /// Present while a def is checked again for a `once` goal.
    pub watch: Option<Arc<Watch<'p>>>,
    vars: &'p [VarInfo],
    locals: Vec<Option<Local>>,
}

impl<'p> Site<'p> {
    /// Outside any declaration.
    pub fn new(is_trusting: bool) -> Self {
        Self {
            decl: None,
            module: BodyId::default(),
            mode: Mode::Spec,
            node: NodeId(0),
            statement: Span::default(),
            expected: None,
            inspected: None,
            is_trusting,
            shows_cases: false,
            is_repeat: false,
            is_probe: false,
            fork_depth: 0,
            watch: None,
            vars: &[],
            locals: Vec::new(),
        }
    }

    /// Moves to the start of a declaration.
    pub fn enter(&mut self, decl: &'p Decl, module: BodyId) {
        (self.decl, self.module, self.statement) = (Some(decl), module, decl.span);
        (self.vars, self.locals) = (&decl.vars, vec![None; decl.vars.len()]);
    }

    /// Whether this code runs, and is not part of a proof or a type.
    pub fn is_running(&self) -> bool {
        matches!(self.mode, Mode::Run(_))
    }

    /// How a variable is written.
    pub fn var(&self, var: Var) -> &'p VarInfo {
        &self.vars[var.0 as usize]
    }

    /// Says what a variable stands for.
    pub fn set(&mut self, var: Var, local: Local) {
        self.locals[var.0 as usize] = Some(local);
    }

    /// What a value variable stands for.
    pub fn operand(&self, var: Var) -> Operand {
        match self.locals[var.0 as usize] {
            Some(Local::Value(operand)) => operand,
            _ => {
                unreachable!("the resolver binds each variable before its use, and checks its sort")
            }
        }
    }

    /// What an index variable stands for.
    pub fn index(&self, var: Var) -> Index {
        match self.locals[var.0 as usize] {
            Some(Local::Index(index)) => index,
            _ => {
                unreachable!("the resolver binds each variable before its use, and checks its sort")
            }
        }
    }

    /// What each index variable stands for.
    pub fn indices(&self, vars: impl IntoIterator<Item = Var>) -> Vec<Index> {
        vars.into_iter().map(|var| self.index(var)).collect()
    }
}
