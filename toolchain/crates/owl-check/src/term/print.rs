//! Terms as Owl text, in the user's own names.

use owl_resolve::ir::{Builtin, Kind, LengthConstant, MemberId, Slice, Sort, Strictness};

use super::{Func, KeyKind, Op, Term, VarKind};
use crate::context::Context;
use crate::env::{Entry, Scope};

/// How many formers one text may show. Shared terms can be exponentially long when written out.
const ROOM: usize = 150;

pub struct Printer<'a> {
    scope: Scope<'a, 'a>,
    context: &'a Context<'a>,
    binders: Vec<String>,
    room: usize,
    /// The path of the member in whose text the terms are to stand.
    within: &'a str,
}

impl<'a> Printer<'a> {
    pub fn new(scope: Scope<'a, 'a>, context: &'a Context<'a>) -> Self {
        Self { scope, context, binders: Vec::new(), room: ROOM, within: "" }
    }

    /// Shows paths as the text of this member has to spell them: without the modules around it.
    pub fn within(self, member: MemberId) -> Self {
        Self { within: self.scope.path(member), ..self }
    }

    pub fn show(&mut self, term: Term) -> String {
        if self.room == 0 {
            return "…".to_owned();
        }
        self.room -= 1;
        let value = self.value(term).or_else(|| self.name(term)).or_else(|| self.label(term));
        value.or_else(|| self.prop(term)).unwrap_or_else(|| self.ty(term))
    }

