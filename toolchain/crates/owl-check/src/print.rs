//! Terms as Owl text, in the user's own names.

use owl_resolve::ir::{Builtin, Kind, LengthConstant, MemberId, Slice, Sort, Strictness};

use crate::context::Context;
use crate::env::{Entry, Scope};
use crate::term::*;

/// How many forms one text may show. Shared terms can be exponentially long when written out.
const ROOM: usize = 150;
/// The same for the report, which must show what was proved.
const REPORT_ROOM: usize = 5_000;

/// Prints one text.
pub struct Printer<'a> {
    scope: Scope<'a, 'a>,
    context: &'a Context<'a>,
    binders: Vec<String>,
    room: usize,
}

impl<'a> Printer<'a> {
    pub fn new(scope: Scope<'a, 'a>, context: &'a Context<'a>) -> Self {
        Self { scope, context, binders: Vec::new(), room: ROOM }
    }

    /// Cuts off only what nobody would read.
    pub fn at_length(self) -> Self {
        Self { room: REPORT_ROOM, ..self }
    }

    pub fn show(&mut self, term: impl Into<Term>) -> String {
        self.if_room(|this| match term.into() {
            Term::Index(index) => this.index(index),
            Term::Value(value) => this.value(value),
            Term::Locality(locality) => {
                let LocalityKind::Declared { id, indices } = locality.kind();
                this.instance(*id, indices)
            }
            Term::Name(name) => this.name(name),
            Term::NameType(ty) => this.name_type(ty),
            Term::Label(label) => this.label(label),
            Term::Prop(prop) => this.prop(prop),
            Term::Type(ty) => this.ty(ty),
        })
    }

    /// With commas between them.
    pub fn show_all(&mut self, terms: &[impl Sorted]) -> String {
        self.if_room(|this| this.list(terms, ", "))
    }

    /// One entry of a row.
    pub fn show_output(&mut self, strictness: Strictness, ty: NameType) -> String {
        let mark = match strictness {
            Strictness::Strict => "strict ",
            Strictness::Public => "public ",
            Strictness::Unmarked => "",
        };
        self.if_room(|this| format!("{mark}{}", this.show(ty)))
    }

    fn if_room(&mut self, print: impl FnOnce(&mut Self) -> String) -> String {
        if self.room == 0 {
            return "…".to_owned();
        }
        self.room -= 1;
        print(self)
    }

