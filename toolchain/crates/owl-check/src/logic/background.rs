//! The axioms behind each symbol. A solver is given only those that its facts and goals lead to.

use std::fmt::Write;

use owl_resolve::ir::{BodyId, Builtin, LengthConstant, MemberId, Slice, Sort};
use owl_resolve::suite::Group;
use rustc_hash::FxHashSet;

use super::encode::{Encoder, WEIGHTLESS, range_shape, size};
use super::lemmas::Lemmas;
use super::selection::Distant;
use crate::env::Entry;
use crate::hkdf::{SHORTEST_BLOCK, unpadded};
use crate::term::*;

const FEW_PIECES: usize = 16;
const MOST_PIECES: usize = 64;
/// A first try unfolds definitions inside definitions only this deep.
const FEW_UNFOLDINGS: usize = 12;

/// The sorts and fixed symbols, and what is known of the sizes.
pub fn signature() -> String {
    let mut text = include_str!("theories/signature.smt2").to_owned();
    for length in LengthConstant::all() {
        let least = if length == LengthConstant::Nonce { 32 } else { 1 };
        let _ = writeln!(text, "(declare-const {0} Int)(assert (>= {0} {least}))", size(length));
    }
    text + include_str!("theories/numbers.smt2") + include_str!("theories/equality.smt2")
}

/// Something whose axioms are given once.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Topic {
    /// A file of axioms.
    Theory(Theory),
    /// Everything that this term leads to.
    Term(Term),
    /// What is known of one symbol of the program.
    Symbol(Symbol),
    /// One that a declaration added.
    Axiom(Prop),
    /// What the lemmas say of one hash or slice.
    Output(Value),
    /// One with too many pieces to try every way of bracketing them.
    LongConcatenation,
}

/// A symbol of the program that has axioms of its own.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Symbol {
    Name {
        id: MemberId,
        indices: usize,
    },
    TypeLabel(MemberId),
    Kdf(&'static Slice),
    Predicate(MemberId),
    /// By its meaning.
    Defined(Bind<Prop>),
    InOdh(BodyId),
    Literal(Value),
    /// A function without arguments.
    Constant(Func),
    /// By its shape.
    Range(Label),
}

impl Symbol {
    fn of(term: Term) -> Option<Self> {
        Some(match term {
            Term::Name(name) => {
                name.as_declared().map(|(id, indices)| Self::Name { id, indices: indices.len() })?
            }
            Term::Label(label) => match *label.kind() {
                LabelKind::OfType { id } => Self::TypeLabel(id),
                LabelKind::Range { .. } => Self::Range(range_shape(label).0),
                _ => return None,
            },
            Term::Value(value) => match value.kind() {
                ValueKind::Gkdf { slice, .. } => Self::Kdf(slice),
                ValueKind::Bytes { .. } => Self::Literal(value),
                ValueKind::Apply {
                    func: func @ (Func::None | Func::Uninterpreted(_)),
                    args,
                    ..
                } if args.is_empty() => Self::Constant(*func),
                _ => return None,
            },
            Term::Prop(prop) => match *prop.kind() {
                PropKind::Predicate { id, .. } => Self::Predicate(id),
                PropKind::Defined { meaning, .. } => Self::Defined(meaning),
                PropKind::InOdh { module, .. } => Self::InOdh(module),
                _ => return None,
            },
            Term::Index(_) | Term::Locality(_) | Term::NameType(_) | Term::Type(_) => return None,
        })
    }
}

/// A group of fixed symbols, with a file of axioms.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Theory {
    Booleans,
    Concatenation,
    Xor,
    Hash,
    Tags,
    Names,
    Groups,
    Order,
    Top,
    Collisions,
    Cross,
    Depth,
}

