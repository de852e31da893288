//! The axioms behind each symbol. A solver is given only those that its facts and goals lead to.

use std::fmt::Write;

use owl_resolve::ir::{Builtin, LengthConstant, MemberId, Slice, Sort};
use owl_resolve::suite::Group;
use rustc_hash::FxHashSet;

use super::encode::{Encoder, size};
use super::selection::Distant;
use crate::env::Entry;
use crate::rules::lemmas::is_short;
use crate::rules::salts::{SHORTEST_BLOCK, unpadded};
use crate::term::{Func, Op, Term};

const FEW_PIECES: usize = 16;
const MOST_PIECES: usize = 64;

/// The sorts and fixed symbols, and what is known of the sizes.
pub fn signature() -> String {
    let mut text = include_str!("theories/signature.smt2").to_owned();
    for (length, _) in LengthConstant::ALL {
        let least = if length == LengthConstant::Nonce { 32 } else { 1 };
        let _ = writeln!(text, "(declare-const {0} Int)(assert (>= {0} {least}))", size(length));
    }
    text + include_str!("theories/numbers.smt2") + include_str!("theories/equality.smt2")
}

/// Something whose axioms are given once.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Topic {
    Theory(Theory),
    /// Everything that this term leads to.
    Term(Term),
    /// The axioms of the symbol that this term stands for.
    Symbol(Term),
    Axiom(Term),
    /// One with too many pieces to try every way of bracketing them.
    LongConcatenation,
}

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
                    concat!(include_str!("theories/groups.smt2"), include_str!("theories/prime_order.smt2"))
                }
                Group::X25519 => concat!(include_str!("theories/groups.smt2"), include_str!("theories/x25519.smt2")),
            },
            Self::Order => include_str!("theories/order.smt2"),
            Self::Top => include_str!("theories/top.smt2"),
        }
    }

    fn behind(term: Term) -> &'static [Theory] {
        use Builtin::{And, Concat, Crh, DhCombine, DhPk, Eq, IsGroupElem, IsNone, IsSome, Xor};
        match term.op() {
            Op::Apply(Func::Builtin(And | Eq)) => &[Self::Booleans],
            Op::Apply(Func::Builtin(Concat)) => &[Self::Concatenation],
            Op::Apply(Func::Builtin(Xor)) => &[Self::Xor],
            Op::Apply(Func::Builtin(Crh)) => &[Self::Hash],
            Op::Apply(Func::Builtin(IsSome | IsNone) | Func::Variant(..) | Func::IsVariant(..)) => &[Self::Tags],
            Op::Apply(Func::Builtin(IsGroupElem | DhPk | DhCombine)) => &[Self::Groups],
            Op::Get | Op::GetVk | Op::GetEncPk => &[Self::Names],
            Op::Flows if !term.args()[1].is(&Op::Adv) => &[Self::Order],
            Op::TypeLabel(_) | Op::Range(_) => &[Self::Order],
            Op::Top => &[Self::Order, Self::Top],
            _ => &[],
        }
    }
}

/// Writes the assertions that a term needs and the solver lacks.
pub struct Loader<'a> {
    pub encoder: Encoder<'a>,
    pub group: Group,
    pub loaded: &'a mut FxHashSet<Topic>,
    /// What this loader adds to `loaded`.
    pub added: &'a mut Vec<Topic>,
    pub assertions: String,
    /// Present if facts and axioms may be left out.
    pub distant: Option<&'a Distant>,
    /// How many distant facts led here.
    pub hops: usize,
    pub has_left_out: &'a mut bool,
}

/// The innermost `count` bound variables, outermost first.
fn bound(count: usize) -> Vec<Term> {
    (0..count as u32).rev().map(|index| Op::Bound(index).leaf()).collect()
}

