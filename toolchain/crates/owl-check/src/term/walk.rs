//! Search and rewriting, for every sort. Each visits a shared subterm once.

use owl_resolve::ir::MemberId;
use rustc_hash::{FxHashMap, FxHashSet};

use super::*;

/// What the terms of every sort can do.
pub trait Sorted: Copy + Into<Term> + Field {
    /// The enum of its forms.
    type Kind;

    /// The term of a form whose parts were rewritten.
    fn rebuilt(kind: Self::Kind) -> Self;

    /// Whether no variable that is bound further out occurs.
    fn is_closed(self) -> bool {
        self.into().is_closed()
    }

    /// How long a context must be to hold all its variables.
    fn level(self) -> usize {
        self.into().level()
    }

    /// Whether a value variable of the context occurs.
    fn has_values(self) -> bool {
        self.into().has_values()
    }

    /// How many forms lie on its longest branch.
    fn depth(self) -> usize {
        self.into().summary().depth as usize
    }

    /// Whether walking it could exhaust the stack, or take exponential time.
    fn is_too_large(self) -> bool {
        let summary = self.into().summary();
        summary.depth > 100_000 || summary.size > 1_000_000
    }

    /// See [`Term::visit`].
    fn visit(self, enter: &mut impl FnMut(Term) -> bool) {
        self.into().visit(enter);
    }

    /// Whether it, or any term inside it, is wanted.
    fn contains(self, wanted: impl Fn(Term) -> bool) -> bool {
        let mut found = false;
        self.visit(&mut |term| {
            found = found || wanted(term);
            !found
        });
        found
    }

    /// Whether this variable of the context occurs.
    fn mentions(self, variable: impl Into<Variable>) -> bool {
        self.into().mentions(variable.into())
    }

    /// The variables of the context that occur, in the order of their first use.
    fn variables(self) -> (Vec<Index>, Vec<Value>) {
        let (mut indices, mut values) = (Vec::new(), Vec::new());
        self.visit(&mut |term| {
            match term.as_free() {
                Some(Variable::Index(index)) => indices.push(index),
                Some(Variable::Value(value)) => values.push(value),
                None => {}
            }
            term.level() > 0
        });
        (indices, values)
    }

    /// The term with every table emptied of its cases. Two spellings of one table give the same.
    fn without_tables(self) -> Self {
        rewrite(&self, &mut |term, _| {
            let Term::NameType(ty) = term else { return None };
            let Table { position, cases } = ty.table()?;
            let cases = Bind { indices: 0, values: cases.values, body: Vec::new().into() };
            Some(
                NameType::new(NameTypeKind::Kdf { table: Table { position: *position, cases } })
                    .into(),
            )
        })
    }

    /// Replaces each outermost subterm for which `edit` has another of the same sort.
    fn replace(self, edit: &mut dyn FnMut(Term) -> Option<Term>) -> Self {
        rewrite(&self, &mut |term, _| edit(term))
    }

    /// Binds these variables of the context.
    fn bind(self, indices: &[Index], values: &[Value]) -> Bind<Self> {
        Bind::over(indices, values, &self)
    }

    /// Replaces each variable for which `rename`, given the number of binders crossed, has another
    /// of the same sort.
    fn rename(self, mut rename: impl FnMut(Variable, u32) -> Option<Variable>) -> Self {
        rewrite(&self, &mut |term, depth| rename(term.as_variable()?, depth).map(Term::from))
    }
}

macro_rules! rebuilt_as_they_are {
    ($($sort:ident: $kind:ident),*) => {$(
        impl Sorted for $sort {
            type Kind = $kind;

            fn rebuilt(kind: $kind) -> Self {
                Self::new(kind)
            }
        }
    )*};
}

rebuilt_as_they_are!(Index: IndexKind, Value: ValueKind, Locality: LocalityKind);
rebuilt_as_they_are!(Name: NameKind, NameType: NameTypeKind, Type: TypeKind);

impl Sorted for Label {
    type Kind = LabelKind;

    /// A join stays sorted.
    fn rebuilt(kind: LabelKind) -> Self {
        if let LabelKind::Join { atoms } = kind { Label::join(atoms) } else { Label::new(kind) }
    }
}

impl Sorted for Prop {
    type Kind = PropKind;

    /// A flow that has become trivial is dropped.
    fn rebuilt(kind: PropKind) -> Self {
        if let PropKind::Flows { atom, target } = kind {
            atom.flows_to(target)
        } else {
            Prop::new(kind)
        }
    }
}

impl Term {
    /// Whether no variable that is bound further out occurs.
    pub fn is_closed(self) -> bool {
        self.summary().loose == 0
    }

    /// How long a context must be to hold all its variables.
    pub fn level(self) -> usize {
        self.summary().level as usize
    }

    /// Whether a value variable of the context occurs.
    pub fn has_values(self) -> bool {
        self.summary().has_values
    }

    /// The `nametype`s that are folded anywhere in it.
    pub fn aliases(self) -> Vec<MemberId> {
        let mut found = Vec::new();
        self.visit(&mut |term| {
            if let Term::NameType(ty) = term {
                for output in ty.table().into_iter().flat_map(Table::outputs) {
                    if let OutputType::Alias(alias) = &output.ty {
                        found.push(alias.id);
                    }
                }
            }
            true
        });
        found
    }

    /// Whether it has no parts. An application always has its parameters.
    pub fn is_leaf(self) -> bool {
        self.summary().depth == 1
    }

    /// The terms directly in it, in order.
    pub fn parts(self) -> Vec<Term> {
        let mut parts = Vec::new();
        self.read_form(&mut parts);
        parts
    }

    /// Visits each distinct subterm, outermost first, and enters those for which `enter` is true.
    pub fn visit(self, enter: &mut impl FnMut(Term) -> bool) {
        let mut seen = FxHashSet::default();
        let mut stack = vec![self];
        while let Some(term) = stack.pop() {
            if seen.insert(term) && enter(term) {
                let start = stack.len();
                term.read_form(&mut stack);
                stack[start..].reverse();
            }
        }
    }

    /// Whether this variable of the context occurs.
    pub fn mentions(self, variable: Variable) -> bool {
        let (wanted, mut found) = (Term::from(variable), false);
        self.visit(&mut |term| {
            found = found || term == wanted;
            !found && term.level() >= wanted.level()
        });
        found
    }
}

/// Replaces the subterms for which `edit`, given the number of binders crossed, has an answer.
pub(super) fn rewrite<T: Field>(field: &T, edit: &mut dyn FnMut(Term, u32) -> Option<Term>) -> T {
    fn walk(
        term: Term,
        depth: u32,
        edit: &mut dyn FnMut(Term, u32) -> Option<Term>,
        done: &mut FxHashMap<(Term, u32), Term>,
    ) -> Term {
        if let Some(result) = edit(term, depth).or_else(|| done.get(&(term, depth)).copied()) {
            return result;
        }
        let result = term.map_parts(depth, &mut |part, depth| walk(part, depth, edit, done));
        done.insert((term, depth), result);
        result
    }
    let mut done = FxHashMap::default();
    field.map(0, &mut |term, depth| walk(term, depth, edit, &mut done))
}
