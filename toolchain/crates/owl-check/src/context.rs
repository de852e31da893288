//! The typing context: variables, facts and the path. It grows and shrinks like a stack.
//!
//! Every sequence of facts that it has ever held is a node of one tree, so that an answer can be remembered with the
//! facts that gave it.

use owl_diagnostics::Span;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::term::{Op, Term, VarKind};

#[derive(Clone, Copy)]
pub struct Variable<'p> {
    pub name: &'p str,
    pub term: Term,
    pub ty: Term,
}

/// A variable of the program. A transparent one stands for its definition.
#[derive(Clone, Copy)]
pub struct Binding<'p> {
    pub name: &'p str,
    pub span: Span,
    pub term: Term,
    pub ty: Term,
}

/// A fact, and through its parent all the facts before it. Node 0 is the empty context.
#[derive(Clone, Copy)]
pub struct Fact {
    pub prop: Term,
    pub parent: usize,
    pub depth: usize,
    /// The latest node up to here that says anything.
    pub informative: usize,
}

#[derive(Clone, Copy)]
pub struct Branch {
    /// Never a negation.
    pub prop: Term,
    pub value: bool,
    /// Whether the other value is checked too.
    pub is_case: bool,
}

#[derive(Clone, Copy)]
pub struct Mark {
    pub variables: usize,
    facts: usize,
    path: usize,
    bindings: usize,
}

#[derive(Clone)]
pub struct Context<'p> {
    variables: Vec<Variable<'p>>,
    tree: Vec<Fact>,
    children: FxHashMap<(usize, Term), usize>,
    /// The nodes of the facts now held, oldest first.
    spine: Vec<usize>,
    held: FxHashSet<Term>,
    path: Vec<Branch>,
    bindings: Vec<Binding<'p>>,
}

impl Default for Context<'_> {
    fn default() -> Self {
        Self {
            variables: Vec::new(),
            tree: vec![Fact { prop: Op::True.leaf(), parent: 0, depth: 0, informative: 0 }],
            children: FxHashMap::default(),
            spine: vec![0],
            held: FxHashSet::default(),
            path: Vec::new(),
            bindings: Vec::new(),
        }
    }
}

impl<'p> Context<'p> {
    pub fn mark(&self) -> Mark {
        let (variables, facts) = (self.variables.len(), self.spine.len());
        Mark { variables, facts, path: self.path.len(), bindings: self.bindings.len() }
    }

    pub fn rewind(&mut self, mark: Mark) {
        self.variables.truncate(mark.variables);
        for node in self.spine.drain(mark.facts..) {
            self.held.remove(&self.tree[node].prop);
        }
        self.path.truncate(mark.path);
        self.bindings.truncate(mark.bindings);
    }

    /// Adds a variable, but not the facts of its type.
    pub fn add_variable(&mut self, name: &'p str, kind: VarKind, ty: Term) -> Term {
        let term = Op::Free(self.variables.len() as u32, kind).leaf();
        self.variables.push(Variable { name, term, ty });
        term
    }

    pub fn variables(&self) -> &[Variable<'p>] {
        &self.variables
    }

    pub fn variable(&self, level: u32) -> Option<&Variable<'p>> {
        self.variables.get(level as usize)
    }

    pub fn has_variable_named(&self, name: &str) -> bool {
        self.variables.iter().any(|variable| variable.name == name)
    }

    pub fn add_binding(&mut self, binding: Binding<'p>) {
        if !matches!(binding.name, "" | "_") {
            self.bindings.push(binding);
        }
    }

    pub fn bindings(&self) -> &[Binding<'p>] {
        &self.bindings
    }

    /// The transparent variable that messages show in place of this definition.
    pub fn alias_of(&self, term: Term) -> Option<&'p str> {
        let is_compound = matches!(term.op(), Op::Apply(_) | Op::Gkdf(_));
        self.bindings.iter().find(|binding| is_compound && binding.term == term).map(|binding| binding.name)
    }

    pub fn assume(&mut self, prop: Term) {
        assert!(prop.is_closed() && prop.level() <= self.variables.len(), "a fact speaks of the context alone");
        for prop in prop.conjuncts() {
            let prop = match prop.view() {
                (Op::Equal, &[left, right]) if left == right => Op::Mention.of(&[left]),
                _ => prop,
            };
            let is_idle = prop.is(&Op::Mention) && prop.args()[0].args().is_empty();
            if is_idle || !self.held.insert(prop) {
                continue;
            }
            let (parent, next) = (self.top(), self.tree.len());
            let node = *self.children.entry((parent, prop)).or_insert(next);
            if node == next {
                let informative = if prop.is(&Op::Mention) { self.tree[parent].informative } else { node };
                self.tree.push(Fact { prop, parent, depth: self.spine.len(), informative });
            }
            self.spine.push(node);
        }
    }

    pub fn holds(&self, prop: Term) -> bool {
        self.held.contains(&prop)
    }

    pub fn top(&self) -> usize {
        self.spine[self.spine.len() - 1]
    }

    pub fn spine(&self) -> &[usize] {
        &self.spine
    }

    pub fn fact(&self, node: usize) -> Fact {
        self.tree[node]
    }

    /// Whether every fact up to this node is held now.
    pub fn includes(&self, mut node: usize) -> bool {
        loop {
            let fact = self.tree[node];
            if self.spine.get(fact.depth) == Some(&node) {
                return true;
            }
            if !fact.prop.is(&Op::Mention) && !self.holds(fact.prop) {
                return false;
            }
            node = fact.parent;
        }
    }

    pub fn add_to_path(&mut self, prop: Term, value: bool, is_case: bool) {
        match prop.view() {
            (Op::Not, &[inner]) => self.add_to_path(inner, !value, is_case),
            (Op::True | Op::False, _) => {}
            _ => self.path.push(Branch { prop, value, is_case }),
        }
    }

    pub fn path(&self) -> &[Branch] {
        &self.path
    }

    pub fn on_path(&self, prop: Term) -> Option<bool> {
        let is_swapped = |other: Term| {
            matches!(prop.op(), Op::Equal | Op::SameIndex)
                && other.op() == prop.op()
                && other.args().iter().eq(prop.args().iter().rev())
        };
        self.path.iter().find(|branch| branch.prop == prop || is_swapped(branch.prop)).map(|branch| branch.value)
    }
}
