//! Values, names and recipes as Owl text.

use std::cell::RefCell;

use owl_resolve::ir::{Indices, MemberId};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::plan::{Index, Name, Primitive, Recipe};
use crate::replay::execution::Execution;
use crate::replay::terms::{Head, Term};
use crate::replay::value::{Bytes, Shape, Value};

/// A longer part of a term goes by the variable that held it.
const LONGEST_PART: usize = 64;
/// In a recipe, a longer message goes by the step in which it was sent.
const LONGEST_MESSAGE: usize = 32;
/// Any longer text is cut.
const LONGEST_TEXT: usize = 400;
/// A shorter string may be some term's by chance, so it is spelt out.
const SHORTEST_TERM: usize = 8;
/// Of a string without a term, this many bytes are spelt out.
const LONGEST_LITERAL: usize = 16;

pub struct Wording<'e, 'a> {
    execution: &'e Execution<'a>,
    parts: RefCell<FxHashMap<Bytes, String>>,
    /// The last step in which a party sent each message.
    pub sent: FxHashMap<Bytes, usize>,
    /// What the attacker computed in a step of its own, and now goes by a variable.
    pub introduced: FxHashSet<Bytes>,
}

pub fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

/// On one line, and not too long to read.
pub fn brief(text: &str) -> String {
    let text = Vec::from_iter(text.split_whitespace()).join(" ");
    cut(text)
}

fn cut(text: String) -> String {
    match text.char_indices().nth(LONGEST_TEXT) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text,
    }
}

fn literal(bytes: &[u8]) -> String {
    let is_plain = |byte: &u8| matches!(byte, b' '..=b'~') && !b"\"\\`".contains(byte);
    if bytes.len() > 1 && bytes.iter().all(is_plain) {
        format!("\"{}\"", String::from_utf8_lossy(bytes))
    } else if bytes.len() > LONGEST_LITERAL {
        format!("0x{}…", hex(&bytes[..LONGEST_LITERAL / 2]))
    } else {
        format!("0x{}", hex(bytes))
    }
}

fn listed(indices: &[Index]) -> String {
    Vec::from_iter(indices.iter().map(Index::to_string)).join(", ")
}

impl<'e, 'a> Wording<'e, 'a> {
    pub fn new(execution: &'e Execution<'a>) -> Self {
        let (parts, sent, introduced) = Default::default();
        Self { execution, parts, sent, introduced }
    }

