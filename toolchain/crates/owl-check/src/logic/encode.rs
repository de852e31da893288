//! Terms as SMT-LIB text. Symbols are numbered, never spelled after the program's identifiers.

use std::fmt::Write;

use owl_resolve::ir::{Builtin, LengthConstant, Slice, Sort};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::env::Scope;
use crate::rules::lemmas::is_short;
use crate::term::{Func, Op, Term};

/// What one solver has been told about symbols. Declarations outlive `pop`.
#[derive(Default)]
pub struct Symbols {
    declared: FxHashSet<String>,
    /// Closed terms that have a name of their own.
    defined: FxHashMap<(Term, &'static str), String>,
    definitions: usize,
    numbered: FxHashMap<Term, usize>,
    /// Declarations that the solver has yet to see.
    pub pending: String,
}

impl Symbols {
    /// A term's text depends on what was read from the scope. Each declaration reads that anew, so that its proof is
    /// known to rest on it.
    pub fn forget_definitions(&mut self) {
        self.defined.clear();
    }
}

pub struct Encoder<'a> {
    pub symbols: &'a mut Symbols,
    pub scope: Scope<'a, 'a>,
    /// The sorts of the quantified variables, outermost first.
    pub binders: Vec<Sort>,
}

pub fn sort_name(sort: Sort) -> &'static str {
    if sort == Sort::Index { "I" } else { "B" }
}

pub fn size(length: LengthConstant) -> String {
    format!("size-{}", length.spelling())
}

fn apply(symbol: &str, args: &[String]) -> String {
    if args.is_empty() { symbol.to_owned() } else { format!("({symbol} {})", args.join(" ")) }
}

/// A slice is known by the lengths before it, in any order, and by its own.
fn slice_key(slice: &Slice) -> String {
    let mut before: Vec<_> = slice.kinds[..slice.pick].iter().map(|kind| kind.length().spelling()).collect();
    before.sort_unstable();
    format!("{}/{}", before.join("+"), slice.kinds[slice.pick].length().spelling())
}

/// Whether the value is an integer by its form.
fn is_numeric(value: Term) -> bool {
    use Builtin::{Length, Mult, Plus, Zero};
    matches!(value.op(), Op::Int(_) | Op::Length(_) | Op::Apply(Func::Builtin(Length | Plus | Mult | Zero)))
}

