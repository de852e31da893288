//! Labels. A join is kept as a sorted set of atoms, so two joins of the same atoms are one term.

use owl_resolve::ir::{MemberId, Sort};

use super::intern::constant;
use super::{Bind, Label, LabelKind, Name, Prop, PropKind, Sorted, Variable};

impl Label {
    /// `static`
    pub fn bottom() -> Self {
        constant!(Label, LabelKind::Join { atoms: Box::default() })
    }

    pub fn adv() -> Self {
        constant!(Label, LabelKind::Adv)
    }

    pub fn top() -> Self {
        constant!(Label, LabelKind::Top)
    }

    pub fn ghost() -> Self {
        constant!(Label, LabelKind::Ghost)
    }

    /// `#t#`
    pub fn of_type(id: MemberId) -> Self {
        Self::new(LabelKind::OfType { id })
    }

    pub fn is_adv(self) -> bool {
        matches!(self.kind(), LabelKind::Adv)
    }

    /// Whether `ghost` is among its atoms.
    pub fn has_ghost(self) -> bool {
        match self.kind() {
            LabelKind::Join { atoms } => atoms.iter().any(|atom| atom.has_ghost()),
            atom => matches!(atom, LabelKind::Ghost),
        }
    }

    /// The name, if this is `[name]`.
    pub fn as_name(self) -> Option<Name> {
        if let LabelKind::OfName { name } = *self.kind() { Some(name) } else { None }
    }

    pub fn atoms(self) -> Vec<Label> {
        if let LabelKind::Join { atoms } = self.kind() { atoms.to_vec() } else { vec![self] }
    }

    pub fn join(labels: impl IntoIterator<Item = Label>) -> Self {
        let mut atoms: Vec<_> = labels.into_iter().flat_map(Self::atoms).collect();
        atoms.sort();
        atoms.dedup();
        if let [atom] = atoms[..] {
            atom
        } else {
            Self::new(LabelKind::Join { atoms: atoms.into() })
        }
    }

    pub fn joined(self, other: Label) -> Self {
        Self::join([self, other])
    }

    /// An upper bound of this label over all values of the variable.
    pub fn over_all(self, variable: impl Into<Variable>) -> Self {
        let variable = variable.into();
        let close = |atom| {
            Self::range(variable.sort(), Bind::over_one(variable, &atom).body)
                .with_ordered_binders()
        };
        Self::join(
            self.atoms()
                .into_iter()
                .map(|atom| if atom.mentions(variable) { close(atom) } else { atom }),
        )
    }

    fn range(sort: Sort, body: Label) -> Self {
        let indices = usize::from(sort == Sort::Index);
        Self::new(LabelKind::Range { sort, atom: Bind { indices, values: 1 - indices, body } })
    }

    /// Nests the binders of a closed range in the order of their first use, so that their written
    /// order is immaterial.
    fn with_ordered_binders(self) -> Self {
        let (mut atom, mut sorts) = (self, Vec::new());
        while let LabelKind::Range { sort, atom: inner } = *atom.kind() {
            sorts.insert(0, sort);
            atom = inner.body;
        }
        let binder = |variable: Variable, depth: u32| variable.distance()?.checked_sub(depth);
        let mut order = Vec::new();
        atom.rename(|variable, depth| {
            order.extend(binder(variable, depth).filter(|binder| !order.contains(binder)));
            None
        });
        let renumbered = atom.rename(|variable, depth| {
            let old = binder(variable, depth)?;
            let new = order.iter().rev().position(|&binder| binder == old)?;
            Some(Variable::bound(variable.sort(), depth + new as u32))
        });
        order.iter().rev().fold(renumbered, |body, &old| Self::range(sorts[old as usize], body))
    }

    /// The proposition `self <= target`, with one conjunct for each atom that `target` lacks.
    pub fn flows_to(self, target: Label) -> Prop {
        if target.has_ghost() {
            return Prop::truth(true);
        }
        let above = target.atoms();
        let missing = self.atoms().into_iter().filter(|atom| !above.contains(atom));
        Prop::all(missing.map(|atom| Prop::new(PropKind::Flows { atom, target })))
    }

    /// The proposition `self <= adv`.
    pub fn is_public(self) -> Prop {
        self.flows_to(Self::adv())
    }

    /// Whether it has no atom but `adv`, and so is public whatever is corrupt.
    pub fn is_plainly_public(self) -> bool {
        self.atoms().into_iter().all(Self::is_adv)
    }
}