    fn path(&self, id: MemberId) -> &'a str {
        self.scope.path(id)
    }

    fn list(&mut self, terms: &[impl Sorted], separator: &str) -> String {
        terms.iter().map(|&term| self.show(term)).collect::<Vec<_>>().join(separator)
    }

    fn call(&mut self, function: &str, args: &[impl Sorted]) -> String {
        format!("{function}({})", self.list(args, ", "))
    }

    /// A member with its session and party indices.
    fn instance(&mut self, id: MemberId, indices: &[Index]) -> String {
        let indices = indices.iter().map(|&index| self.show(index)).collect();
        instance(self.scope, id, &|id| self.path(id), indices)
    }

    /// Names the one variable that is bound, and shows the body.
    fn under(&mut self, bind: Bind<impl Sorted>, stem: &str) -> (String, String) {
        let is_taken =
            |name: &String| self.binders.contains(name) || self.context.has_variable_named(name);
        let mut names = (0..).map(|n| if n == 0 { stem.to_owned() } else { format!("{stem}{n}") });
        let name = names.find(|name| !is_taken(name)).expect("only so many names are taken");
        self.binders.push(name.clone());
        let body = self.show(bind.body);
        self.binders.pop();
        (name, body)
    }

    /// In parentheses unless it is delimited already.
    fn operand(&mut self, term: impl Sorted) -> String {
        use PropKind::{And, Exists, Flows, Forall, Implies, Or};
        let text = self.show(term);
        let is_compound = match term.into() {
            Term::Value(value) => {
                matches!(*value.kind(), ValueKind::Apply { func, .. } if infix(func).is_some())
            }
            Term::Prop(prop) if prop.corrupted_name().is_none() => {
                matches!(
                    prop.kind(),
                    Flows { .. }
                        | And { .. }
                        | Or { .. }
                        | Implies { .. }
                        | Forall { .. }
                        | Exists { .. }
                )
            }
            Term::Type(ty) => matches!(ty.kind(), TypeKind::Refined { .. } | TypeKind::If { .. }),
            _ => false,
        };
        if is_compound { format!("({text})") } else { text }
    }

    fn binary<T: Sorted>(&mut self, left: T, operator: &str, right: T) -> String {
        format!("{} {operator} {}", self.operand(left), self.operand(right))
    }

    /// `None` if the program has no word for it.
    fn free(&self, level: u32) -> Option<String> {
        self.context
            .slot(level as usize)
            .map(|slot| slot.name.to_owned())
            .filter(|name| !name.is_empty())
    }

    fn bound(&self, distance: u32) -> String {
        self.binders.iter().rev().nth(distance as usize).cloned().unwrap_or("_".to_owned())
    }

    fn index(&self, index: Index) -> String {
        match *index.kind() {
            IndexKind::Free { level, .. } => {
                self.free(level).unwrap_or_else(|| format!("i{level}"))
            }
            IndexKind::Bound { distance } => self.bound(distance),
        }
    }

    fn value(&mut self, value: Value) -> String {
        if let Some(name) = self.context.alias_of(value) {
            return name.to_owned();
        }
        match *value.kind() {
            ValueKind::Free { level } => {
                self.free(level).unwrap_or_else(|| "<the value>".to_owned())
            }
            ValueKind::Bound { distance } => self.bound(distance),
            ValueKind::Unit => "()".to_owned(),
            ValueKind::Bool { value } => value.to_string(),
            ValueKind::Int { value } => value.to_string(),
            ValueKind::Bytes { ref bytes } => literal(bytes),
            ValueKind::Length { constant } => format!("|{}|", constant.spelling()),
            ValueKind::Get { name } => self.call("get", &[name]),
            ValueKind::GetPublicKey { kind, name } => {
                self.call(kind.description().getter.unwrap_or_default(), &[name])
            }
            ValueKind::Payload { of } => self.call("payload", &[of]),
            ValueKind::Gkdf { ref slice, inputs } => {
                self.call(&format!("gkdf<{}>", row(slice)), &inputs.all())
            }
            ValueKind::Apply { func, ref args, .. } => match (infix(func), &args[..]) {
                (Some(operator), &[left, right]) => self.binary(left, operator, right),
                (_, args) => self.call(&self.function(func), args),
            },
        }
    }

    fn function(&self, func: Func) -> String {
        let part = |id, position: usize| match self.scope.get(id) {
            Entry::Struct(declared) => declared.field_names[position].clone(),
            Entry::Enum(declared) => declared.variants[position].name.clone(),
            _ => String::new(),
        };
        match func {
            Func::Builtin(builtin) => builtin.description().word.to_owned(),
            Func::Some => "Some".to_owned(),
            Func::None => "None".to_owned(),
            Func::Uninterpreted(id) | Func::Construct(id) => self.path(id).to_owned(),
            Func::Project(id, position) | Func::Variant(id, position) => part(id, position),
            Func::IsVariant(id, position) => part(id, position) + "?",
        }
    }

    fn name(&mut self, name: Name) -> String {
        match name.kind() {
            NameKind::Declared { id, indices } => self.instance(*id, indices),
            NameKind::Derived { slice, inputs, .. } => {
                self.call(&format!("KDF<{}; …>", row(slice)), &inputs.all())
            }
        }
    }

    fn name_type(&mut self, ty: NameType) -> String {
        if let NameTypeKind::Nonce { length } = *ty.kind() {
            return show_kind(Kind::Nonce(length));
        }
        let keyword = ty.keyword().spelling();
        ty.payload().map_or_else(
            || keyword.to_owned(),
            |payload| format!("{keyword} {}", self.operand(payload)),
        )
    }

    fn label(&mut self, label: Label) -> String {
        match *label.kind() {
            LabelKind::Adv => "adv".to_owned(),
            LabelKind::Top => "top".to_owned(),
            LabelKind::Ghost => "ghost".to_owned(),
            LabelKind::OfName { name } => format!("[{}]", self.show(name)),
            LabelKind::OfType { id } => format!("#{}#", self.path(id)),
            LabelKind::Join { ref atoms } if atoms.is_empty() => "static".to_owned(),
            LabelKind::Join { ref atoms } => self.list(atoms, " /\\ "),
            LabelKind::Range { sort, atom } => {
                let (binder, body) = self.under(atom, stem(sort));
                format!("(/\\_{binder} {body})")
            }
        }
    }

    fn prop(&mut self, prop: Prop) -> String {
        match *prop.kind() {
            PropKind::True => "True".to_owned(),
            PropKind::False => "False".to_owned(),
            PropKind::Not { inner } => match (inner.corrupted_name(), inner.kind()) {
                (Some(name), _) => self.call("sec", &[name]),
                (_, &PropKind::Equal { left, right }) => self.binary(left, "!=", right),
                (_, &PropKind::SameIndex { left, right }) => self.binary(left, "!=idx", right),
                _ => format!("!{}", self.operand(inner)),
            },
            PropKind::And { .. } => prop
                .conjuncts()
                .into_iter()
                .map(|part| self.operand(part))
                .collect::<Vec<_>>()
                .join(" /\\ "),
            PropKind::Or { left, right } if matches!(left.kind(), PropKind::Or { .. }) => {
                format!("{} \\/ {}", self.show(left), self.operand(right))
            }
            PropKind::Or { left, right } => self.binary(left, "\\/", right),
            PropKind::Implies { premise, conclusion } => self.binary(premise, "==>", conclusion),
            PropKind::Equal { left, right } => self.binary(left, "==", right),
            PropKind::SameIndex { left, right } => self.binary(left, "=idx", right),
            PropKind::SameSalt { left, right } => self.call("same_salt", &[left, right]),
            PropKind::Flows { atom, target } => match prop.corrupted_name() {
                Some(name) => self.call("corr", &[name]),
                None => self.binary(atom, "<=", target),
            },
            PropKind::Forall { sort, body } => self.quantifier("forall", sort, body),
            PropKind::Exists { sort, body } => self.quantifier("exists", sort, body),
            PropKind::Happened { def, ref indices, ref args } => {
                let def = self.instance(def, indices);
                format!("happened({})", self.call(&def, args))
            }
            PropKind::Predicate { id, ref indices, ref args } => {
                format!(
                    "{}{}[{}]",
                    self.path(id),
                    in_angles(
                        &Vec::from_iter(indices.iter().map(|&index| self.show(index))),
                        usize::MAX
                    ),
                    self.show_all(args)
                )
            }
            PropKind::Defined { meaning, .. } => self.show(meaning.body),
            PropKind::InOdh { inputs, .. } => self.call("in_odh", &inputs.all()),
            PropKind::Honest { kind, key, ciphertext } => {
                let word = kind.description().honest.unwrap_or_default();
                format!("{word}<{}>({})", self.show(key), self.show(ciphertext))
            }
            PropKind::Constant { value } => self.call("constant", &[value]),
            PropKind::Drawn { name } => self.call("random", &[name]),
            PropKind::HasTag { tag, value } => format!("tag({}) == {}", self.show(value), tag + 1),
            PropKind::Tagged { count, value } => format!("tag({}) <= {count}", self.show(value)),
            PropKind::Known { value, .. } => self.call("known", &[value]),
            PropKind::Mention { .. } => "Mention".to_owned(),
        }
    }

    fn quantifier(&mut self, word: &str, sort: Sort, body: Bind<Prop>) -> String {
        let (binder, body) = self.under(body, stem(sort));
        format!("{word} {binder} : {}. {body}", if sort == Sort::Index { "idx" } else { "bv" })
    }

    fn ty(&mut self, ty: Type) -> String {
        match *ty.kind() {
            TypeKind::Unit => "Unit".to_owned(),
            TypeKind::Ghost => "Ghost".to_owned(),
            TypeKind::Admit => "Admit".to_owned(),
            TypeKind::Bool { label } => format!("Bool<{}>", self.show(label)),
            TypeKind::Data { content, length } if content == length => {
                format!("Data<{}>", self.show(content))
            }
            TypeKind::Data { content, length } => {
                format!("Data<{}, |{}|>", self.show(content), self.show(length))
            }
            TypeKind::Sized { content, length } => {
                format!("Data<{}> |{}|", self.show(content), self.show(length))
            }
            TypeKind::Const { bytes } => self.call("Const", &[bytes]),
            TypeKind::Option { payload } => format!("Option {}", self.operand(payload)),
            TypeKind::Name { name } => self.call("Name", &[name]),
            TypeKind::PublicKey { kind, name } => self.call(kind.description().spelling, &[name]),
            TypeKind::SharedSecret { first, second } => {
                self.call("shared_secret", &[first, second])
            }
            TypeKind::Refined { base, fact } => {
                let base = self.operand(base);
                let (binder, fact) = self.under(fact, "v");
                format!("{binder} : {base} {{ {fact} }}")
            }
            TypeKind::If { condition, then, otherwise } => {
                format!(
                    "if {} then {} else {}",
                    self.show(condition),
                    self.operand(then),
                    self.show(otherwise)
                )
            }
            TypeKind::Exists { body } => {
                let (binder, body) = self.under(body, "i");
                format!("exists {binder}. {body}")
            }
            TypeKind::Named { id, ref indices } if indices.is_empty() => self.path(id).to_owned(),
            TypeKind::Named { id, ref indices } => {
                format!("{}<idx {}>", self.path(id), self.list(indices, ", idx "))
            }
        }
    }
}

