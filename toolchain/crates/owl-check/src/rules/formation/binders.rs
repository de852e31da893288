//! Gives the program's variables their meaning.

use owl_resolve::ir::{Indices, Sort, Var, VarInfo};

use crate::checker::Elaborator;
use crate::context::Binding;
use crate::rules::{types, views};
use crate::site::{Local, Operand};
use crate::term::{Index, IndexSort, Type, Value, Variable};

/// Lets a variable stand for a known value. It is *transparent*: the context gains no variable.
pub fn define(cx: &mut Elaborator, var: Var, value: Value, ty: Type) {
    let &VarInfo { ref name, span } = cx.site().var(var);
    let origin = Some(cx.origins_mut().add_variable(name, span, ty));
    cx.context.add_binding(Binding { name, span, value, ty });
    views::note_focus(cx, name, span, ty);
    cx.set_local(var, Local::Value(Operand { value, ty, span, origin }));
}

/// Extends the context to `Γ, x : T, facts(T, x)`.
pub fn bind(cx: &mut Elaborator, var: Var, ty: Type) -> Value {
    let name = &cx.site().var(var).name;
    let value = cx.context.add_value(name, ty);
    types::assume_type(cx, value, ty);
    define(cx, var, value, ty);
    value
}

/// Extends the context to `Γ, i`.
pub fn bind_index(cx: &mut Elaborator, var: Var, sort: IndexSort) -> Index {
    let name = &cx.site().var(var).name;
    let index = cx.context.add_index(name, sort);
    cx.set_local(var, Local::Index(index));
    index
}

/// The session indices, and then the party indices.
pub fn bind_indices(cx: &mut Elaborator, indices: &Indices) -> Vec<Index> {
    let sorts = indices
        .sessions
        .iter()
        .map(|_| IndexSort::Session)
        .chain(std::iter::repeat(IndexSort::Party));
    indices.all().zip(sorts).map(|(var, sort)| bind_index(cx, var, sort)).collect()
}

/// Binds indices that exist only in the proof.
pub fn bind_ghost_indices(cx: &mut Elaborator, vars: &[Var]) -> Vec<Index> {
    vars.iter().map(|&var| bind_index(cx, var, IndexSort::Ghost)).collect()
}

/// Binds values of the type `Ghost`.
pub fn bind_ghost_values(cx: &mut Elaborator, vars: &[Var]) -> Vec<Value> {
    vars.iter().map(|&var| bind(cx, var, Type::ghost())).collect()
}

/// Binds a ghost index, or a value of the type `Ghost`.
pub fn bind_ghost(cx: &mut Elaborator, var: Var, sort: Sort) -> Variable {
    match sort {
        Sort::Index => bind_index(cx, var, IndexSort::Ghost).into(),
        Sort::Bytes => bind(cx, var, Type::ghost()).into(),
    }
}
