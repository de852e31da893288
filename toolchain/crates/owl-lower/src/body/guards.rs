//! The checker's conditions on what an application hands over, in terms of the crate's own types
//! and slots.

use owl_check::boundary::{self, EntryPoint, Key, Operand};
use owl_resolve::ir::{Builtin, Def, MemberId, Signature, Var};

use super::Body;
use crate::ir::{
    Claim, Content, Effect, Format, Guard, Guards, Head, Index, Primitive, Term, Test,
};
use crate::operators::HalfType;
use crate::{Lowering, not_supported};

/// By declared parameter: its position at run time and its format, unless it is a ghost.
pub(super) type Arguments = [Option<(usize, Format)>];

fn node(former: &'static str, operands: impl Into<Vec<Guard>>) -> Guard {
    Guard::Node(former, operands.into())
}

fn number(value: usize) -> Guard {
    Guard::Number(value as u64)
}

fn bytes(bytes: &[u8]) -> Guard {
    node("Bytes", [Guard::List(bytes.iter().map(|byte| Guard::Number((*byte).into())).collect())])
}

fn int(value: u64) -> Guard {
    node("Int", [Guard::Number(value)])
}

/// What an operand comes to: a part of an argument that has a format, or a constant field.
type Place = (Guard, Option<Format>);

