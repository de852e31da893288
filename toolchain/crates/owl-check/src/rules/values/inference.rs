//! The type of a value that is already a term: one that a macro stands for, or one that occurs
//! inside another.

use owl_diagnostics::Span;
use rustc_hash::FxHashMap;

use super::functions::application;
use super::names::{require_held, require_real_indices};
use crate::checker::{Checked, Judge, Scopes};
use crate::rules::types;
use crate::site::{Mode, Operand};
use crate::term::{Bind, Field, Index, Label, Type, Value, ValueKind};

/// The value with its type, in the current mode.
pub fn infer(cx: &mut Judge, value: Value, span: Span) -> Checked<Operand> {
    infer_macro(cx, value, &[], &[], span)
}

/// The value with its normal type, inferred afresh as in a specification, where every name may be
/// read.
pub fn infer_in_spec(cx: &mut Judge, value: Value, span: Span) -> Checked<Operand> {
    let operand = cx.in_mode(Mode::Spec, |cx| infer(cx, value, span))?;
    Ok(Operand { ty: types::normalise(cx, operand.ty), ..operand })
}

/// The body of a macro, typed with its arguments in the place of its parameters.
pub fn infer_macro(
    cx: &mut Judge,
    body: Value,
    indices: &[Index],
    args: &[Operand],
    span: Span,
) -> Checked<Operand> {
    Inference { indices, args, span, known: FxHashMap::default() }.infer(cx, body)
}

struct Inference<'a> {
    /// What the bound variables stand for.
    indices: &'a [Index],
    args: &'a [Operand],
    span: Span,
    known: FxHashMap<Value, Operand>,
}

impl Inference<'_> {
    /// ```text
    /// n is a base name, which running code must hold
    /// ──────────────────────────────────────────────       ──────────────────────
    ///               get(n) : Name(n)                       literal : Data<static>
    /// ```
    fn infer(&mut self, cx: &mut Judge, open: Value) -> Checked<Operand> {
        cx.spend(1)?;
        if let Some(&operand) = self.known.get(&open) {
            return Ok(operand);
        }
        let span = self.span;
        let typed = |this: &Self, ty| Operand::new(this.close(open), ty, span);
        let operand = match *open.kind() {
            ValueKind::Bound { distance } => self.args[self.args.len() - 1 - distance as usize],
            ValueKind::Free { level } => typed(self, cx.context.variables()[level as usize].ty),
            ValueKind::Unit => typed(self, Type::unit()),
            ValueKind::Bool { .. } => typed(self, Type::bool(Label::bottom())),
            ValueKind::Int { .. } | ValueKind::Bytes { .. } | ValueKind::Length { .. } => {
                typed(self, Type::data(Label::bottom()))
            }
            ValueKind::Get { name } => {
                let name = self.close(name);
                require_held(cx, name, span)?;
                // Only `kdf` shows that a derived value is a name. One made of constants is a
                // constant, as no name is.
                typed(
                    self,
                    if cx.scope().follow(name).is_derived() {
                        Type::ghost()
                    } else {
                        Type::name(name)
                    },
                )
            }
            ValueKind::GetPublicKey { kind, name } => {
                let name = self.close(name);
                require_real_indices(cx, name.as_declared().map_or(&[], |it| it.1), span)?;
                typed(self, Type::public_key(kind, name))
            }
            ValueKind::Gkdf { inputs, .. } => {
                if cx.site().is_running() {
                    self.infer_all(cx, &inputs.all())?;
                }
                typed(self, Type::ghost())
            }
            ValueKind::Payload { .. } => typed(self, Type::ghost()),
            ValueKind::Apply { func, ref params, ref args } => {
                let args = self.infer_all(cx, args)?;
                application(cx, func, &self.close(params.clone()), &args, span)?
            }
        };
        self.known.insert(open, operand);
        Ok(operand)
    }

    fn infer_all(&mut self, cx: &mut Judge, values: &[Value]) -> Checked<Vec<Operand>> {
        values.iter().map(|&value| self.infer(cx, value)).collect()
    }

    fn close<T: Field>(&self, body: T) -> T {
        let values: Vec<_> = self.args.iter().map(|arg| arg.value).collect();
        Bind { indices: self.indices.len(), values: values.len(), body }
            .apply(self.indices, &values)
    }
}
