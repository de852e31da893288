//! Terms as SMT-LIB text. Symbols are numbered, never spelled after the program's identifiers.

use std::fmt::Write;

use owl_resolve::ir::{Builtin, LengthConstant, Slice, Sort};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::env::Scope;
use crate::term::*;

/// What one solver has been told about symbols. Declarations outlive `pop`.
#[derive(Default)]
pub struct Symbols {
    /// Ends the name of each.
    suffix: String,
    declared: FxHashSet<String>,
    /// Closed terms that have a name of their own.
    defined: FxHashMap<(Term, &'static str), String>,
    definitions: usize,
    numbered: FxHashMap<Term, usize>,
    /// Declarations that the solver has yet to see.
    pub pending: String,
}

impl Symbols {
    /// For a solver that asks for this suffix.
    pub fn new(suffix: String) -> Self {
        Self { suffix, ..Self::default() }
    }

    /// A term's text depends on what was read from the scope. Each declaration reads that anew, so
    /// that its proof is known to rest on it.
    pub fn forget_definitions(&mut self) {
        self.defined.clear();
    }
}

/// Writes terms as text, and queues the declarations that the text needs.
pub struct Encoder<'a> {
    /// Those of the solver that will read the text.
    pub symbols: &'a mut Symbols,
    /// For the tags of variants.
    pub scope: Scope<'a, 'a>,
    /// The sorts of the quantified variables, outermost first.
    pub binders: Vec<Sort>,
}

/// The solver's name for the sort.
pub fn sort_name(sort: Sort) -> &'static str {
    if sort == Sort::Index { "I" } else { "B" }
}

/// The solver's integer constant for the length.
pub fn size(length: LengthConstant) -> String {
    format!("size-{}", length.spelling())
}

fn apply(symbol: &str, args: &[String]) -> String {
    if args.is_empty() { symbol.to_owned() } else { format!("({symbol} {})", args.join(" ")) }
}

/// A slice is known by the lengths before it, in any order, and by its own.
fn slice_key(slice: &Slice) -> String {
    let mut before: Vec<_> =
        slice.kinds[..slice.pick].iter().map(|kind| kind.length().spelling()).collect();
    before.sort_unstable();
    format!("{}/{}", before.join("+"), slice_length(slice).spelling())
}

/// Whether the value is an integer by its form.
pub fn is_numeric(value: Value) -> bool {
    use Builtin::{KdfDepth, Length, Mult, Plus, Zero};
    use ValueKind::{Apply, Int};
    matches!(
        value.kind(),
        Int { .. }
            | ValueKind::Length { .. }
            | Apply { func: Func::Builtin(Length | KdfDepth | Plus | Mult | Zero), .. }
    )
}

/// Z3 stops at instances that are 100 deep, and does not count those of a quantifier with this
/// mark. A chain of definitions may be longer, and ends by itself.
pub const WEIGHTLESS: &str = ":weight 0";

fn concludes_definition(prop: Prop) -> bool {
    match *prop.kind() {
        PropKind::Implies { conclusion, .. } => concludes_definition(conclusion),
        PropKind::Forall { body, .. } => concludes_definition(body.body),
        ref other => matches!(other, PropKind::Defined { .. }),
    }
}

/// A range label is a function of the outer variables that it mentions. Gives its shape, which is
/// the label with a bound variable for each of them, and them.
pub fn range_shape(range: Label) -> (Label, Vec<Variable>) {
    let outer = |variable: Variable, depth: u32| match variable.distance() {
        None => Some(variable),
        Some(distance) => Some(Variable::bound(variable.sort(), distance.checked_sub(depth)?)),
    };
    let mut params = Vec::new();
    range.rename(|variable, depth| {
        params.extend(outer(variable, depth).filter(|param| !params.contains(param)));
        None
    });
    let shape = range.rename(|variable, depth| {
        let param = outer(variable, depth)?;
        Some(Variable::bound(
            param.sort(),
            depth + params.iter().rev().position(|&other| other == param)? as u32,
        ))
    });
    (shape, params)
}

