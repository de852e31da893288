//! The typing context: variables, facts and the path. It grows and shrinks like a stack.
//!
//! Every sequence of facts that it has ever held is a node of one tree, so that an answer can be
//! remembered with the facts that gave it.

use owl_diagnostics::Span;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::term::{
    Bind, Index, IndexKind, IndexSort, Prop, PropKind, Sorted, Term, Type, Value, ValueKind,
    Variable,
};

/// A variable of the context.
#[derive(Clone, Copy)]
pub struct Slot<'p> {
    /// Empty if the program has no word for it.
    pub name: &'p str,
    pub variable: Variable,
    /// `Ghost` for an index.
    pub ty: Type,
}

/// A variable of the program. A transparent one stands for its definition.
#[derive(Clone, Copy)]
pub struct Binding<'p> {
    pub name: &'p str,
    pub span: Span,
    pub value: Value,
    pub ty: Type,
}

/// A fact, and through its parent all the facts before it. Node 0 is the empty context.
#[derive(Clone, Copy)]
pub struct Fact {
    pub prop: Prop,
    pub parent: usize,
    pub depth: usize,
    /// The latest node up to here that says anything.
    pub informative: usize,
    /// Whether it only says what some computed value is. See [`Context::describe_since`].
    pub is_description: bool,
}

/// One step of the path: a proposition, and the side of it that is being checked.
#[derive(Clone, Copy)]
pub struct Branch {
    /// Never a negation.
    pub prop: Prop,
    pub value: bool,
    /// Whether the other value is checked too.
    pub is_case: bool,
}

/// A state to which the context can be rewound.
#[derive(Clone, Copy)]
pub struct Mark {
    variables: usize,
    facts: usize,
    path: usize,
    bindings: usize,
}

/// The `Γ` of the rules.
#[derive(Clone)]
pub struct Context<'p> {
    variables: Vec<Slot<'p>>,
    tree: Vec<Fact>,
    children: FxHashMap<(usize, Prop), usize>,
    /// The nodes of the facts now held, oldest first.
    spine: Vec<usize>,
    held: FxHashSet<Prop>,
    path: Vec<Branch>,
    bindings: Vec<Binding<'p>>,
}

impl Default for Context<'_> {
    fn default() -> Self {
        Self {
            variables: Vec::new(),
            tree: vec![Fact {
                prop: Prop::truth(true),
                parent: 0,
                depth: 0,
                informative: 0,
                is_description: false,
            }],
            children: FxHashMap::default(),
            spine: vec![0],
            held: FxHashSet::default(),
            path: Vec::new(),
            bindings: Vec::new(),
        }
    }
}

impl<'p> Context<'p> {
    /// The present state.
    pub fn mark(&self) -> Mark {
        let (variables, facts) = (self.variables.len(), self.spine.len());
        Mark { variables, facts, path: self.path.len(), bindings: self.bindings.len() }
    }

    /// Drops all that was added since the mark.
    pub fn rewind(&mut self, mark: Mark) {
        self.variables.truncate(mark.variables);
        for node in self.spine.drain(mark.facts..) {
            self.held.remove(&self.tree[node].prop);
        }
        self.path.truncate(mark.path);
        self.bindings.truncate(mark.bindings);
    }

    /// Adds a value variable, but not the facts of its type.
    pub fn add_value(&mut self, name: &'p str, ty: Type) -> Value {
        let value = Value::new(ValueKind::Free { level: self.variables.len() as u32 });
        self.variables.push(Slot { name, variable: value.into(), ty });
        value
    }

    /// Adds an index variable.
    pub fn add_index(&mut self, name: &'p str, sort: IndexSort) -> Index {
        let index = Index::new(IndexKind::Free { level: self.variables.len() as u32, sort });
        self.variables.push(Slot { name, variable: index.into(), ty: Type::ghost() });
        index
    }

    /// An unknown ghost index.
    pub fn fresh_index(&mut self) -> Index {
        self.add_index("", IndexSort::Ghost)
    }

    /// So many unknown ghost indices.
    pub fn fresh_indices(&mut self, count: usize) -> Vec<Index> {
        (0..count).map(|_| self.fresh_index()).collect()
    }

    /// An unknown value of this type, whose facts are not assumed.
    pub fn fresh_value(&mut self, ty: Type) -> Value {
        self.add_value("", ty)
    }

    /// Unknown values of the type `Ghost`.
    pub fn fresh_ghosts<const N: usize>(&mut self) -> [Value; N] {
        std::array::from_fn(|_| self.fresh_value(Type::ghost()))
    }

    /// Oldest first. A variable's level is its position here.
    pub fn variables(&self) -> &[Slot<'p>] {
        &self.variables
    }