/// A member at these indices, as a program writes it.
pub fn instance<'a>(
    scope: Scope,
    id: MemberId,
    path: &dyn Fn(MemberId) -> &'a str,
    mut indices: Vec<String>,
) -> String {
    let sessions = scope.sessions(id).min(indices.len());
    let Some((kind, key)) = scope.secrets_of(id).filter(|_| sessions > 0) else {
        return format!("{}{}", path(id), in_angles(&indices, sessions));
    };
    let (word, number) =
        (kind.description().secrets.unwrap_or_default(), indices.remove(sessions - 1));
    format!("{word}<{}{}, {number}>", path(key), in_angles(&indices, sessions - 1))
}

fn in_angles(indices: &[String], sessions: usize) -> String {
    match indices.split_at(sessions.min(indices.len())) {
        ([], []) => String::new(),
        (sessions, []) => format!("<{}>", sessions.join(",")),
        (sessions, parties) => format!("<{}@{}>", sessions.join(","), parties.join(",")),
    }
}

/// The type without the refinements that only say which value an operand is, or what a constructor
/// made it of.
pub fn without_identities(ty: Type) -> Type {
    match *ty.kind() {
        TypeKind::Refined { base, fact } => {
            let own = Value::bound(0);
            let is_field = |value: Value| match value.kind() {
                ValueKind::Apply { func: Func::Project(..), args, .. } => args[0] == own,
                _ => false,
            };
            let is_identity = |part: &Prop| {
                part.as_equation().is_some_and(|(left, right)| {
                    let is_made = left == own.length() || is_field(right);
                    left == own || (base.as_named().is_some() && is_made)
                })
            };
            let body =
                Prop::all(fact.body.conjuncts().into_iter().filter(|part| !is_identity(part)));
            let base = without_identities(base);
            match body.as_truth() {
                Some(true) => base,
                _ => Type::new(TypeKind::Refined { base, fact: Bind { body, ..fact } }),
            }
        }
        TypeKind::If { condition, then, otherwise } => Type::new(TypeKind::If {
            condition,
            then: without_identities(then),
            otherwise: without_identities(otherwise),
        }),
        TypeKind::Option { payload } => without_identities(payload).option(),
        _ => ty,
    }
}

