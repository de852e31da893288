//! Defs, and calls of defs and of the host.

use owl_resolve::ir::{Atomic, Def, Indices, MemberId, PropKind, Signature, Var};

use super::atomic::equal;
use super::{Body, Scope, Value};
use crate::context::{Context, as_def};
use crate::interface::Selection;
use crate::ir::{Effect, Entry, Format, FunctionId, Head, Product, Role, SlotKind, Term};
use crate::{Lowering, Names, not_supported};

/// A def's indices in the order of its parameters: the party's own, the sessions, the peers.
fn index_params(def: &Def) -> Vec<Var> {
    let own = &def.locality.indices;
    own.iter().copied().chain(def.indices.all().filter(|var| !own.contains(var))).collect()
}

impl<'c, 'a> Body<'c, 'a> {
    pub fn lower_def(
        cx: &'c mut Context<'a>,
        member: MemberId,
        name: String,
    ) -> Lowering<FunctionId> {
        let span = cx.decls.program.member(member).span;
        let decl = cx.decl(member, span)?;
        let Some(def @ Def { signature: Some(signature), body: Some(expr), .. }) = as_def(decl)
        else {
            unreachable!("only defs with bodies are lowered")
        };
        let Some(evidence) = cx.evidence.get(&member) else {
            return not_supported(
                span,
                "the checker gave no evidence of what is public in this def",
            );
        };
        let indices = index_params(def);
        if indices.len() != def.indices.all().count() {
            return not_supported(
                def.locality.span,
                "a def whose locality has the same index twice cannot be compiled",
            );
        }
        let mut body = Body::for_codec(cx, span);
        body.locality = Some(def.locality.id);
        body.scope = Scope { decl: Some(decl), evidence: Some(evidence), ..Scope::default() };
        let indices_with_formats = indices.iter().map(|var| (*var, Format::Int));
        for (var, format) in
            indices_with_formats.chain(body.value_params(signature)?.into_iter().flatten())
        {
            let param = body.param(body.var_name(var), format);
            body.bind(var, param);
        }
        let declared = body.cx.format(&signature.result)?;
        body.open_tickets(member)?;
        let draft = body.expr(expr)?;
        // For `if sec(k) then Result else Data<adv>`, callers are better served by what the body
        // gives.
        let result = if body.cx.is_mixed(&signature.result)? {
            body.common_format(&draft)
        } else {
            declared
        };
        let end = body.close(draft, &result)?;
        let end = body.spend_at_returns(end, &result)?;
        body.span = decl.span;
        let guards = body.guards(def, &indices, &result)?;
        let function = body.finish(name, Role::Def { member, indices: indices.len() }, result, end);
        let function = cx.add_function(function)?;
        let sessions = def.indices.sessions.len();
        let peers = indices.len() - sessions - def.locality.indices.len();
        let has_requirement = !matches!(*signature.requires.kind, PropKind::True);
        let goals = cx.goals_of(member);
        cx.party(def.locality.id, span)?.entries.push(Entry {
            function,
            sessions,
            peers,
            has_requirement,
            goals,
            guards,
        });
        Ok(function)
    }

    /// One for each declared parameter; `None` for a ghost.
    pub(super) fn value_params(
        &mut self,
        signature: &'a Signature,
    ) -> Lowering<Vec<Option<(Var, Format)>>> {
        let params = signature.params.iter().map(|param| match self.cx.decls.is_ghost(&param.ty) {
            true => Ok(None),
            false => Ok(Some((param.var, self.cx.format(&param.ty)?))),
        });
        params.collect()
    }

    pub(super) fn call(
        &mut self,
        callee: MemberId,
        used: &Indices,
        operands: &'a [Atomic],
    ) -> Lowering<Value> {
        let decl = self.cx.decl(callee, self.span)?;
        let Some(def @ Def { signature: Some(signature), .. }) = as_def(decl) else {
            return self.cx.meaningless(callee, self.span);
        };
        let mut arguments = Vec::new();
        for var in index_params(def).into_iter().skip(if def.body.is_some() {
            0
        } else {
            def.locality.indices.len()
        }) {
            let actual = def.indices.all().zip(used.all()).find(|(declared, _)| *declared == var);
            let term = self.index(actual.expect("the counts of indices match").1)?;
            arguments.push((var, Value::new(term, Format::Int)));
        }
        for (param, operand) in self.value_params(signature)?.into_iter().zip(operands) {
            if let Some((var, format)) = param {
                let value = self.atomic(operand)?;
                arguments.push((var, self.convert(value, &format)?));
            }
        }
        if def.body.is_none() {
            let result = self.cx.format(&signature.result)?;
            self.guard_answer(callee, arguments.len(), &result)?;
            let named = arguments
                .into_iter()
                .map(|(var, value)| (decl.vars[var.0 as usize].name.clone(), value));
            return self.ask_host(callee, named.collect(), result);
        }
        let function = self.cx.def(callee, self.span)?;
        Ok(self.call_function(
            "returned",
            function,
            arguments.into_iter().map(|(_, value)| value.term).collect(),
        ))
    }

    /// The proof takes a `func` to be one function of its operands. So a party's host has one
    /// method for it, on secrets if any call has one. It is asked twice, which stops a host
    /// that counts or draws randomness at its first answer.
    pub(super) fn uninterpreted(
        &mut self,
        function: MemberId,
        operands: &'a [Atomic],
    ) -> Lowering<Value> {
        let strings = self.string_list(operands)?;
        let has_secret = strings.iter().any(Value::is_secret_bytes);
        let usage = (self.locality.expect("only a def has operands"), function);
        self.cx.secret_funcs.extend(has_secret.then_some(usage));
        let format = Format::Bytes { secret: self.cx.secret_funcs.contains(&usage), length: None };
        let mut arguments = Vec::new();
        for string in strings {
            let argument = self.convert(string, &format)?;
            arguments.push(("input".to_owned(), self.settled("input", argument)));
        }
        let answer = self.ask_host(function, arguments.clone(), format.clone())?;
        let again = self.ask_host(function, arguments, format)?;
        // Of a function this is always true, so it tells nothing.
        let agrees = self.convert(equal(answer.clone(), again).released_if(true), &Format::Bool)?;
        self.effect("agrees", Effect::Require, [agrees.term], Format::Unit);
        // It knows no secret beyond its operands.
        if has_secret { Ok(answer) } else { self.public(answer.released_if(true)) }
    }

    fn ask_host(
        &mut self,
        function: MemberId,
        arguments: Vec<(String, Value)>,
        result: Format,
    ) -> Lowering<Value> {
        let mut names =
            Names::for_members(&[]).expecting_snake(arguments.iter().map(|(name, _)| name));
        let params = arguments
            .iter()
            .map(|(name, value)| (names.snake(name), value.format.clone()))
            .collect();
        let in_pair =
            |rest, (_, value): &(_, Value)| Format::Pair(Box::new([value.format.clone(), rest]));
        self.cx.within_limits(arguments.iter().rfold(Format::Unit, in_pair), self.span)?;
        let slot = self.slot(
            function,
            SlotKind::Host { params, result: result.clone() },
            Selection::default(),
        )?;
        let terms: Vec<_> =
            arguments.into_iter().map(|(name, value)| self.settled(&name, value).term).collect();
        let chain = terms
            .into_iter()
            .rev()
            .fold(Term::Unit, |rest, term| Head::Product(Product::Pair).of([term, rest]));
        let answer = self.effect("answer", Effect::Host, [slot, chain], result);
        self.require_fit(&answer)?;
        Ok(answer)
    }
}