impl Theory {
    fn axioms(self, group: Group) -> &'static str {
        match self {
            Self::Booleans => include_str!("theories/booleans.smt2"),
            Self::Concatenation => include_str!("theories/concatenation.smt2"),
            Self::Xor => include_str!("theories/xor.smt2"),
            Self::Hash => include_str!("theories/hash.smt2"),
            Self::Tags => include_str!("theories/tags.smt2"),
            Self::Names => include_str!("theories/names.smt2"),
            Self::Groups => match group {
                Group::PrimeOrder => {
                    concat!(
                        include_str!("theories/groups.smt2"),
                        include_str!("theories/prime_order.smt2")
                    )
                }
                Group::X25519 => concat!(
                    include_str!("theories/groups.smt2"),
                    include_str!("theories/x25519.smt2")
                ),
            },
            Self::Order => include_str!("theories/order.smt2"),
            Self::Top => include_str!("theories/top.smt2"),
            Self::Collisions => include_str!("theories/collisions.smt2"),
            Self::Cross => include_str!("theories/cross.smt2"),
            Self::Depth => include_str!("theories/depth.smt2"),
        }
    }

    /// Those that speak of the term's outermost form.
    fn behind(term: Term) -> &'static [Theory] {
        match term {
            Term::Value(value) => match *value.kind() {
                ValueKind::Apply { func: Func::Builtin(builtin), .. } => {
                    Self::behind_builtin(builtin)
                }
                ValueKind::Apply { func: Func::Variant(..) | Func::IsVariant(..), .. } => {
                    &[Self::Tags]
                }
                ValueKind::Get { .. } | ValueKind::GetPublicKey { .. } => &[Self::Names],
                _ => &[],
            },
            Term::Prop(prop) if matches!(prop.kind(), PropKind::Flows { target, .. } if !target.is_adv()) => {
                &[Self::Order]
            }
            Term::Label(label) => match label.kind() {
                LabelKind::OfType { .. } | LabelKind::Range { .. } => &[Self::Order],
                LabelKind::Top => &[Self::Order, Self::Top],
                LabelKind::Adv
                | LabelKind::Ghost
                | LabelKind::OfName { .. }
                | LabelKind::Join { .. } => &[],
            },
            _ => &[],
        }
    }

    fn behind_builtin(builtin: Builtin) -> &'static [Theory] {
        use Builtin::*;
        use owl_resolve::ir::PublicKey::DhPk;
        match builtin {
            And | Eq => &[Self::Booleans],
            Concat => &[Self::Concatenation],
            Xor => &[Self::Xor],
            Crh => &[Self::Hash],
            KdfDepth => &[Self::Depth],
            IsSome | IsNone => &[Self::Tags],
            IsGroupElem | PublicKey(DhPk) | DhCombine => &[Self::Groups],
            BothFacts | Not | Plus | Mult | Zero | CipherLen | PkCipherLen | Length
            | CheckNonce | PublicKey(_) => &[],
        }
    }
}

/// Writes the assertions that a term needs and the solver lacks.
pub struct Loader<'a> {
    /// Writes the terms.
    pub encoder: Encoder<'a>,
    /// Which Diffie-Hellman axioms are given.
    pub group: Group,
    /// What the solver has been given.
    pub loaded: &'a mut FxHashSet<Topic>,
    /// What this loader adds to `loaded`.
    pub added: &'a mut Vec<Topic>,
    /// The commands written so far.
    pub assertions: String,
    /// Present if facts and axioms may be left out.
    pub distant: Option<&'a Distant>,
    /// How many distant facts led here.
    pub hops: usize,
    /// How many definitions led here.
    pub unfoldings: usize,
    /// Set when an axiom is left out.
    pub has_left_out: &'a mut bool,
    /// Whether the lemmas are given too.
    pub lemmas: Lemmas,
    /// Set when one is not given, though it could be.
    pub has_met_lemma: &'a mut bool,
}

/// The innermost bound variables, outermost first: some indices, and then some values.
fn bound(indices: usize, values: usize) -> (Vec<Index>, Vec<Value>) {
    let (all, values) = ((indices + values) as u32, values as u32);
    ((values..all).rev().map(Index::bound).collect(), (0..values).rev().map(Value::bound).collect())
}

fn bound_inputs() -> KdfInputs {
    [2, 1, 0].map(Value::bound).into()
}