impl Encoder<'_> {
    /// Applies a symbol of the program, declaring it first. `sorts` has one letter for each argument.
    pub fn symbol(&mut self, name: &str, sorts: &str, result: &str, args: &[String]) -> String {
        if self.symbols.declared.insert(name.to_owned()) {
            let sorts: Vec<_> = sorts.chars().map(String::from).collect();
            let _ = writeln!(self.symbols.pending, "(declare-fun {name} ({}) {result})", sorts.join(" "));
        }
        apply(name, args)
    }

    /// A number that stands for this term alone.
    pub fn number(&mut self, term: Term) -> usize {
        let next = self.symbols.numbered.len();
        *self.symbols.numbered.entry(term).or_insert(next)
    }

    /// Names a closed term once, so that shared terms stay shared.
    fn shared(&mut self, term: Term, sort: &'static str, encode: fn(&mut Self, Term) -> String) -> String {
        if !term.is_closed() || term.args().is_empty() {
            return encode(self, term);
        }
        if let Some(name) = self.symbols.defined.get(&(term, sort)) {
            return name.clone();
        }
        let outer = std::mem::take(&mut self.binders);
        let text = encode(self, term);
        self.binders = outer;
        let name = format!("t{}", self.symbols.definitions);
        self.symbols.definitions += 1;
        let _ = writeln!(self.symbols.pending, "(define-fun {name} () {sort} {text})");
        self.symbols.defined.insert((term, sort), name.clone());
        name
    }

    fn each(&mut self, terms: &[Term], encode: fn(&mut Self, Term) -> String) -> Vec<String> {
        terms.iter().map(|&term| encode(self, term)).collect()
    }

    fn values(&mut self, symbol: &str, terms: &[Term]) -> String {
        apply(symbol, &self.each(terms, Self::value))
    }

    fn function(&mut self, name: &str, result: &str, args: &[Term]) -> String {
        let encoded = self.each(args, Self::value);
        self.symbol(name, &"B".repeat(args.len()), result, &encoded)
    }

    /// A value, or an index.
    pub fn value(&mut self, term: Term) -> String {
        self.shared(term, "B", |this, term| match term.view() {
            _ if is_numeric(term) => format!("(numeral {})", this.integer(term)),
            (Op::Free(level, _), _) => {
                let sort = sort_name(term.sort());
                this.symbol(&format!("{sort}{level}"), "", sort, &[])
            }
            (&Op::Bound(index), _) => format!("q{}", this.binders.len() - 1 - index as usize),
            (Op::UnitValue, _) => "unit".to_owned(),
            (&Op::BoolValue(value), _) => if value { "tt" } else { "ff" }.to_owned(),
            (Op::Bytes(_), _) => {
                let name = format!("literal{}", this.number(term));
                this.symbol(&name, "", "B", &[])
            }
            (Op::Get, &[name]) => match name.view() {
                // It is too short to differ from every constant and every other name, as the value of a name does.
                (Op::Derived(slice), [_, inputs @ ..]) if is_short(slice.kinds[slice.pick].length()) => {
                    this.value(Term::gkdf(slice, inputs))
                }
                _ => format!("(val {})", this.name(name)),
            },
            (Op::GetVk, &[name]) => this.application(Func::Builtin(Builtin::Vk), &[name.value()]),
            (Op::GetEncPk, &[name]) => this.application(Func::Builtin(Builtin::EncPk), &[name.value()]),
            (Op::Gkdf(slice), inputs) => this.function(&format!("kdf/{}", slice_key(slice)), "B", inputs),
            (Op::Payload, value) => this.values("payload", value),
            (&Op::Apply(func), [_, args @ ..]) => this.application(func, args),
            _ => unreachable!("{:?} is not a value", term.op()),
        })
    }

    fn application(&mut self, func: Func, args: &[Term]) -> String {
        let name = match func {
            Func::Builtin(Builtin::And) => return self.values("both", args),
            Func::Builtin(Builtin::Concat) => return self.values("cat", args),
            Func::Builtin(Builtin::Xor) => return self.values("mask", args),
            Func::Builtin(Builtin::Crh) => return self.values("crh", args),
            Func::Builtin(Builtin::Eq) => return self.values("equal", args),
            Func::Builtin(Builtin::IsGroupElem) => return self.values("elem", args),
            Func::Builtin(Builtin::DhPk) => return self.values("dhpk", args),
            Func::Builtin(Builtin::DhCombine) => return self.values("pow", args),
            Func::Builtin(Builtin::IsNone) => return self.values("test 0", args),
            Func::Builtin(Builtin::IsSome) => return self.values("test 1", args),
            Func::IsVariant(id, variant) => return self.values(&format!("test {}", self.scope.tag(id, variant)), args),
            Func::Variant(id, variant) => {
                let payload = args.first().copied().unwrap_or_else(|| Op::UnitValue.leaf());
                return self.values(&format!("tagged {}", self.scope.tag(id, variant)), &[payload]);
            }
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
    fn integer(&mut self, term: Term) -> String {
        self.shared(term, "Int", |this, term| match term.view() {
            (Op::Int(value), _) => value.to_string(),
            (&Op::Length(length), _) => size(length),
            (Op::Apply(Func::Builtin(Builtin::Zero)), _) => "0".to_owned(),
            (Op::Apply(Func::Builtin(Builtin::Length)), [_, value @ ..]) => this.values("len", value),
            (Op::Apply(Func::Builtin(Builtin::Plus)), [_, terms @ ..]) => apply("+", &this.each(terms, Self::integer)),
            (Op::Apply(Func::Builtin(Builtin::Mult)), [_, terms @ ..]) => apply("*", &this.each(terms, Self::integer)),
            _ => this.values("number", &[term]),
        })
    }

    pub fn name(&mut self, term: Term) -> String {
        match term.view() {
            (Op::Declared(id), indices) => {
                let encoded = self.each(indices, Self::value);
                self.symbol(&format!("name{}", id.0), &"I".repeat(indices.len()), "N", &encoded)
            }
            (Op::Derived(slice), [_, inputs @ ..]) => {
                self.function(&format!("derived/{}", slice_key(slice)), "N", inputs)
            }
            _ => unreachable!("{:?} is not a name", term.op()),
        }
    }

    pub fn label(&mut self, term: Term) -> String {
        match term.view() {
            (Op::Adv, _) => "adv".to_owned(),
            (Op::Top, _) => "top".to_owned(),
            (Op::GhostLabel, _) => "ghost".to_owned(),
            (Op::LabelOf, &[name]) => format!("(lab {})", self.name(name)),
            (Op::TypeLabel(id), _) => self.symbol(&format!("type{}", id.0), "", "L", &[]),
            (Op::Join, atoms) => {
                let joined = self.each(atoms, Self::label).into_iter().reduce(|a, b| format!("(join {a} {b})"));
                joined.unwrap_or_else(|| "bottom".to_owned())
            }
            (Op::Range(_), _) => {
                let (shape, params) = self.range_shape(term);
                let sorts: String = params.iter().map(|&(_, sort)| sort_name(sort)).collect();
                let encoded: Vec<_> = params.iter().map(|&(param, _)| self.value(param)).collect();
                let name = format!("range{}{sorts}", self.number(shape));
                self.symbol(&name, &sorts, "L", &encoded)
            }
            _ => unreachable!("{:?} is not a label", term.op()),
        }
    }

    /// A range label is a function of the outer variables that it mentions. Gives the label bound over them, and them.
    pub fn range_shape(&self, range: Term) -> (Term, Vec<(Term, Sort)>) {
        let mut params: Vec<(Term, Sort)> = Vec::new();
        let outer = |term: Term, depth: u32| match *term.op() {
            Op::Free(..) => Some((term, term.sort())),
            Op::Bound(index) if index >= depth => {
                Some((Op::Bound(index - depth).leaf(), self.binders[self.binders.len() - 1 - (index - depth) as usize]))
            }
            _ => None,
        };
        range.rewrite(&mut |term, depth| {
            params.extend(outer(term, depth).filter(|param| !params.contains(param)));
            None
        });
        let body = range.rewrite(&mut |term, depth| {
            let param = outer(term, depth)?;
            Some(Op::Bound(depth + params.iter().rev().position(|&other| other == param)? as u32).leaf())
        });
        (Op::Bind(params.len() as u32).of(&[body]), params)
    }

    pub fn prop(&mut self, term: Term) -> String {
        self.shared(term, "Bool", |this, term| match term.view() {
            (Op::True, _) => "true".to_owned(),
            (Op::False, _) => "false".to_owned(),
            (Op::Not, props) => apply("not", &this.each(props, Self::prop)),
            (Op::And, props) => apply("and", &this.each(props, Self::prop)),
            (Op::Or, props) => apply("or", &this.each(props, Self::prop)),
            (Op::Implies, props) => apply("=>", &this.each(props, Self::prop)),
            (Op::Equal, sides) if sides.iter().all(|&side| is_numeric(side)) => {
                apply("=", &this.each(sides, Self::integer))
            }
            (Op::Equal, sides) => this.values("same", sides),
            // Padding and hashing keep apart the salts of one length.
            (Op::SameSalt, &[left, right]) => {
                let (a, b) = (this.value(left), this.value(right));
                format!("(and (= (salt-block {a}) (salt-block {b})) (=> (= (len {a}) (len {b})) (same {a} {b})))")
            }
            (Op::SameIndex, sides) => this.values("=", sides),
            (Op::Flows, &[atom, target]) if target.is(&Op::Adv) => format!("(public {})", this.label(atom)),
            (Op::Flows, labels) => apply("flows", &this.each(labels, Self::label)),
            (Op::Forall(_) | Op::Exists(_), _) => this.quantifier(term),
            (Op::Happened(id), &[indices, args]) => this.relation(&format!("happened{}", id.0), indices, args),
            (Op::Predicate(id), &[indices, args]) => this.relation(&format!("predicate{}", id.0), indices, args),
            (Op::InOdh(body), inputs) => this.function(&format!("odh{}", body.0), "Bool", inputs),
            (Op::HonestPkEnc, &[name, value]) => format!("(honest {} {})", this.name(name), this.value(value)),
            (Op::Drawn, &[name]) => format!("(drawn {})", this.name(name)),
            (Op::Constant, value) => this.values("constant", value),
            (Op::Mention, value) => this.values("mention", value),
            (Op::HasTag(tag), &[value]) => format!("(= (tag {}) {tag})", this.value(value)),
            (Op::Tagged(count), &[value]) => {
                let value = this.value(value);
                format!("(and (<= 0 (tag {value})) (< (tag {value}) {count}) (>= (len {value}) size-tag))")
            }
            _ => unreachable!("{:?} is not a proposition", term.op()),
        })
    }

    fn relation(&mut self, stem: &str, indices: Term, args: Term) -> String {
        let sorts = "I".repeat(indices.args().len()) + &"B".repeat(args.args().len());
        let encoded = self.each(&[indices.args(), args.args()].concat(), Self::value);
        self.symbol(&format!("{stem}{sorts}"), &sorts, "Bool", &encoded)
    }

    /// Directly nested quantifiers of one kind become one, whose triggers Z3 infers.
    fn quantifier(&mut self, term: Term) -> String {
        let is_forall = matches!(term.op(), Op::Forall(_));
        let outer = self.binders.len();
        let mut body = term;
        while let (&Op::Forall(sort), true) | (&Op::Exists(sort), false) = (body.op(), is_forall) {
            self.binders.push(sort);
            body = body.args()[0].args()[0];
        }
        let (variables, body) = (self.declarations(outer), self.prop(body));
        self.binders.truncate(outer);
        format!("({} ({variables}) {body})", if is_forall { "forall" } else { "exists" })
    }

    /// The binder list for the quantified variables from this one on.
    pub fn declarations(&self, from: usize) -> String {
        let declare = |(position, &sort)| format!("(q{position} {})", sort_name(sort));
        self.binders.iter().enumerate().skip(from).map(declare).collect()
    }
}