fn literal(bytes: &[u8]) -> String {
    if bytes.len() > 2
        && bytes.iter().all(|byte| byte.is_ascii_alphanumeric() || b" -_.".contains(byte))
    {
        return format!("\"{}\"", bytes.escape_ascii());
    }
    bytes.iter().fold("0x".to_owned(), |text, byte| text + &format!("{byte:02x}"))
}

fn infix(func: Func) -> Option<&'static str> {
    match func {
        Func::Builtin(Builtin::And) => Some("&&"),
        Func::Builtin(Builtin::BothFacts) => Some("&&&"),
        Func::Builtin(Builtin::Plus) => Some("+"),
        Func::Builtin(Builtin::Mult) => Some("*"),
        Func::Builtin(Builtin::Concat) => Some("++"),
        _ => None,
    }
}

fn stem(sort: Sort) -> &'static str {
    if sort == Sort::Index { "i" } else { "x" }
}

fn show_kind(kind: Kind) -> String {
    match kind {
        Kind::Nonce(length) if length != LengthConstant::Nonce => {
            format!("nonce |{}|", length.spelling())
        }
        _ => kind.length().spelling().to_owned(),
    }
}

/// The kinds of a row, as a `kdf` call lists them.
pub fn show_kinds(kinds: &[Kind]) -> String {
    kinds.iter().copied().map(show_kind).collect::<Vec<_>>().join(" || ")
}

fn row(slice: &Slice) -> String {
    format!("{}; {}", show_kinds(&slice.kinds), slice.pick)
}