impl Encoder<'_> {
    /// Applies a symbol of the program, declaring it first. `sorts` has one letter for each
    /// argument.
    pub fn symbol(&mut self, name: &str, sorts: &str, result: &str, args: &[String]) -> String {
        let name = format!("{name}{}", self.symbols.suffix);
        if self.symbols.declared.insert(name.clone()) {
            let sorts: Vec<_> = sorts.chars().map(String::from).collect();
            let _ = writeln!(
                self.symbols.pending,
                "(declare-fun {name} ({}) {result})",
                sorts.join(" ")
            );
        }
        apply(&name, args)
    }

    /// A number that stands for this term alone.
    pub fn number(&mut self, term: impl Into<Term>) -> usize {
        let next = self.symbols.numbered.len();
        *self.symbols.numbered.entry(term.into()).or_insert(next)
    }

    /// Names a closed term once, so that shared terms stay shared.
    fn shared<T: Sorted>(
        &mut self,
        term: T,
        sort: &'static str,
        encode: fn(&mut Self, T) -> String,
    ) -> String {
        if !term.is_closed() || term.into().is_leaf() {
            return encode(self, term);
        }
        if let Some(name) = self.symbols.defined.get(&(term.into(), sort)) {
            return name.clone();
        }
        let outer = std::mem::take(&mut self.binders);
        let text = encode(self, term);
        self.binders = outer;
        let name = format!("t{}{}", self.symbols.definitions, self.symbols.suffix);
        self.symbols.definitions += 1;
        let _ = writeln!(self.symbols.pending, "(define-fun {name} () {sort} {text})");
        self.symbols.defined.insert((term.into(), sort), name.clone());
        name
    }

    fn each<T: Copy>(&mut self, terms: &[T], encode: fn(&mut Self, T) -> String) -> Vec<String> {
        terms.iter().map(|&term| encode(self, term)).collect()
    }

    /// Applies a fixed symbol.
    fn values(&mut self, symbol: &str, args: &[Value]) -> String {
        apply(symbol, &self.each(args, Self::value))
    }

    /// Applies a symbol of the program.
    fn function(&mut self, name: &str, result: &str, args: &[Value]) -> String {
        let encoded = self.each(args, Self::value);
        self.symbol(name, &"B".repeat(args.len()), result, &encoded)
    }

    fn free(&mut self, sort: Sort, level: u32) -> String {
        let sort = sort_name(sort);
        self.symbol(&format!("{sort}{level}"), "", sort, &[])
    }

    fn bound(&self, distance: u32) -> String {
        format!("q{}", self.binders.len() - 1 - distance as usize)
    }

    fn variable(&mut self, variable: Variable) -> String {
        match variable {
            Variable::Index(index) => self.index(index),
            Variable::Value(value) => self.value(value),
        }
    }

    fn index(&mut self, index: Index) -> String {
        match *index.kind() {
            IndexKind::Free { level, .. } => self.free(Sort::Index, level),
            IndexKind::Bound { distance } => self.bound(distance),
        }
    }

    /// As a term of the sort `B`.
    pub fn value(&mut self, value: Value) -> String {
        self.shared(value, "B", |this, value| match *value.kind() {
            ValueKind::Free { level } => this.free(Sort::Bytes, level),
            ValueKind::Bound { distance } => this.bound(distance),
            ValueKind::Unit => "unit".to_owned(),
            ValueKind::Bool { value } => if value { "tt" } else { "ff" }.to_owned(),
            ValueKind::Bytes { .. } => {
                let name = format!("literal{}", this.number(value));
                this.symbol(&name, "", "B", &[])
            }
            ValueKind::Get { name } => match name.as_derived() {
                // It is too short to differ from every constant and every other name, as the value
                // of a name does.
                Some((slice, inputs)) if is_short(slice_length(slice)) => {
                    this.value(Value::gkdf(slice, inputs))
                }
                _ => format!("(val {})", this.name(name)),
            },
            ValueKind::GetPublicKey { kind, name } => {
                this.application(Func::Builtin(Builtin::PublicKey(kind)), &[name.value()])
            }
            ValueKind::Gkdf { ref slice, inputs } => {
                this.function(&format!("kdf/{}", slice_key(slice)), "B", &inputs.all())
            }
            ValueKind::Payload { of } => this.values("payload", &[of]),
            ValueKind::Apply { func, ref args, .. } if !is_numeric(value) => {
                this.application(func, args)
            }
            ValueKind::Int { .. } | ValueKind::Length { .. } | ValueKind::Apply { .. } => {
                format!("(numeral {})", this.integer(value))
            }
        })
    }

    fn application(&mut self, func: Func, args: &[Value]) -> String {
        let name = match func {
            Func::Builtin(Builtin::And) => return self.values("both", args),
            Func::Builtin(Builtin::Concat) => return self.values("cat", args),
            Func::Builtin(Builtin::Xor) => return self.values("mask", args),
            Func::Builtin(Builtin::Crh) => return self.values("crh", args),
            Func::Builtin(Builtin::Eq) => return self.values("equal", args),
            Func::Builtin(Builtin::IsGroupElem) => return self.values("elem", args),
            Func::Builtin(Builtin::PublicKey(PublicKey::DhPk)) => return self.values("dhpk", args),
            Func::Builtin(Builtin::DhCombine) => return self.values("pow", args),
            Func::Builtin(Builtin::IsNone) => return self.values("test 0", args),
            Func::Builtin(Builtin::IsSome) => return self.values("test 1", args),
            Func::IsVariant(id, variant) => {
                return self.values(&format!("test {}", self.scope.tag(id, variant)), args);
            }
            Func::Variant(id, variant) => {
                let payload = args.first().copied().unwrap_or_else(Value::unit);
                return self.values(&format!("tagged {}", self.scope.tag(id, variant)), &[payload]);
            }
            Func::Builtin(Builtin::PublicKey(kind)) => format!("public-{kind:?}"),
            Func::Builtin(builtin) => format!("builtin-{builtin:?}"),
            Func::Some => "some".to_owned(),
            Func::None => "none".to_owned(),
            Func::Uninterpreted(id) => format!("func{}", id.0),
            Func::Construct(id) => format!("make{}", id.0),
            Func::Project(id, field) => format!("field{}-{field}", id.0),
        };
        self.function(&name, "B", args)
    }

    /// The integer that a value encodes. It is never negative.
    fn integer(&mut self, value: Value) -> String {
        self.shared(value, "Int", |this, value| match value.kind() {
            ValueKind::Int { value } => value.to_string(),
            ValueKind::Length { constant } => size(*constant),
            ValueKind::Apply { func: Func::Builtin(builtin), args, .. } => match builtin {
                Builtin::Zero => "0".to_owned(),
                Builtin::Length => this.values("len", args),
                Builtin::KdfDepth => apply("depth", &[this.values("salt-block", args)]),
                Builtin::Plus => apply("+", &this.each(args, Self::integer)),
                Builtin::Mult => apply("*", &this.each(args, Self::integer)),
                _ => this.values("number", &[value]),
            },
            _ => this.values("number", &[value]),
        })
    }

    /// As a term of the sort `N`. The type of a derived name plays no part.
    pub fn name(&mut self, name: Name) -> String {
        match name.kind() {
            NameKind::Declared { id, indices } => {
                let encoded = self.each(indices, Self::index);
                self.symbol(&format!("name{}", id.0), &"I".repeat(indices.len()), "N", &encoded)
            }
            NameKind::Derived { slice, inputs, .. } => {
                self.function(&format!("derived/{}", slice_key(slice)), "N", &inputs.all())
            }
        }
    }

    /// As a term of the sort `L`.
    pub fn label(&mut self, label: Label) -> String {
        match *label.kind() {
            LabelKind::Adv => "adv".to_owned(),
            LabelKind::Top => "top".to_owned(),
            LabelKind::Ghost => "ghost".to_owned(),
            LabelKind::OfName { name } => format!("(lab {})", self.name(name)),
            LabelKind::OfType { id } => self.symbol(&format!("type{}", id.0), "", "L", &[]),
            LabelKind::Join { ref atoms } => {
                let joined = self
                    .each(atoms, Self::label)
                    .into_iter()
                    .reduce(|a, b| format!("(join {a} {b})"));
                joined.unwrap_or_else(|| "bottom".to_owned())
            }
            LabelKind::Range { .. } => {
                let (shape, params) = range_shape(label);
                let sorts: String = params.iter().map(|param| sort_name(param.sort())).collect();
                let encoded = self.each(&params, Self::variable);
                let name = format!("range{}{sorts}", self.number(shape));
                self.symbol(&name, &sorts, "L", &encoded)
            }
        }
    }

    /// As a formula.
    pub fn prop(&mut self, prop: Prop) -> String {
        self.shared(prop, "Bool", |this, prop| match *prop.kind() {
            PropKind::True => "true".to_owned(),
            PropKind::False => "false".to_owned(),
            PropKind::Not { inner } => apply("not", &[this.prop(inner)]),
            PropKind::And { left, right } => apply("and", &[this.prop(left), this.prop(right)]),
            PropKind::Or { left, right } => apply("or", &[this.prop(left), this.prop(right)]),
            PropKind::Implies { premise, conclusion } => {
                apply("=>", &[this.prop(premise), this.prop(conclusion)])
            }
            PropKind::Equal { left, right } if is_numeric(left) && is_numeric(right) => {
                apply("=", &[this.integer(left), this.integer(right)])
            }
            PropKind::Equal { left, right } => this.values("same", &[left, right]),
            PropKind::SameIndex { left, right } => {
                apply("=", &[this.index(left), this.index(right)])
            }
            // Padding and hashing keep apart the salts of one length.
            PropKind::SameSalt { left, right } => {
                let (a, b) = (this.value(left), this.value(right));
                format!(
                    "(and (= (salt-block {a}) (salt-block {b})) (=> (= (len {a}) (len {b})) (same \
                     {a} {b})))"
                )
            }
            PropKind::Flows { atom, target } if target.is_adv() => {
                format!("(public {})", this.label(atom))
            }
            PropKind::Flows { atom, target } => {
                apply("flows", &[this.label(atom), this.label(target)])
            }
            PropKind::Forall { .. } => this.quantifier(prop, true),
            PropKind::Exists { .. } => this.quantifier(prop, false),
            PropKind::Happened { def, ref indices, ref args } => {
                this.relation(&format!("happened{}", def.0), indices, args)
            }
            PropKind::Predicate { id, ref indices, ref args } => {
                this.relation(&format!("predicate{}", id.0), indices, args)
            }
            PropKind::Defined { meaning, ref indices, ref args } => {
                let stem = format!("defined{}", this.number(meaning.body));
                this.relation(&stem, indices, args)
            }
            PropKind::InOdh { module, inputs } => {
                this.function(&format!("odh{}", module.0), "Bool", &inputs.all())
            }
            PropKind::Honest { key, ciphertext, .. } => {
                apply("honest", &[this.name(key), this.value(ciphertext)])
            }
            PropKind::Constant { value } => this.values("constant", &[value]),
            PropKind::Drawn { name } => format!("(drawn {})", this.name(name)),
            PropKind::HasTag { tag, value } => format!("(= (tag {}) {tag})", this.value(value)),
            PropKind::Tagged { count, value } => {
                let value = this.value(value);
                format!(
                    "(and (<= 0 (tag {value})) (< (tag {value}) {count}) (>= (len {value}) \
                     size-tag))"
                )
            }
            PropKind::Known { value, how } => match how {
                Knowledge::Computed => this.values("computed", &[value]),
                Knowledge::Seen => this.values("seen", &[value]),
                Knowledge::Chosen => "true".to_owned(),
            },
            PropKind::Mention { value } => this.values("mention", &[value]),
        })
    }

    fn relation(&mut self, stem: &str, indices: &[Index], args: &[Value]) -> String {
        let sorts = "I".repeat(indices.len()) + &"B".repeat(args.len());
        let encoded = [self.each(indices, Self::index), self.each(args, Self::value)].concat();
        self.symbol(&format!("{stem}{sorts}"), &sorts, "Bool", &encoded)
    }

    /// Directly nested quantifiers of one kind become one, whose triggers Z3 infers.
    fn quantifier(&mut self, mut prop: Prop, is_forall: bool) -> String {
        let outer = self.binders.len();
        while let (&PropKind::Forall { sort, body }, true)
        | (&PropKind::Exists { sort, body }, false) = (prop.kind(), is_forall)
        {
            self.binders.push(sort);
            prop = body.body;
        }
        let (variables, body) = (self.declarations(outer), self.prop(prop));
        self.binders.truncate(outer);
        let body =
            if concludes_definition(prop) { format!("(! {body} {WEIGHTLESS})") } else { body };
        format!("({} ({variables}) {body})", if is_forall { "forall" } else { "exists" })
    }

    /// The binder list for the quantified variables from this one on.
    pub fn declarations(&self, from: usize) -> String {
        let declare = |(position, &sort)| format!("(q{position} {})", sort_name(sort));
        self.binders.iter().enumerate().skip(from).map(declare).collect()
    }
}
