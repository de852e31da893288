//! `nametype`s. One that names a table stays folded in the row of another table, and is unfolded
//! one step when a rule meets that output. So a name type is as large as its own text.

use owl_resolve::ir::MemberId;
use rustc_hash::FxHashSet;
use serde::Serialize;

use super::{Entry, Scope};
use crate::term::*;

/// A `nametype` declaration.
#[derive(Clone, Debug, Serialize)]
pub struct NameTypeAlias {
    /// Bound over those parameters that occur in it. So a folded use mentions a variable only if
    /// its unfolding does.
    pub definition: Bind<NameType>,
    /// The positions of those among the index parameters, and among the value parameters.
    used_indices: Vec<usize>,
    used_values: Vec<usize>,
}

fn positions<T: Copy>(params: &[T], is_used: impl Fn(T) -> bool) -> Vec<usize> {
    (0..params.len()).filter(|&position| is_used(params[position])).collect()
}

fn chosen<T: Copy>(args: &[T], positions: &[usize]) -> Vec<T> {
    positions.iter().map(|&position| args[position]).collect()
}

impl NameTypeAlias {
    /// The declaration of `body`, whose parameters are these variables of the context.
    pub fn new(indices: &[Index], values: &[Value], body: NameType) -> Self {
        let used_indices = positions(indices, |index| body.mentions(index));
        let used_values = positions(values, |value| body.mentions(value));
        let definition = body.bind(&chosen(indices, &used_indices), &chosen(values, &used_values));
        Self { definition, used_indices, used_values }
    }
}

/// Views of `nametype`s. Each is a read of the declaration, which the proof cache notes.
impl<'a> Scope<'a, '_> {
    /// The declaration of a `nametype`.
    pub fn name_type_alias(self, id: MemberId) -> &'a NameTypeAlias {
        let Entry::NameTypeAlias(declared) = self.get(id) else {
            unreachable!("a nametype is used only after its declaration")
        };
        declared
    }

    /// `id<indices>(args)`, which stays folded if it is a table.
    pub fn use_alias(self, id: MemberId, indices: &[Index], args: &[Value]) -> OutputType {
        let NameTypeAlias { definition, used_indices, used_values } = self.name_type_alias(id);
        let (indices, args) = (chosen(indices, used_indices), chosen(args, used_values));
        match definition.body.table() {
            Some(_) => OutputType::Alias(Alias { id, indices: indices.into(), args: args.into() }),
            None => OutputType::Unfolded(definition.apply(&indices, &args)),
        }
    }

    /// The name type of an output, whose variables must all be in the context. The outputs of that
    /// name type's own table stay folded.
    pub fn unfold(self, ty: &OutputType) -> NameType {
        match ty {
            OutputType::Unfolded(ty) => *ty,
            OutputType::Alias(Alias { id, indices, args }) => {
                self.name_type_alias(*id).definition.apply(indices, args)
            }
        }
    }

    /// The same without its arguments. Its variables are loose, so only its shape can be used.
    pub fn shape(self, ty: &OutputType) -> NameType {
        match ty {
            OutputType::Unfolded(ty) => *ty,
            OutputType::Alias(alias) => self.name_type_alias(alias.id).definition.body,
        }
    }

    /// The outputs of a table and of all the tables below it, each table once. Their variables are
    /// loose.
    pub fn all_outputs(self, table: &Table) -> Vec<&Output> {
        let (mut outputs, mut seen, mut tables) = (Vec::new(), FxHashSet::default(), vec![table]);
        while let Some(table) = tables.pop() {
            for output in table.outputs() {
                let ty = self.shape(&output.ty);
                outputs.push(output);
                tables.extend(ty.table().filter(|_| seen.insert(ty)));
            }
        }
        outputs
    }
}