    /// The variable at this level, if it is in scope.
    pub fn slot(&self, position: usize) -> Option<&Slot<'p>> {
        self.variables.get(position)
    }

    /// Whether the program has this word for a variable in scope.
    pub fn has_variable_named(&self, name: &str) -> bool {
        self.variables.iter().any(|variable| variable.name == name)
    }

    /// Adds a variable of the program, unless it has no name.
    pub fn add_binding(&mut self, binding: Binding<'p>) {
        if !matches!(binding.name, "" | "_") {
            self.bindings.push(binding);
        }
    }

    /// The program's variables in scope, oldest first.
    pub fn bindings(&self) -> &[Binding<'p>] {
        &self.bindings
    }

    /// The transparent variable that messages show in place of this definition.
    pub fn alias_of(&self, value: Value) -> Option<&'p str> {
        let is_compound = matches!(value.kind(), ValueKind::Apply { .. } | ValueKind::Gkdf { .. });
        self.bindings
            .iter()
            .find(|binding| is_compound && binding.value == value)
            .map(|binding| binding.name)
    }

    /// Extends the context to `Γ, prop`.
    pub fn assume(&mut self, prop: Prop) {
        assert!(
            prop.is_closed() && prop.level() <= self.variables.len(),
            "a fact speaks of the context alone"
        );
        for prop in prop.conjuncts() {
            let prop = match prop.as_equation() {
                Some((left, right)) if left == right => {
                    Prop::new(PropKind::Mention { value: left })
                }
                _ => prop,
            };
            let is_idle =
                matches!(*prop.kind(), PropKind::Mention { value } if Term::from(value).is_leaf());
            if is_idle || !self.held.insert(prop) {
                continue;
            }
            let (parent, next) = (self.top(), self.tree.len());
            let node = *self.children.entry((parent, prop)).or_insert(next);
            if node == next {
                let informative =
                    if prop.is_mention() { self.tree[parent].informative } else { node };
                let depth = self.spine.len();
                self.tree.push(Fact { prop, parent, depth, informative, is_description: false });
            }
            self.spine.push(node);
        }
    }

    /// Notes that the facts since the mark describe a value that every run computes, so that they
    /// are unlikely to say anything new of older variables. No proof rests on this.
    pub fn describe_since(&mut self, mark: Mark) {
        for &node in &self.spine[mark.facts..] {
            self.tree[node].is_description = true;
        }
    }

    /// Holds exactly the facts up to this node again. The variables and the path stay as they are.
    pub fn return_to(&mut self, node: usize) {
        let parent = |&node: &usize| (node != 0).then(|| self.tree[node].parent);
        self.spine = std::iter::successors(Some(node), parent).collect();
        self.spine.reverse();
        self.held = self.facts().collect();
    }

    /// How many nodes of the spine come before the innermost cases, after which nothing was assumed.
    pub fn depth_before_cases(&self) -> usize {
        let is_case = |&&node: &&usize| {
            let prop = self.tree[node].prop;
            prop.is_mention() || self.on_path(prop).or(self.on_path(prop.negated())).is_some()
        };
        self.spine.len() - self.spine[1..].iter().rev().take_while(is_case).count()
    }

    /// Whether this very proposition is among the facts.
    pub fn holds(&self, prop: Prop) -> bool {
        self.held.contains(&prop)
    }

    /// The node of all the facts now held.
    pub fn top(&self) -> usize {
        self.spine[self.spine.len() - 1]
    }

    /// The nodes of the facts now held, from the empty context on.
    pub fn spine(&self) -> &[usize] {
        &self.spine
    }

    /// The facts now held, oldest first.
    pub fn facts(&self) -> impl Iterator<Item = Prop> {
        self.spine[1..].iter().map(|&node| self.tree[node].prop)
    }

    /// The fact at a node, held or not.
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
            if !fact.prop.is_mention() && !self.holds(fact.prop) {
                return false;
            }
            node = fact.parent;
        }
    }

    /// Notes which side of a proposition is being checked. It adds no fact.
    pub fn add_to_path(&mut self, prop: Prop, value: bool, is_case: bool) {
        match *prop.kind() {
            PropKind::Not { inner } => self.add_to_path(inner, !value, is_case),
            PropKind::True | PropKind::False => {}
            _ => self.path.push(Branch { prop, value, is_case }),
        }
    }

    /// Outermost first.
    pub fn path(&self) -> &[Branch] {
        &self.path
    }

    fn on_path(&self, prop: Prop) -> Option<bool> {
        let is_swapped = |other: Prop| match (prop.kind(), other.kind()) {
            (PropKind::Equal { left, right }, PropKind::Equal { left: a, right: b }) => {
                (left, right) == (b, a)
            }
            (PropKind::SameIndex { left, right }, PropKind::SameIndex { left: a, right: b }) => {
                (left, right) == (b, a)
            }
            _ => false,
        };
        self.path
            .iter()
            .find(|branch| branch.prop == prop || is_swapped(branch.prop))
            .map(|branch| branch.value)
    }

    /// The proposition with the truth values of the path put in. It asks the solver nothing.
    pub fn simplify(&self, prop: Prop) -> Prop {
        if let Some(value) = self.on_path(prop) {
            return Prop::truth(value);
        }
        let rewritten = match *prop.kind() {
            PropKind::Not { inner } => self.simplify(inner).negated(),
            PropKind::And { left, right } => self.simplify(left).and(self.simplify(right)),
            PropKind::Or { left, right } => self.simplify(left).or(self.simplify(right)),
            PropKind::Implies { premise, conclusion } => {
                self.simplify(premise).implies(self.simplify(conclusion))
            }
            PropKind::Forall { sort, body: bind } => {
                let body = self.simplify(bind.body);
                // Only `forall` distributes over a conjunction.
                let parts = if matches!(body.kind(), PropKind::And { .. }) {
                    body.conjuncts()
                } else {
                    vec![body]
                };
                let quantify =
                    |body| Prop::new(PropKind::Forall { sort, body: Bind { body, ..bind } });
                Prop::all(
                    parts
                        .into_iter()
                        .map(|part| if part.is_closed() { part } else { quantify(part) }),
                )
            }
            PropKind::Exists { sort, body: bind } => match self.simplify(bind.body) {
                body if body.is_closed() => body,
                body => Prop::new(PropKind::Exists { sort, body: Bind { body, ..bind } }),
            },
            _ => return prop,
        };
        self.on_path(rewritten).map_or(rewritten, Prop::truth)
    }
}