    fn path(&self, id: MemberId) -> &'a str {
        let path = self.scope.path(id);
        let mut modules = self.within.rmatch_indices('.').map(|(dot, _)| &self.within[..=dot]);
        modules.find_map(|module| path.strip_prefix(module)).unwrap_or(path)
    }

    fn list(&mut self, terms: &[Term], separator: &str) -> String {
        terms.iter().map(|&term| self.show(term)).collect::<Vec<_>>().join(separator)
    }

    fn call(&mut self, function: &str, args: &[Term]) -> String {
        format!("{function}({})", self.list(args, ", "))
    }

    fn indices(&mut self, indices: &[Term], sessions: usize) -> String {
        match indices.split_at(sessions.min(indices.len())) {
            ([], []) => String::new(),
            (sessions, []) => format!("<{}>", self.list(sessions, ",")),
            (sessions, parties) => format!("<{}@{}>", self.list(sessions, ","), self.list(parties, ",")),
        }
    }

    /// Names the binders of a `Bind`, and shows its body.
    fn under(&mut self, bind: Term, stem: &str) -> (String, String) {
        let outer = self.binders.len();
        for _ in 0..bind.binders() {
            let taken = |name: &String| self.binders.contains(name) || self.context.has_variable_named(name);
            let name = (0..).map(|n| if n == 0 { stem.to_owned() } else { format!("{stem}{n}") }).find(|n| !taken(n));
            self.binders.extend(name);
        }
        let body = self.show(bind.args()[0]);
        (self.binders.split_off(outer).join(" "), body)
    }

    /// In parentheses unless it is delimited already.
    fn operand(&mut self, term: Term) -> String {
        let text = self.show(term);
        let is_compound = match term.op() {
            Op::Apply(Func::Builtin(builtin)) => infix(*builtin).is_some(),
            Op::Flows => !is_corruption(term),
            op => matches!(op, Op::And | Op::Or | Op::Implies | Op::Forall(_) | Op::Exists(_) | Op::Refined | Op::If),
        };
        if is_compound { format!("({text})") } else { text }
    }

    fn binary(&mut self, left: Term, operator: &str, right: Term) -> String {
        format!("{} {operator} {}", self.operand(left), self.operand(right))
    }

    fn value(&mut self, term: Term) -> Option<String> {
        if let Some(name) = self.context.alias_of(term) {
            return Some(name.to_owned());
        }
        Some(match term.view() {
            (&Op::Free(level, kind), _) => match self.context.variable(level).map_or("", |variable| variable.name) {
                "" if kind == VarKind::Value => "<the value>".to_owned(),
                "" => format!("i{level}"),
                name => name.to_owned(),
            },
            (&Op::Bound(index), _) => self.binders.iter().rev().nth(index as usize).cloned().unwrap_or("_".to_owned()),
            (Op::UnitValue, _) => "()".to_owned(),
            (Op::BoolValue(value), _) => value.to_string(),
            (Op::Int(value), _) => value.to_string(),
            (Op::Bytes(bytes), _)
                if bytes.len() > 2
                    && bytes.iter().all(|byte| byte.is_ascii_alphanumeric() || b" -_.".contains(byte)) =>
            {
                format!("\"{}\"", bytes.escape_ascii())
            }
            (Op::Bytes(bytes), _) => bytes.iter().fold("0x".to_owned(), |text, byte| text + &format!("{byte:02x}")),
            (Op::Length(length), _) => format!("|{}|", length.spelling()),
            (Op::Get, name) => self.call("get", name),
            (Op::GetVk, name) => self.call("get_vk", name),
            (Op::GetEncPk, name) => self.call("get_encpk", name),
            (Op::Payload, value) => self.call("payload", value),
            (Op::Gkdf(slice), inputs) => self.call(&format!("gkdf<{}>", row(slice)), inputs),
            (&Op::Apply(func), [_, args @ ..]) => match (func, args) {
                (Func::Builtin(builtin), &[left, right]) if infix(builtin).is_some() => {
                    self.binary(left, infix(builtin)?, right)
                }
                _ => self.call(&self.function(func), args),
            },
            _ => return None,
        })
    }

    fn function(&self, func: Func) -> String {
        let part = |id, position: usize| match self.scope.get(id) {
            Entry::Struct(declared) => declared.field_names[position].clone(),
            Entry::Enum(declared) => declared.variants[position].name.clone(),
            _ => String::new(),
        };
        match func {
            Func::Builtin(builtin) => spelling(builtin).to_owned(),
            Func::Some => "Some".to_owned(),
            Func::None => "None".to_owned(),
            Func::Uninterpreted(id) | Func::Construct(id) => self.path(id).to_owned(),
            Func::Project(id, position) | Func::Variant(id, position) => part(id, position),
            Func::IsVariant(id, position) => part(id, position) + "?",
        }
    }

    fn name(&mut self, term: Term) -> Option<String> {
        Some(match term.view() {
            (&Op::Declared(id), indices) => {
                format!("{}{}", self.path(id), self.indices(indices, self.scope.sessions(id)))
            }
            (Op::Derived(slice), [_, inputs @ ..]) => self.call(&format!("KDF<{}; …>", row(slice)), inputs),
            (Op::Dh | Op::Nonce(_) | Op::Kdf | Op::DualKdf, _) => term.keyword().to_owned(),
            (Op::Key(_) | Op::Aead(_), &[payload, ..]) => format!("{} {}", term.keyword(), self.operand(payload)),
            (Op::Output(Strictness::Strict), &[output]) => format!("strict {}", self.show(output)),
            (Op::Output(Strictness::Public), &[output]) => format!("public {}", self.show(output)),
            (Op::Output(_) | Op::List | Op::Case, terms) => self.list(terms, ", "),
            _ => return None,
        })
    }

    fn label(&mut self, term: Term) -> Option<String> {
        Some(match term.view() {
            (Op::Adv, _) => "adv".to_owned(),
            (Op::Top, _) => "top".to_owned(),
            (Op::GhostLabel, _) => "ghost".to_owned(),
            (Op::LabelOf, &[name]) => format!("[{}]", self.show(name)),
            (&Op::TypeLabel(id), _) => format!("#{}#", self.path(id)),
            (Op::Join, []) => "static".to_owned(),
            (Op::Join, atoms) => self.list(atoms, " /\\ "),
            (&Op::Range(sort), &[bind]) => {
                let (binder, body) = self.under(bind, stem(sort));
                format!("(/\\_{binder} {body})")
            }
            _ => return None,
        })
    }

    fn prop(&mut self, term: Term) -> Option<String> {
        Some(match term.view() {
            (Op::True, _) => "True".to_owned(),
            (Op::False, _) => "False".to_owned(),
            (Op::Not, &[inner]) => match inner.view() {
                (Op::Flows, &[atom, _]) if is_corruption(inner) => self.call("sec", atom.args()),
                (Op::Equal, &[left, right]) => self.binary(left, "!=", right),
                (Op::SameIndex, &[left, right]) => self.binary(left, "!=idx", right),
                _ => format!("!{}", self.operand(inner)),
            },
            (Op::And, _) => term.conjuncts().iter().map(|&p| self.operand(p)).collect::<Vec<_>>().join(" /\\ "),
            (Op::Or, &[left, right]) => self.binary(left, "\\/", right),
            (Op::Implies, &[left, right]) => self.binary(left, "==>", right),
            (Op::Equal, &[left, right]) => self.binary(left, "==", right),
            (Op::SameIndex, &[left, right]) => self.binary(left, "=idx", right),
            (Op::Flows, &[atom, _]) if is_corruption(term) => self.call("corr", atom.args()),
            (Op::Flows, &[left, right]) => self.binary(left, "<=", right),
            (op @ &(Op::Forall(sort) | Op::Exists(sort)), &[bind]) => {
                let (binder, body) = self.under(bind, stem(sort));
                let quantifier = if matches!(op, Op::Forall(_)) { "forall" } else { "exists" };
                format!("{quantifier} {binder} : {}. {body}", if sort == Sort::Index { "idx" } else { "bv" })
            }
            (&Op::Happened(id), &[indices, args]) => {
                let def = format!("{}{}", self.path(id), self.indices(indices.args(), self.scope.sessions(id)));
                format!("happened({})", self.call(&def, args.args()))
            }
            (&Op::Predicate(id), &[indices, args]) => {
                format!("{}{}[{}]", self.path(id), self.indices(indices.args(), usize::MAX), self.show(args))
            }
            (Op::InOdh(_), inputs) => self.call("in_odh", inputs),
            (Op::HonestPkEnc, &[name, value]) => format!("honest_pk_enc<{}>({})", self.show(name), self.show(value)),
            (Op::SameSalt, salts) => self.call("same_salt", salts),
            (Op::Drawn, name) => self.call("random", name),
            (Op::Constant, value) => self.call("constant", value),
            (Op::HasTag(tag), &[value]) => format!("tag({}) == {}", self.show(value), tag + 1),
            (Op::Tagged(count), &[value]) => format!("tag({}) <= {count}", self.show(value)),
            _ => return None,
        })
    }

    fn ty(&mut self, term: Term) -> String {
        match term.view() {
            (Op::Bool, &[label]) => format!("Bool<{}>", self.show(label)),
            (Op::Data, &[content, length]) if content == length => format!("Data<{}>", self.show(content)),
            (Op::Data, &[content, length]) => format!("Data<{}, |{}|>", self.show(content), self.show(length)),
            (Op::Sized, &[content, length]) => format!("Data<{}> |{}|", self.show(content), self.show(length)),
            (Op::Const, bytes) => self.call("Const", bytes),
            (Op::Option, &[payload]) => format!("Option {}", self.operand(payload)),
            (Op::Name, name) => self.call("Name", name),
            (Op::Vk, name) => self.call("vk", name),
            (Op::EncPk, name) => self.call("encpk", name),
            (Op::DhPk, name) => self.call("dhpk", name),
            (Op::SharedSecret, names) => self.call("shared_secret", names),
            (Op::Refined, &[base, fact]) => {
                let base = self.operand(base);
                let (binder, fact) = self.under(fact, "v");
                format!("{binder} : {base} {{ {fact} }}")
            }
            (Op::If, &[condition, then, otherwise]) => {
                format!("if {} then {} else {}", self.show(condition), self.operand(then), self.show(otherwise))
            }
            (Op::Packed, &[bind]) => {
                let (binder, body) = self.under(bind, "i");
                format!("exists {binder}. {body}")
            }
            (&Op::Named(id), []) => self.path(id).to_owned(),
            (&Op::Named(id), indices) => format!("{}<idx {}>", self.path(id), self.list(indices, ", idx ")),
            (op, _) => format!("{op:?}"),
        }
    }
}