impl Loader<'_> {
    /// Whether the solver lacks it so far. The caller must then give it.
    pub(super) fn is_new(&mut self, topic: Topic) -> bool {
        let is_new = self.loaded.insert(topic);
        self.added.extend(is_new.then_some(topic));
        is_new
    }

    /// Asserts a closed proposition, and loads nothing for it.
    pub fn assert(&mut self, prop: Prop) {
        let text = self.encoder.prop(prop);
        let _ = writeln!(self.assertions, "(assert {text})");
    }

    /// Asserts a closed proposition, with all that it needs.
    pub fn give(&mut self, prop: Prop) {
        self.closed(&[], |this| {
            this.load(prop.into());
            this.assert(prop);
        });
    }

    /// The declared axioms about a name or type; for `None`, those about none.
    pub fn load_axioms(&mut self, subject: Option<MemberId>) {
        let scope = self.encoder.scope;
        // A common name does not bring in the axioms that a less common one would.
        let is_selective = self.distant.is_some() && scope.is_common(subject);
        for axiom in scope.axioms_about(subject) {
            if is_selective && axiom.subjects.iter().any(|&other| !scope.is_common(other)) {
                *self.has_left_out = true;
            } else if self.is_new(Topic::Axiom(axiom.prop)) {
                self.give(axiom.prop);
                self.give_one_key(axiom.prop);
            }
        }
    }

    /// Any one index. Z3 instantiates an axiom only at terms that it has met, and a def may never
    /// name a key of a family through which a secret falls. So some instances are given at this
    /// index. Each follows from an axiom that the solver has, and so adds no assumption.
    fn some_index(&mut self) -> String {
        self.encoder.symbol("some-index", "", "I", &[])
    }

    /// For `forall s, r. [n<s>] <= [k<s, r>]`: the instance at some `r`, which `n<s>` triggers.
    fn give_one_key(&mut self, axiom: Prop) {
        let (mut flow, mut count) = (axiom, 0);
        while let PropKind::Forall { sort: Sort::Index, body } = *flow.kind() {
            (flow, count) = (body.body, count + 1);
        }
        let PropKind::Flows { atom, .. } = *flow.kind() else { return };
        let (indices, in_secret) = (bound(count, 0).0, range_shape(atom).1);
        let (kept, fixed): (Vec<_>, Vec<_>) =
            (0..count).partition(|&position| in_secret.contains(&indices[position].into()));
        if fixed.is_empty() {
            return;
        }
        self.closed(&vec![Sort::Index; count], |this| {
            let index = this.some_index();
            let fixed = fixed.iter().map(|position| format!("(q{position} {index})"));
            let kept = String::from_iter(kept.iter().map(|position| format!("(q{position} I)")));
            let mut text =
                format!("(let ({}) {})", String::from_iter(fixed), this.encoder.prop(flow));
            if !kept.is_empty() {
                text = format!("(forall ({kept}) {text})");
            }
            let _ = writeln!(this.assertions, "(assert {text})");
        });
    }

    /// Gives its axioms, and says whether the solver lacked them.
    pub(super) fn load_theory(&mut self, theory: Theory) -> bool {
        let is_new = self.is_new(Topic::Theory(theory));
        self.assertions.extend(is_new.then(|| theory.axioms(self.group)));
        is_new
    }

    /// Asserts the axioms of each symbol that the term leads to.
    pub fn load(&mut self, term: Term) {
        // The sorts of an open term's variables depend on where it stands, so it is looked at each
        // time.
        if term.is_closed() && !self.is_new(Topic::Term(term)) {
            return;
        }
        for &theory in Theory::behind(term) {
            self.load_theory(theory);
        }
        self.load_lemmas(term);
        if let Some(symbol) = Symbol::of(term).filter(|&symbol| self.is_new(Topic::Symbol(symbol)))
        {
            self.load_symbol(symbol);
        }
        if let Term::Value(value) = term
            && value.is_closed()
            && value.as_concat().is_some()
        {
            self.concatenation(value);
        }
        if let Some((distant, variable)) =
            self.distant.zip(term.as_free()).filter(|_| self.hops < 2)
        {
            self.hops += 1;
            distant.about(variable).iter().for_each(|&prop| self.give(prop));
            self.hops -= 1;
        }
        self.load_parts(term);
    }

    /// The solver sees neither a function's parameters nor the type of a derived name.
    fn load_parts(&mut self, term: Term) {
        let (parts, binder) = match term {
            Term::Value(value) if let ValueKind::Apply { args, .. } = value.kind() => {
                (args.terms(), None)
            }
            Term::Name(name) if let Some((_, inputs)) = name.as_derived() => (inputs.terms(), None),
            Term::Prop(prop)
                if let PropKind::Forall { sort, .. } | PropKind::Exists { sort, .. } =
                    prop.kind() =>
            {
                (term.parts(), Some(*sort))
            }
            Term::Prop(prop) if let PropKind::Defined { indices, args, .. } = prop.kind() => {
                ([indices.terms(), args.terms()].concat(), None)
            }
            Term::Label(label) if let LabelKind::Range { sort, .. } = label.kind() => {
                (term.parts(), Some(*sort))
            }
            _ => (term.parts(), None),
        };
        let outer = self.encoder.binders.len();
        self.encoder.binders.extend(binder);
        parts.into_iter().for_each(|part| self.load(part));
        self.encoder.binders.truncate(outer);
    }

    fn load_symbol(&mut self, symbol: Symbol) {
        match symbol {
            Symbol::Name { id, indices } => self.name(id, indices),
            Symbol::TypeLabel(id) => {
                self.assert(Label::adv().flows_to(Label::of_type(id)));
                self.load_axioms(Some(id));
            }
            Symbol::Kdf(slice) => self.kdf(slice),
            Symbol::Predicate(id) => self.predicate(id),
            Symbol::Defined(meaning) => self.unfold(meaning),
            Symbol::InOdh(module) => {
                let (uses, total) = self.encoder.scope.odh(module);
                // Nothing is known of it until the last `odh` of its module, so its meaning never
                // changes.
                if uses.len() == total {
                    let meaning = Prop::any(uses.iter().map(|declared| declared.prop.body));
                    self.define(&[Sort::Bytes; 3], Prop::in_odh(module, bound_inputs()), meaning);
                }
            }
            Symbol::Literal(value) => self.literal(value),
            Symbol::Constant(func) => {
                self.assert(Prop::new(PropKind::Constant {
                    value: Value::apply(func, Params::none(), &[]),
                }));
            }
            Symbol::Range(shape) => self.range(shape),
        }
    }

    /// A literal knows its length and its number, and so differs from every other.
    fn literal(&mut self, value: Value) {
        let Some(bytes) = value.as_bytes() else { return };
        let (text, number) = (self.encoder.value(value), self.encoder.number(value));
        let facts = format!(
            "(constant {text}) (= (len {text}) {}) (= (literal {text}) {number})",
            bytes.len()
        );
        let _ = writeln!(self.assertions, "(assert (and {facts}))");
        if bytes.len() <= SHORTEST_BLOCK {
            let block = self.encoder.number(Value::bytes(unpadded(bytes)));
            let _ = writeln!(self.assertions, "(assert (= (salt-block {text}) {block}))");
        }
    }

    /// Works under exactly these quantified variables.
    fn closed(&mut self, sorts: &[Sort], work: impl FnOnce(&mut Self)) {
        let outer = std::mem::replace(&mut self.encoder.binders, sorts.to_vec());
        work(self);
        self.encoder.binders = outer;
    }

    /// Asserts `body` for all values of the quantified variables.
    fn assert_for_all(&mut self, body: &str, trigger: &str) {
        let _ = match self.encoder.declarations(0).as_str() {
            "" => writeln!(self.assertions, "(assert {body})"),
            variables => writeln!(
                self.assertions,
                "(assert (forall ({variables}) (! {body} :pattern ({trigger}))))"
            ),
        };
    }

    /// A name knows its declaration and its indices, and so differs from every other.
    fn name(&mut self, id: MemberId, arity: usize) {
        let scope = self.encoder.scope;
        self.closed(&vec![Sort::Index; arity], |this| {
            let name = this.encoder.name(Name::declared(id, &bound(arity, 0).0));
            let mut facts = "true".to_owned();
            if !scope.is_abbreviated(id) {
                let _ = write!(facts, " (drawn {name}) (= (declaration {name}) {})", id.0);
                for position in 0..arity {
                    let index = this.encoder.symbol(
                        &format!("index{position}"),
                        "N",
                        "I",
                        std::slice::from_ref(&name),
                    );
                    let _ = write!(facts, " (= {index} q{position})");
                }
            }
            if let Entry::BaseName { ty, .. } = scope.get(id) {
                let ty = ty.body;
                let _ = write!(facts, " (= (len (val {name})) {})", size(ty.name_length()));
                if ty.keyword() == Keyword::Dh {
                    let _ = write!(facts, " (dh-name {name})");
                }
            }
            this.assert_for_all(&format!("(and {facts})"), &name);
        });
        self.load_axioms(Some(id));
    }

    /// A long one is only said to equal its pieces, bracketed to the right.
    fn concatenation(&mut self, whole: Value) {
        let (mut pieces, mut rest) = (Vec::new(), vec![whole]);
        while pieces.len() + rest.len() < MOST_PIECES
            && let Some(term) = rest.pop()
        {
            match term.as_concat() {
                Some(halves) => rest.extend(halves),
                None => pieces.push(term),
            }
        }
        if pieces.len() + rest.len() > FEW_PIECES {
            self.is_new(Topic::LongConcatenation);
            if pieces.len() + rest.len() < MOST_PIECES {
                let join = |right, left| Value::builtin(Builtin::Concat, &[left, right]);
                pieces
                    .into_iter()
                    .reduce(join)
                    .into_iter()
                    .for_each(|bracketed| self.assert(whole.equals(bracketed)));
            }
        }
    }

    fn kdf(&mut self, slice: &Slice) {
        self.closed(&[Sort::Bytes; 3], |this| {
            let output = this.encoder.value(Value::gkdf(slice, bound_inputs()));
            this.assert_for_all(
                &format!("(= (len {output}) {})", size(slice_length(slice))),
                &output,
            );
            if is_short(slice_length(slice)) {
                return;
            }
            // Keyed by a public key, it is no constant.
            let output = output.replace(" q1 ", " (dhpk (val n)) ");
            let axiom =
                format!("(! (=> (dh-name n) (not (constant {output}))) :pattern ({output}))");
            let _ = writeln!(this.assertions, "(assert (forall ((q0 B) (n N) (q2 B)) {axiom}))");
        });
    }

    fn predicate(&mut self, id: MemberId) {
        if let &Entry::Predicate(definition) = self.encoder.scope.get(id) {
            let (indices, args) = bound(definition.indices, definition.values);
            let sorts = [vec![Sort::Index; indices.len()], vec![Sort::Bytes; args.len()]].concat();
            let head =
                Prop::new(PropKind::Predicate { id, indices: indices.into(), args: args.into() });
            self.define(&sorts, head, definition.body);
        }
    }

    /// It stands only where it is assumed, so the solver needs only what follows from it.
    fn unfold(&mut self, meaning: Bind<Prop>) {
        if self.distant.is_some() && self.unfoldings >= FEW_UNFOLDINGS {
            *self.has_left_out = true;
            return;
        }
        let (indices, args) = bound(meaning.indices, meaning.values);
        let sorts = [vec![Sort::Index; indices.len()], vec![Sort::Bytes; args.len()]].concat();
        let head =
            Prop::new(PropKind::Defined { meaning, indices: indices.into(), args: args.into() });
        self.unfoldings += 1;
        self.closed(&sorts, |this| {
            let (head, body) = (this.encoder.prop(head), this.encoder.prop(meaning.body));
            this.assert_for_all(&format!("(=> {head} {body}) {WEIGHTLESS}"), &head);
            this.load(meaning.body.into());
        });
        self.unfoldings -= 1;
    }

    fn define(&mut self, sorts: &[Sort], head: Prop, meaning: Prop) {
        self.closed(sorts, |this| {
            let (head, body) = (this.encoder.prop(head), this.encoder.prop(meaning));
            this.assert_for_all(&format!("(= {head} {body})"), &head);
            this.load(meaning.into());
        });
    }

    /// A range label is above each of its instances.
    fn range(&mut self, shape: Label) {
        let LabelKind::Range { sort, atom } = *shape.kind() else { return };
        let (_, mut params) = range_shape(shape);
        params.sort_by_key(|param| std::cmp::Reverse(param.distance()));
        let sorts: Vec<_> = params.into_iter().map(Variable::sort).collect();
        self.closed(&sorts, |this| {
            let above = this.encoder.label(shape);
            this.encoder.binders.push(sort);
            let instance = this.encoder.label(atom.body);
            let variables = this.encoder.declarations(0);
            let _ = writeln!(
                this.assertions,
                "(assert (forall ({variables}) (flows {instance} {above})))"
            );
            this.encoder.binders.pop();
            if sort == Sort::Index {
                let (last, index) = (sorts.len(), this.some_index());
                let one = format!("(let ((q{last} {index})) (flows {instance} {above}))");
                this.assert_for_all(&one, &above);
            }
        });
    }
}
