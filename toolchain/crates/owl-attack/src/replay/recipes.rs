//! Computes a plan's recipes from the bytes of one execution.

use super::atomics::length;
use super::execution::Execution;
use super::held::{Held, Taint};
use super::terms::Head;
use super::value::{Bytes, MOST_BYTES, Shape, Value};
use super::{Refusal, Tested};
use crate::model::Format;
use crate::plan::{Name, Primitive, Recipe};

impl Execution<'_> {
    /// A value that the attacker can compute.
    pub fn known(&self, recipe: &Recipe) -> Tested<Value> {
        let held = self.cook(recipe)?;
        if held.is_public() { Ok(held.value) } else { Err(Refusal::NeedsSecret) }
    }

    /// A value that somebody with every name can compute, and what it depends on.
    pub fn cook(&self, recipe: &Recipe) -> Tested<Held> {
        let held = self.cook_one(recipe)?;
        let is_computed = self.world.step() && !matches!(held.value, Value::Unknown);
        if is_computed { Ok(held) } else { Err(Refusal::Uncomputable) }
    }

    pub fn declared(&self, name: &Name) -> Tested<Bytes> {
        let is_declared = self.world.model.is_name(name);
        is_declared.then(|| self.world.value_of(name).ok()).flatten().ok_or(Refusal::Malformed)
    }

    fn cook_one(&self, recipe: &Recipe) -> Tested<Held> {
        let (world, model) = (&self.world, self.world.model);
        let built = |shape, parts: Vec<Held>| {
            let value = world.build(shape, values(&parts));
            Ok(Held::composite(model, value, parts))
        };
        match recipe {
            Recipe::Bytes(bytes) => Ok(Held::public(world.terms.constant(bytes))),
            Recipe::Int(number) => Ok(Held::public(Value::Int(*number))),
            Recipe::Fresh { length, .. } if *length > MOST_BYTES as u64 => Err(Refusal::Malformed),
            Recipe::Fresh { id, length } => {
                let bytes =
                    world.random(&[b"own", &id.to_le_bytes(), &length.to_le_bytes()], *length);
                world.terms.own(&bytes);
                Ok(Held::public(Value::Bytes(bytes)))
            }
            Recipe::Output { run, number } => {
                let output = self.runs.get(*run).and_then(|run| run.outputs.get(*number));
                output.cloned().map(Held::public).ok_or(Refusal::Uncomputable)
            }
            Recipe::Result(run) => {
                self.runs.get(*run).and_then(|run| run.result.clone()).ok_or(Refusal::Uncomputable)
            }
            Recipe::Name(name) => Ok(Held::new(
                Value::Bytes(self.declared(name)?),
                self.taint(name),
                Taint::default(),
            )),
            Recipe::PublicKey(name) => {
                self.declared(name)?;
                let public = world.public_key_of(name).map_err(|_| Refusal::Malformed)?;
                Ok(Held::public(Value::Bytes(public)))
            }
            Recipe::Guess => self
                .guess
                .clone()
                .map(|it| Held::public(Value::Bytes(it)))
                .ok_or(Refusal::Malformed),
            Recipe::Concat(parts) => {
                let parts = self.cook_all(parts)?;
                Ok(Held::from(world.concat(&values(&parts)), &parts))
            }
            Recipe::Slice { of, start, length } => self.slice(&self.cook(of)?, *start, *length),
            Recipe::Struct { ty, fields } => built(Shape::Struct(*ty), self.cook_all(fields)?),
            Recipe::Variant { ty, variant, payload } => {
                built(Shape::Variant(*ty, *variant), self.cook_all(payload.as_deref())?)
            }
            Recipe::Option(payload) => built(Shape::Option, self.cook_all(payload.as_deref())?),
            Recipe::Field { of, ty, field } => {
                let whole = self.cook(of)?;
                model.fields(*ty).ok_or(Refusal::Malformed)?;
                let opened = whole.value.open(model, &Format::Named(*ty));
                let opened = opened.map_err(|_| Refusal::Uncomputable)?;
                world.terms.built(&Value::Composite(opened.clone()));
                // The wire has no ghosts, so public bytes are decoded afresh.
                let parts = whole.parts_of(&opened).or_else(|| {
                    let bytes = Value::Bytes(whole.value.bytes().filter(|_| whole.is_public())?);
                    Held::public(bytes.clone())
                        .parts_of(&bytes.open(model, &Format::Named(*ty)).ok()?)
                });
                parts.ok_or(Refusal::NeedsSecret)?.into_iter().nth(*field).ok_or(Refusal::Malformed)
            }
            Recipe::Payload(of) => {
                let whole = self.cook(of)?;
                let variant =
                    whole.value.composite().filter(|it| !matches!(it.shape, Shape::Struct(_)));
                match variant.and_then(|variant| whole.parts_of(variant)) {
                    Some(parts) => parts.into_iter().next().ok_or(Refusal::Uncomputable),
                    None => self.slice(&whole, owl_layout::TAG_LENGTH, None),
                }
            }
            Recipe::Apply(primitive, args) => self.apply(*primitive, &self.cook_all(args)?),
            Recipe::IfFirstByte { secret, byte, then, otherwise } => {
                let is_then = self.declared(secret)?[0] == *byte;
                let (then, otherwise) = (self.cook(then)?, self.cook(otherwise)?);
                let value = if is_then { &then.value } else { &otherwise.value };
                let mut chosen = Held::from(value.clone(), [&then, &otherwise]);
                chosen.content = chosen.content.join(&self.taint(secret));
                if !length(&then.value).same_bytes(&length(&otherwise.value)).is_true() {
                    chosen.length = chosen.length.join(&self.taint(secret));
                }
                chosen.is_chosen_by_secret = true;
                Ok(chosen)
            }
        }
    }

    fn cook_all<'r>(&self, recipes: impl IntoIterator<Item = &'r Recipe>) -> Tested<Vec<Held>> {
        recipes.into_iter().map(|recipe| self.cook(recipe)).collect()
    }

    fn taint(&self, name: &Name) -> Taint {
        if self.world.corruption.has(name) { Taint::default() } else { Taint::of(name.clone()) }
    }

    fn slice(&self, whole: &Held, start: u64, length: Option<u64>) -> Tested<Held> {
        let bytes = whole.value.bytes().ok_or(Refusal::Uncomputable)?;
        let rest = usize::try_from(start).ok().and_then(|start| bytes.get(start..));
        let part = match length {
            Some(length) => rest.and_then(|rest| rest.get(..usize::try_from(length).ok()?)),
            None => rest,
        };
        let part = Bytes::from(part.ok_or(Refusal::Uncomputable)?);
        self.world.terms.record(Head::Slice(start), std::slice::from_ref(&whole.value), &part);
        Ok(Held::from(Value::Bytes(part), [whole]))
    }

    /// An application may hash a secret, but it uses a secret key only through the program's defs.
    fn apply(&self, primitive: Primitive, args: &[Held]) -> Tested<Held> {
        use Primitive::*;
        if let (Length, [whole]) = (primitive, args) {
            return Ok(Held::new(length(&whole.value), whole.length.clone(), Taint::default()));
        }
        let bytes = self.world.compute(primitive, &values(args));
        let bytes = bytes.map_err(|_| Refusal::Uncomputable)?;
        let mut held = Held::from(Value::Bytes(bytes.clone()), args);
        match primitive {
            _ if held.is_public() => {}
            Kdf { .. } if self.world.taken.contains(&bytes) => return Ok(Held::public(held.value)),
            Kdf { .. } => held.content = Taint::unknown(),
            Crh | Xor | DhCombine | PublicKey(_) | Length | Uninterpreted(_) => {}
            AEnc | ADec | AeadEnc | AeadDec | PkEnc | PkDec | Mac | Sign | Verify
            | KemCiphertext | KemSecret | KemDecaps | DhRoot => return Err(Refusal::NeedsSecret),
        }
        Ok(held)
    }
}

fn values(held: &[Held]) -> Vec<Value> {
    held.iter().map(|held| held.value.clone()).collect()
}