impl Term {
    /// The word that starts this name type.
    pub fn keyword(self) -> &'static str {
        match self.op() {
            Op::Nonce(_) => "nonce",
            Op::Key(KeyKind::Enc) => "enckey",
            Op::Key(KeyKind::Mac) => "mackey",
            Op::Key(KeyKind::Pke) => "pkekey",
            Op::Key(KeyKind::Sig) => "sigkey",
            Op::Aead(_) => "st_aead",
            Op::Kdf => "kdf",
            Op::DualKdf => "dualkdf",
            _ => "DH",
        }
    }

    /// The name, if this proposition is `corr(name)`.
    pub fn corrupted_name(self) -> Option<Term> {
        is_corruption(self).then(|| self.args()[0].args()[0])
    }

    /// This type without the refinements that only say which value an operand is.
    pub fn without_identities(self) -> Term {
        match self.view() {
            (Op::Refined, &[base, fact]) => {
                let is_identity = |p: &Term| p.is(&Op::Equal) && p.args()[0].is(&Op::Bound(0));
                let rest = Term::all(fact.args()[0].conjuncts().into_iter().filter(|p| !is_identity(p)));
                let base = base.without_identities();
                if rest.is(&Op::True) { base } else { Op::Refined.of(&[base, Op::Bind(1).of(&[rest])]) }
            }
            (Op::If, &[p, then, otherwise]) => {
                Op::If.of(&[p, then.without_identities(), otherwise.without_identities()])
            }
            (Op::Option, &[payload]) => payload.without_identities().option(),
            _ => self,
        }
    }
}