    pub fn path(&self, id: MemberId) -> &'a str {
        &self.execution.world.model.program.member(id).path
    }

    /// As in `report<0@1>`.
    pub fn instance(&self, id: MemberId, binders: &Indices, at: &[Index]) -> String {
        let path = self.path(id);
        match at.split_at(binders.sessions.len().min(at.len())) {
            ([], []) => path.into(),
            (sessions, []) => format!("{path}<{}>", listed(sessions)),
            (sessions, parties) => format!("{path}<{}@{}>", listed(sessions), listed(parties)),
        }
    }

    /// As in `meter<0>`.
    pub fn locality(&self, id: MemberId, at: &[Index]) -> String {
        if at.is_empty() {
            self.path(id).into()
        } else {
            format!("{}<{}>", self.path(id), listed(at))
        }
    }

    pub fn name(&self, name: &Name) -> String {
        let world = &self.execution.world;
        let binders = world.model.name_indices(name.id).cloned().unwrap_or_default();
        match (world.kem_key_of(name), self.path(name.id).split_once('<')) {
            (Some(key), Some((word, _))) => {
                format!("{word}<{}, {}>", self.name(&key), name.indices[binders.sessions.len() - 1])
            }
            _ => self.instance(name.id, &binders, &name.indices),
        }
    }

    pub fn value(&self, value: &Value) -> String {
        match value {
            Value::Unit => "()".into(),
            Value::Bool(value) => value.to_string(),
            Value::Int(number) => number.to_string(),
            Value::Bound(_) | Value::Unknown => "_".into(),
            Value::Composite(whole) => self.built(whole.shape, self.parts(&whole.parts)),
            Value::Bytes(bytes) => match self.term(bytes) {
                Some(term) => self.spell(&term),
                None => literal(bytes),
            },
        }
    }

    /// How the string first came about.
    pub fn term(&self, bytes: &Bytes) -> Option<Term> {
        let ledger = self.execution.world.terms.ledger();
        let term = &ledger.terms[*ledger.first.get(bytes)?];
        let is_structured = matches!(term.head, Head::Built(_) | Head::Concat) && bytes.len() > 1;
        (bytes.len() >= SHORTEST_TERM || is_structured).then(|| term.clone())
    }

    pub fn parts(&self, values: &[Value]) -> Vec<String> {
        values.iter().map(|value| self.part(value)).collect()
    }

    fn part(&self, value: &Value) -> String {
        let is_term = |bytes: &Bytes| bytes.len() >= SHORTEST_TERM && !value.has_ghost();
        let Some(bytes) = value.bytes().filter(is_term) else {
            return self.value(value);
        };
        if let Some(known) = self.parts.borrow().get(&bytes) {
            return known.clone();
        }
        let (text, world) = (self.value(value), &self.execution.world);
        let variable =
            world.terms.ledger().variables.get(&bytes).and_then(|(def, var)| {
                Some(world.model.decl(*def)?.vars[var.0 as usize].name.clone())
            });
        let is_better = |name: &String| text.len() > LONGEST_PART && !matches!(&**name, "" | "_");
        let text = variable.filter(is_better).unwrap_or(text);
        self.parts.borrow_mut().insert(bytes, text.clone());
        text
    }

    /// The def and its variable by which the value goes within a term, if it is too long to spell.
    pub fn alias(&self, value: &Value) -> Option<(&'a str, String)> {
        let (def, _) = *self.execution.world.terms.ledger().variables.get(&value.bytes()?)?;
        let part = self.part(value);
        (part != self.value(value)).then(|| (self.path(def), part))
    }

    fn spell(&self, Term { head, args, bytes }: &Term) -> String {
        match head {
            Head::Name(name) => self.name(name),
            Head::Own(number) => format!("own_{number}"),
            Head::Constant => literal(bytes),
            Head::Apply(primitive) => self.applied(*primitive, self.parts(args)),
            Head::Concat => cut(self.parts(args).join(" ++ ")),
            Head::Slice(start) => {
                format!("{}[{start}..{}]", self.operand(&args[0]), start + bytes.len() as u64)
            }
            Head::Built(shape) => self.built(*shape, self.parts(args)),
        }
    }

    fn operand(&self, value: &Value) -> String {
        let is_concat = |term: Term| matches!(term.head, Head::Concat);
        let text = self.part(value);
        let is_joined = value.bytes().and_then(|it| self.term(&it)).is_some_and(is_concat);
        if is_joined && text.contains(" ++ ") { format!("({text})") } else { text }
    }

    fn built(&self, shape: Shape, parts: Vec<String>) -> String {
        let model = self.execution.world.model;
        let word = match shape {
            Shape::Struct(id) => self.path(id),
            Shape::Variant(id, at) => model.variants(id).map_or("", |variants| &variants[at].name),
            Shape::Option if parts.is_empty() => "None",
            Shape::Option => "Some",
        };
        cut(format!("{word}({})", parts.join(", ")))
    }

    fn applied(&self, primitive: Primitive, mut args: Vec<String>) -> String {
        let word = match primitive {
            Primitive::AEnc => "aenc",
            Primitive::ADec => "adec",
            Primitive::AeadEnc => "st_aead_enc",
            Primitive::AeadDec => "st_aead_dec",
            Primitive::PkEnc => "pkenc",
            Primitive::PkDec => "pkdec",
            Primitive::Mac => "mac",
            Primitive::Sign => "sign",
            Primitive::Verify => "vrfy",
            Primitive::KemCiphertext | Primitive::KemSecret => {
                args.truncate(1);
                if primitive == Primitive::KemSecret { "kem_secret" } else { "kem_encaps" }
            }
            Primitive::KemDecaps => "kem_decaps",
            Primitive::Crh => "crh",
            Primitive::Xor => "xor",
            Primitive::DhCombine => "dh_combine",
            Primitive::DhRoot => return cut(format!("dh_combine({})", args.join(", 1/"))),
            Primitive::PublicKey(kind) => kind.description().function.word,
            Primitive::Kdf { offset: 0, .. } => "kdf",
            Primitive::Kdf { offset, length } => {
                return cut(format!("kdf({})[{offset}..{}]", args.join(", "), offset + length));
            }
            Primitive::Length => "length",
            Primitive::Uninterpreted(id) => self.path(id),
        };
        cut(format!("{word}({})", args.join(", ")))
    }

    pub fn step_of(&self, message: &Value) -> Option<usize> {
        self.sent.get(&message.bytes()?).copied()
    }

    /// What the attacker does, down to the values that it has.
    pub fn recipe(&self, recipe: &Recipe) -> String {
        let all = |recipes: &[Recipe]| Vec::from_iter(recipes.iter().map(|it| self.recipe(it)));
        if !self.introduced.is_empty()
            && !recipe.mentions(&Recipe::Guess)
            && let Ok(value) = self.execution.known(recipe)
            && value.bytes().is_some_and(|bytes| self.introduced.contains(&bytes))
        {
            return self.part(&value);
        }
        match recipe {
            Recipe::Guess => "guess".into(),
            Recipe::Apply(primitive, args) => self.applied(*primitive, all(args)),
            Recipe::Concat(parts) => cut(all(parts).join(" ++ ")),
            Recipe::Struct { ty, fields } => self.built(Shape::Struct(*ty), all(fields)),
            Recipe::Variant { ty, variant, payload: Some(payload) } => {
                self.built(Shape::Variant(*ty, *variant), vec![self.recipe(payload)])
            }
            Recipe::Option(Some(payload)) => self.built(Shape::Option, vec![self.recipe(payload)]),
            Recipe::Field { of, ty, field } if !is_seen(of) => {
                let model = self.execution.world.model;
                let name = model
                    .decl(*ty)
                    .zip(model.fields(*ty))
                    .map(|(decl, fields)| &*decl.vars[fields[*field].var.0 as usize].name);
                cut(format!("{}({})", name.unwrap_or_default(), self.recipe(of)))
            }
            Recipe::Slice { of, start, length } if !is_seen(of) => {
                let end = length.map(|length| (start + length).to_string());
                cut(format!("{}[{start}..{}]", self.recipe(of), end.unwrap_or_default()))
            }
            Recipe::Payload(of) if !is_seen(of) => cut(format!("{}[1..]", self.recipe(of))),
            _ => {
                let value = self.execution.cook(recipe).map_or(Value::Unknown, |held| held.value);
                match self.step_of(&value) {
                    Some(step) if self.value(&value).len() > LONGEST_MESSAGE => {
                        format!("step_{step}")
                    }
                    _ => self.part(&value),
                }
            }
        }
    }
}

/// Whether it only picks out a part of something that the attacker was given.
pub fn is_seen(recipe: &Recipe) -> bool {
    match recipe {
        Recipe::Output { .. } | Recipe::Result(_) | Recipe::Name(_) => true,
        Recipe::Field { of, .. } | Recipe::Slice { of, .. } | Recipe::Payload(of) => is_seen(of),
        _ => false,
    }
}
