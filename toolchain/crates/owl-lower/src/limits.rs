//! The Rust compiler recurses, so a function or a type that nests too deeply would crash the build.

use owl_diagnostics::Span;

use crate::context::Context;
use crate::ir::{Block, Branch, End, Format, Function, Shape, StatementKind, Term};
use crate::{Lowering, not_supported};

const MOST_EFFECTS_IN_A_ROW: usize = 1000;
const DEEPEST_CODE: usize = 56;
/// `rustc` follows a type 128 levels down. The runtime's strings and the application's own types
/// need the rest.
const DEEPEST_TYPE: usize = 56;
/// Values live on the stack, of which a thread has 2 MiB.
const WIDEST_TYPE: usize = 1024;
/// A type can double at each level, and the compiler walks through all of it.
const MOST_PARTS: usize = 1 << 16;

#[derive(Clone, Copy)]
pub(crate) struct TypeSize {
    depth: usize,
    /// The most strings and flags that one value holds.
    width: usize,
    /// Those of all cases together.
    parts: usize,
}

impl TypeSize {
    const LEAF: Self = Self { depth: 0, width: 1, parts: 1 };

    /// Of a struct, with `add` as `width`, or of an enum, with `max`.
    fn around(inner: impl Iterator<Item = Self>, width: fn(usize, usize) -> usize) -> Self {
        inner.fold(Self { depth: 1, width: 0, parts: 0 }, |all, one| Self {
            depth: all.depth.max(one.depth + 1),
            width: width(all.width, one.width),
            parts: all.parts + one.parts.max(1),
        })
    }

    fn checked(self, span: Span) -> Lowering<Self> {
        let excess = match self {
            _ if self.depth > DEEPEST_TYPE => {
                format!("would nest over {DEEPEST_TYPE} types deep in Rust")
            }
            _ if self.width > WIDEST_TYPE => {
                format!("would hold over {WIDEST_TYPE} strings and flags")
            }
            _ if self.parts > MOST_PARTS => {
                format!("has over {MOST_PARTS} parts, counting those of every case")
            }
            _ => return Ok(self),
        };
        not_supported(span, format!("this {excess}: flatten it"))
    }
}

impl Context<'_> {
    fn type_size(&self, format: &Format) -> TypeSize {
        match format {
            Format::Named(id) => self.type_sizes[id.0],
            Format::Option(payload) => {
                TypeSize::around([self.type_size(payload)].into_iter(), usize::max)
            }
            Format::Pair(parts) => TypeSize::around(
                parts.iter().map(|part| self.type_size(part)),
                usize::saturating_add,
            ),
            _ => TypeSize::LEAF,
        }
    }

    /// The format, unless it is too deep or too wide.
    pub fn within_limits(&self, format: Format, span: Span) -> Lowering<Format> {
        self.type_size(&format).checked(span).map(|_| format)
    }

    /// Of a struct or enum, unless it is too deep or too wide.
    pub fn checked_size(&self, shape: &Shape, span: Span) -> Lowering<TypeSize> {
        let width = match shape {
            Shape::Struct(_) => usize::saturating_add,
            Shape::Enum(_) => usize::max,
        };
        let layout = shape.layout();
        TypeSize::around(layout.stored().map(|part| self.type_size(part)), width).checked(span)
    }
}

/// The most on any one path.
#[derive(Clone, Copy, Default)]
struct Depth {
    effects: usize,
    code: usize,
}

fn of_terms<'t>(terms: impl IntoIterator<Item = &'t Term>) -> usize {
    let of_term = |term: &Term| {
        if let Term::Compound(_, operands) = term { 1 + of_terms(operands) } else { 0 }
    };
    terms.into_iter().map(of_term).max().unwrap_or(0)
}

fn of_branch(branch: &Branch) -> Depth {
    let mut deepest = Depth { effects: 0, code: of_terms([&branch.subject]) };
    for (position, arm) in branch.arms.iter().enumerate() {
        let is_else_if = position > 0
            && arm.case.is_none()
            && !arm.is_failure
            && arm.body.as_bare_if().is_some();
        let depth = of_block(&arm.body);
        deepest.effects = deepest.effects.max(depth.effects);
        deepest.code = deepest.code.max(depth.code + usize::from(!is_else_if));
    }
    deepest
}

fn of_block(block: &Block) -> Depth {
    let mut deepest = match &block.end {
        End::Return(_, term) => Depth { effects: 0, code: of_terms([term]) },
        End::Branch(branch) => of_branch(branch),
    };
    for statement in &block.statements {
        let depth = match &statement.kind {
            StatementKind::Let(_, term) | StatementKind::Unpack(_, _, term) => {
                Depth { effects: 0, code: of_terms([term]) }
            }
            StatementKind::Effect(_, _, terms) | StatementKind::Call(_, _, terms) => {
                Depth { effects: 1, code: of_terms(terms) }
            }
            StatementKind::Join(_, branch) => {
                let inner = of_branch(branch);
                Depth { effects: inner.effects + 1, ..inner }
            }
        };
        deepest =
            Depth { effects: deepest.effects + depth.effects, code: deepest.code.max(depth.code) };
    }
    deepest
}

/// Refuses a function that would nest too deeply.
pub fn check(function: &Function) -> Lowering<()> {
    let depth = of_block(&function.body);
    let what = if function.is_pure() { "this format's codec" } else { "this def" };
    if depth.effects > MOST_EFFECTS_IN_A_ROW {
        return not_supported(
            function.span,
            format!("{what} has over {MOST_EFFECTS_IN_A_ROW} effects in a row: split it"),
        );
    }
    if depth.code > DEEPEST_CODE {
        return not_supported(
            function.span,
            format!("{what} would nest over {DEEPEST_CODE} deep in Rust: split it"),
        );
    }
    Ok(())
}