fn is_corruption(prop: Term) -> bool {
    matches!(prop.view(), (Op::Flows, &[atom, target]) if atom.is(&Op::LabelOf) && target.is(&Op::Adv))
}

fn stem(sort: Sort) -> &'static str {
    if sort == Sort::Index { "i" } else { "x" }
}

fn row(slice: &Slice) -> String {
    let kind = |kind: &Kind| match kind {
        Kind::Nonce(length) if *length != LengthConstant::Nonce => format!("nonce |{}|", length.spelling()),
        _ => kind.length().spelling().to_owned(),
    };
    format!("{}; {}", slice.kinds.iter().map(kind).collect::<Vec<_>>().join(" || "), slice.pick)
}

fn infix(builtin: Builtin) -> Option<&'static str> {
    use Builtin::{And, BothFacts, Concat, Mult, Plus};
    matches!(builtin, And | BothFacts | Plus | Mult | Concat).then(|| spelling(builtin))
}

fn spelling(builtin: Builtin) -> &'static str {
    match builtin {
        Builtin::And => "&&",
        Builtin::BothFacts => "&&&",
        Builtin::Not => "!",
        Builtin::Plus => "+",
        Builtin::Mult => "*",
        Builtin::Concat => "++",
        Builtin::Zero => "zero",
        Builtin::Xor => "xor",
        Builtin::Crh => "crh",
        Builtin::CipherLen => "cipherlen",
        Builtin::PkCipherLen => "pk_cipherlen",
        Builtin::Length => "length",
        Builtin::Eq => "eq",
        Builtin::CheckNonce => "checknonce",
        Builtin::IsGroupElem => "is_group_elem",
        Builtin::IsSome => "Some?",
        Builtin::IsNone => "None?",
        Builtin::Vk => "vk",
        Builtin::EncPk => "enc_pk",
        Builtin::DhPk => "dhpk",
        Builtin::DhCombine => "dh_combine",
    }
}