impl<'a> Body<'_, 'a> {
    /// `indices` are the def's, in the order of its parameters.
    pub(super) fn guards(
        &mut self,
        def: &Def,
        indices: &[Var],
        result: &Format,
    ) -> Lowering<Guards> {
        let (Some(entry), Some(signature)) =
            (self.cx.boundary.entries.get(&def.id), self.signature_of(def.id))
        else {
            return not_supported(
                self.span,
                "the checker did not say what this def asks of an application",
            );
        };
        let EntryPoint { is_open, tests, needs, gives, options } = entry;
        let arguments = self.arguments(signature, 0)?;
        let claim = |claim: &boundary::Claim, path: Vec<usize>| {
            let index = |var: &Option<Var>| match indices
                .iter()
                .position(|own| Some(own) == var.as_ref())
            {
                Some(at) if def.indices.sessions.contains(&indices[at]) => Index::Session(at),
                Some(at) => Index::Party(at),
                None => Index::Some,
            };
            Claim { id: claim.id, indices: claim.indices.iter().map(index).collect(), path }
        };
        let mut guards = Guards { is_open: *is_open, options: *options, ..Guards::default() };
        for need in needs {
            let Some((position, _)) = arguments[need.parameter] else {
                unreachable!("a ghost has no stamp")
            };
            let claims = need.claims.iter().map(|it| claim(it, Vec::new())).collect();
            guards.needs.push((position, need.text.clone(), claims));
        }
        let mut payload = result;
        for _ in 0..*options {
            let Format::Option(inner) = payload else { break };
            payload = inner;
        }
        guards.gives = gives.as_ref().map(|offers| {
            let placed = offers
                .iter()
                .filter_map(|offer| Some((offer, self.stored_path(payload, &offer.path)?)));
            placed
                .flat_map(|(offer, path)| {
                    offer.claims.iter().map(move |it| claim(it, path.clone()))
                })
                .collect()
        });
        guards.tests =
            tests.iter().map(|test| self.test(test, &arguments)).collect::<Lowering<_>>()?;
        Ok(guards)
    }

    /// Notes the test of a host function's answer, which follows `params` arguments.
    pub(super) fn guard_answer(
        &mut self,
        function: MemberId,
        params: usize,
        result: &Format,
    ) -> Lowering<()> {
        let (Some(test), Some(signature)) =
            (self.cx.boundary.answers.get(&function), self.signature_of(function))
        else {
            return Ok(());
        };
        let values =
            signature.params.iter().filter(|param| !self.cx.decls.is_ghost(&param.ty)).count();
        let mut arguments = self.arguments(signature, params - values)?;
        arguments.push(Some((params, result.clone())));
        self.test(test, &arguments).map(|test| drop(self.cx.unit.tests.insert(function, test)))
    }

    /// Notes the test of a table's first entries.
    pub(super) fn guard_table(&mut self, table: MemberId, format: &Format) -> Lowering<()> {
        let Some(test) = self.cx.boundary.first_entries.get(&table) else { return Ok(()) };
        self.test(test, &[Some((0, format.clone()))])
            .map(|test| drop(self.cx.unit.tests.insert(table, test)))
    }

    fn signature_of(&self, def: MemberId) -> Option<&'a Signature> {
        crate::context::as_def(self.cx.decls.get(def)?)?.signature.as_ref()
    }

    fn arguments(
        &mut self,
        signature: &'a Signature,
        first: usize,
    ) -> Lowering<Vec<Option<(usize, Format)>>> {
        let mut positions = first..;
        let params = self.value_params(signature)?.into_iter();
        Ok(params
            .map(|param| param.and_then(|(_, format)| Some((positions.next()?, format))))
            .collect())
    }

    fn test(&mut self, test: &boundary::Test, arguments: &Arguments) -> Lowering<Test> {
        Ok(Test { text: test.text.clone(), condition: self.operand(&test.condition, arguments)? })
    }

    /// A declared field or a case's payload: its position at run time, and what is there.
    fn stored_part(&self, format: &Format, declared: usize) -> Option<(usize, Content)> {
        let contents = self.cx.contents(format);
        let stored_before = contents.iter().take(declared).filter_map(Content::stored).count();
        let position = if self.cx.fields(format).is_some() { stored_before } else { declared };
        Some((position, contents.into_iter().nth(declared)?))
    }

    /// `None` for a part that does not exist in memory.
    fn stored_path(&self, format: &Format, path: &[usize]) -> Option<Vec<usize>> {
        let Some((first, rest)) = path.split_first() else { return Some(Vec::new()) };
        let (position, content) = self.stored_part(format, *first)?;
        Some([vec![position], self.stored_path(content.stored()?, rest)?].concat())
    }

    fn place(&self, operand: &Operand, arguments: &Arguments) -> Option<Place> {
        match operand {
            Operand::Argument(declared) => {
                let (position, format) = arguments.get(*declared)?.clone()?;
                Some((node("Argument", [number(position)]), Some(format)))
            }
            Operand::Part(whole, declared) => {
                let (whole, format) = self.place(whole, arguments)?;
                match self.stored_part(&format?, *declared)? {
                    (position, Content::Stored(format)) => {
                        Some((node("Part", [whole, number(position)]), Some(format)))
                    }
                    (_, Content::Constant(constant)) => Some((bytes(&constant), None)),
                    (_, Content::Erased) => None,
                }
            }
            _ => None,
        }
    }

    /// An argument or a part of one, which must have cases or else be a string.
    fn shaped(&self, operand: &Operand, arguments: &Arguments, has_cases: bool) -> Lowering<Guard> {
        let is_right = |format: &Option<Format>| match format {
            None | Some(Format::Bytes { .. } | Format::Bool) => !has_cases,
            Some(format) => has_cases && self.cx.cases(format).is_some(),
        };
        match self.place(operand, arguments) {
            Some((guard, format)) if is_right(&format) => Ok(guard),
            _ => not_supported(
                self.span,
                "a value from the application cannot be tested in the layout that it has",
            ),
        }
    }

    fn own_key(&mut self, key: &Key, effect: Effect, former: &'static str) -> Lowering<Guard> {
        let Some((mut slot, _)) = self.key_slot(key.id, &key.indices, effect, self.span)? else {
            return not_supported(
                self.span,
                "an argument is compared with a key that this party does not have",
            );
        };
        // The def's indices are its first locals.
        let mut positions = Vec::new();
        while let Term::Compound(Head::Primitive(Primitive::At), operands) = slot {
            let Ok([inner, Term::Local(index)]) = <[Term; 2]>::try_from(operands) else {
                unreachable!("an index")
            };
            positions.insert(0, number(index.0));
            slot = inner;
        }
        let Term::Compound(_, operands) = slot else { unreachable!("a slot") };
        let [Term::Int(id)] = operands[..] else { unreachable!("a slot has a number") };
        Ok(node(former, [Guard::Slot(id as usize), Guard::List(positions)]))
    }

    fn operands(&mut self, operands: &[Operand], arguments: &Arguments) -> Lowering<Vec<Guard>> {
        operands.iter().map(|operand| self.operand(operand, arguments)).collect()
    }

    fn operand(&mut self, operand: &Operand, arguments: &Arguments) -> Lowering<Guard> {
        Ok(match operand {
            Operand::Argument(_) | Operand::Part(..) => self.shaped(operand, arguments, false)?,
            Operand::IsCase(subject, tag) => {
                node("IsCase", [self.shaped(subject, arguments, true)?, number(*tag)])
            }
            Operand::InCase(subject, tag, inner) => node(
                "InCase",
                [
                    self.shaped(subject, arguments, true)?,
                    number(*tag),
                    self.operand(inner, arguments)?,
                ],
            ),
            Operand::Bytes(constant) => bytes(constant),
            Operand::Bool(value) => bytes(&[u8::from(*value)]),
            Operand::Int(value) => int(*value),
            Operand::Size(constant) => int(self.cx.unit.suite.size(*constant)),
            Operand::Index(var) => match self.variable(*var).term {
                Term::Local(position) => node("Index", [number(position.0)]),
                _ => unreachable!("the def's indices are its first locals"),
            },
            Operand::Name(key) => self.own_key(key, Effect::Name, "Name")?,
            Operand::PublicKey(key) => self.own_key(key, Effect::PublicKey, "PublicKey")?,
            Operand::IsShared(operands) => {
                node("IsShared", self.operands(&operands[..], arguments)?)
            }
            Operand::All(parts) => node("All", [Guard::List(self.operands(parts, arguments)?)]),
            Operand::Any(parts) => node("Any", [Guard::List(self.operands(parts, arguments)?)]),
            Operand::Apply(builtin, operands) => {
                let operands = self.operands(operands, arguments)?;
                self.computed(*builtin, operands)?
            }
        })
    }

    /// As `Body::builtin` computes it.
    fn computed(&self, builtin: Builtin, operands: Vec<Guard>) -> Lowering<Guard> {
        let with = |last: Guard| [operands.clone(), vec![last]].concat();
        let under = |primitive: Primitive| {
            let algorithm = primitive.algorithm(self.cx.unit.suite).map(Guard::Algorithm);
            Vec::from_iter(algorithm.into_iter().chain(operands.clone()))
        };
        Ok(match builtin {
            Builtin::Eq => node("Equal", operands),
            Builtin::Not => node("Equal", with(bytes(&[0]))),
            Builtin::And => node("Equal", [node("Joined", operands), bytes(&[1, 1])]),
            Builtin::Concat => node("Joined", operands),
            Builtin::Length => node("Length", operands),
            Builtin::Plus => node("Sum", operands),
            Builtin::Mult => node("Product", operands),
            Builtin::CipherLen | Builtin::PkCipherLen => {
                node("Sum", with(int(self.cx.overhead(builtin))))
            }
            Builtin::Crh => node("Digest", under(Primitive::Hash)),
            Builtin::IsGroupElem => node("IsElement", under(Primitive::IsGroupElement)),
            Builtin::PublicKey(kind) => {
                let function = Guard::Function(HalfType::of(kind).primitive);
                node("PublicHalf", [vec![function], operands].concat())
            }
            _ => {
                return not_supported(self.span, "a crate cannot compute this before the def runs");
            }
        })
    }
}