impl Loader<'_> {
    fn is_new(&mut self, topic: Topic) -> bool {
        let is_new = self.loaded.insert(topic);
        self.added.extend(is_new.then_some(topic));
        is_new
    }

    pub fn assert(&mut self, prop: Term) {
        let text = self.encoder.prop(prop);
        let _ = writeln!(self.assertions, "(assert {text})");
    }

    /// Asserts a closed proposition, with all that it needs.
    pub fn give(&mut self, prop: Term) {
        self.closed(&[], |this| {
            this.load(prop);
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
            }
        }
    }

    pub fn load(&mut self, term: Term) {
        // The sorts of an open term's variables depend on where it stands, so it is looked at each time.
        if term.is_closed() && !self.is_new(Topic::Term(term)) {
            return;
        }
        for &theory in Theory::behind(term) {
            if self.is_new(Topic::Theory(theory)) {
                self.assertions.push_str(theory.axioms(self.group));
            }
        }
        self.load_symbol(term);
        if term.is_closed() && term.builtin(Builtin::Concat).is_some() {
            self.concatenation(term);
        }
        if let Some(distant) = self.distant.filter(|_| term.var_kind().is_some() && self.hops < 2) {
            self.hops += 1;
            distant.about(term).iter().for_each(|&prop| self.give(prop));
            self.hops -= 1;
        }
        match term.view() {
            (&(Op::Forall(sort) | Op::Exists(sort) | Op::Range(sort)), &[bind]) => {
                self.encoder.binders.push(sort);
                self.load(bind.args()[0]);
                self.encoder.binders.pop();
            }
            (Op::Apply(_) | Op::Derived(_), [_, args @ ..]) | (_, args) => {
                args.iter().for_each(|&arg| self.load(arg));
            }
        }
    }

    fn load_symbol(&mut self, term: Term) {
        if let Op::Range(sort) = *term.op() {
            return self.range(term, sort);
        }
        let is_constant =
            matches!(term.view(), (Op::Apply(Func::None | Func::Uninterpreted(_)), [_]) | (Op::Bytes(_), _));
        let has_axioms =
            matches!(term.op(), Op::Declared(_) | Op::TypeLabel(_) | Op::Gkdf(_) | Op::Predicate(_) | Op::InOdh(_));
        if !(is_constant || has_axioms) || !self.is_new(Topic::Symbol(term.op().clone().leaf())) {
            return;
        }
        match term.view() {
            (&Op::Declared(id), indices) => self.name(id, indices.len()),
            (&Op::TypeLabel(id), _) => {
                self.assert(Term::adv().flows_to(term));
                self.load_axioms(Some(id));
            }
            (Op::Gkdf(slice), _) => self.kdf(slice),
            (&Op::Predicate(id), &[indices, args]) => self.predicate(id, indices.args().len(), args.args().len()),
            (&Op::InOdh(body), _) => {
                let (uses, total) = self.encoder.scope.odh(body);
                // Nothing is known of it until the last `odh` of its body, so its meaning never changes.
                if uses.len() == total {
                    let meaning = Term::any(uses.iter().map(|declared| declared.prop.args()[0]));
                    self.define(&[Sort::Bytes; 3], Op::InOdh(body).of(&bound(3)), meaning);
                }
            }
            (Op::Bytes(bytes), _) => {
                let (text, number) = (self.encoder.value(term), self.encoder.number(term));
                let facts = format!("(constant {text}) (= (len {text}) {}) (= (literal {text}) {number})", bytes.len());
                let _ = writeln!(self.assertions, "(assert (and {facts}))");
                if bytes.len() <= SHORTEST_BLOCK {
                    let block = self.encoder.number(Op::Bytes(unpadded(bytes).into()).leaf());
                    let _ = writeln!(self.assertions, "(assert (= (salt-block {text}) {block}))");
                }
            }
            (&Op::Apply(func), _) => self.assert(Op::Constant.of(&[Term::call(func, &[], &[])])),
            _ => {}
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
            variables => writeln!(self.assertions, "(assert (forall ({variables}) (! {body} :pattern ({trigger}))))"),
        };
    }

    /// A name knows its declaration and its indices, and so differs from every other.
    fn name(&mut self, id: MemberId, arity: usize) {
        let scope = self.encoder.scope;
        self.closed(&vec![Sort::Index; arity], |this| {
            let name = this.encoder.name(Op::Declared(id).of(&bound(arity)));
            let mut facts = "true".to_owned();
            if !scope.is_abbreviated(id) {
                let _ = write!(facts, " (drawn {name}) (= (declaration {name}) {})", id.0);
                for position in 0..arity {
                    let index = this.encoder.symbol(&format!("index{position}"), "N", "I", std::slice::from_ref(&name));
                    let _ = write!(facts, " (= {index} q{position})");
                }
            }
            if let Entry::BaseName { ty, .. } = scope.get(id) {
                let ty = ty.args()[0];
                let _ = write!(facts, " (= (len (val {name})) {})", size(ty.name_length()));
                if ty.is(&Op::Dh) {
                    let _ = write!(facts, " (dh-name {name})");
                }
            }
            this.assert_for_all(&format!("(and {facts})"), &name);
        });
        self.load_axioms(Some(id));
    }

    /// A long one is only said to equal its pieces, bracketed to the right.
    fn concatenation(&mut self, whole: Term) {
        let (mut pieces, mut rest) = (Vec::new(), vec![whole]);
        while pieces.len() + rest.len() < MOST_PIECES
            && let Some(term) = rest.pop()
        {
            match term.builtin(Builtin::Concat) {
                Some(halves) => rest.extend(halves),
                None => pieces.push(term),
            }
        }
        if pieces.len() + rest.len() > FEW_PIECES {
            self.is_new(Topic::LongConcatenation);
            if pieces.len() + rest.len() < MOST_PIECES {
                let join = |right, left| Term::call_builtin(Builtin::Concat, &[left, right]);
                pieces.into_iter().reduce(join).into_iter().for_each(|bracketed| self.assert(whole.equals(bracketed)));
            }
        }
    }

    fn kdf(&mut self, slice: &Slice) {
        self.closed(&[Sort::Bytes; 3], |this| {
            let output = this.encoder.value(Term::gkdf(slice, &bound(3)));
            this.assert_for_all(&format!("(= (len {output}) {})", size(slice.kinds[slice.pick].length())), &output);
            if is_short(slice.kinds[slice.pick].length()) {
                return;
            }
            // Keyed by a public key, it is no constant.
            let output = output.replace(" q1 ", " (dhpk (val n)) ");
            let axiom = format!("(! (=> (dh-name n) (not (constant {output}))) :pattern ({output}))");
            let _ = writeln!(this.assertions, "(assert (forall ((q0 B) (n N) (q2 B)) {axiom}))");
        });
    }

    fn predicate(&mut self, id: MemberId, indices: usize, args: usize) {
        if let Entry::Abbreviation(definition) = self.encoder.scope.get(id) {
            let variables = bound(indices + args);
            let head = Op::Predicate(id).of(&[Op::List.of(&variables[..indices]), Op::List.of(&variables[indices..])]);
            let sorts = [vec![Sort::Index; indices], vec![Sort::Bytes; args]].concat();
            self.define(&sorts, head, definition.args()[0]);
        }
    }

    fn define(&mut self, sorts: &[Sort], head: Term, meaning: Term) {
        self.closed(sorts, |this| {
            let (head, body) = (this.encoder.prop(head), this.encoder.prop(meaning));
            this.assert_for_all(&format!("(= {head} {body})"), &head);
            this.load(meaning);
        });
    }

    /// A range label is above each of its instances.
    fn range(&mut self, range: Term, sort: Sort) {
        let (shape, params) = self.encoder.range_shape(range);
        if !self.is_new(Topic::Symbol(shape)) {
            return;
        }
        let mut sorts: Vec<_> = params.iter().map(|param| param.1).collect();
        self.closed(&sorts.clone(), |this| {
            let range = shape.args()[0];
            let above = this.encoder.label(range);
            sorts.push(sort);
            this.encoder.binders = sorts;
            let instance = this.encoder.label(range.args()[0].args()[0]);
            let variables = this.encoder.declarations(0);
            let _ = writeln!(this.assertions, "(assert (forall ({variables}) (flows {instance} {above})))");
        });
    }
}
