//! Key derivation. Every secret among the inputs must be a key whose table says what the output is.

use owl_diagnostics::{Diagnostic, Span, count};
use owl_resolve::ir::{Builtin, MemberId, Selector, Slice, Strictness};

use super::name_types::{Case, cases_of};
use crate::checker::{Checked, Checker, Mode, Value};
use crate::env::Entry;
use crate::term::{Op, Term};

/// One call, with its inputs opened.
struct Call<'a> {
    salt_selectors: &'a [Selector],
    ikm_selectors: &'a [Selector],
    odh: Vec<OdhCase>,
    slice: &'a Slice,
    salt: Value,
    pieces: Vec<Value>,
    inputs: [Term; 3],
    span: Span,
}

/// The case of an `odh` declaration that a selector names.
struct OdhCase {
    id: MemberId,
    names: [Term; 2],
    table: Term,
    case: Case,
}

impl OdhCase {
    fn is_secret_of(&self, piece: Value) -> Term {
        piece.term.equals(self.names[0].shared_with(self.names[1]))
    }
}

#[derive(Clone, Copy)]
struct Hit {
    /// An `Output` term.
    output: Term,
    name: Term,
}

impl Checker<'_> {
    pub fn kdf(
        &mut self,
        salt_selectors: &[Selector],
        ikm_selectors: &[Selector],
        slice: &Slice,
        unopened_salt: Value,
        args: &[Value],
        span: Span,
    ) -> Checked<Term> {
        let (salt, ikm, info) = (args[0], args[1], args[2]);
        self.require_public(info, "the info of a `kdf`")?;
        let inputs = [salt.term, ikm.term, info.term];
        let pieces = self.pieces(ikm)?;
        let mut call = Call { salt_selectors, ikm_selectors, odh: Vec::new(), slice, salt, pieces, inputs, span };
        for selector in ikm_selectors {
            call.odh.extend(self.odh_case(selector, &call)?);
        }
        let mut keys = key_names(unopened_salt.ty).to_vec();
        for &piece in &call.pieces {
            match key_names(piece.ty) {
                [] => keys.extend(self.local_exponent(piece)?),
                names => keys.extend(names),
            }
        }
        keys.extend(call.odh.iter().flat_map(|odh| odh.names));
        let (length, value) = (Op::Length(slice.kinds[slice.pick].length()).leaf(), Term::gkdf(slice, &inputs));
        self.split_on_keys(&keys, &mut |this| Ok(this.derive(&call)?.of_length(length).such_that(|x| x.equals(value))))
    }

    fn split_on_keys(&mut self, keys: &[Term], rule: &mut dyn FnMut(&mut Self) -> Checked<Term>) -> Checked<Term> {
        match keys {
            [] => rule(self),
            [key, rest @ ..] => self.split(key.corrupt(), &mut |this, _| this.split_on_keys(rest, rule)),
        }
    }

    /// The key material, cut at each `++` into pieces in which no key can hide.
    fn pieces(&mut self, ikm: Value) -> Checked<Vec<Value>> {
        let (mut pieces, mut rest) = (Vec::new(), vec![ikm.term]);
        while let Some(term) = rest.pop() {
            self.spend(1000)?;
            if let Some(halves) = term.builtin(Builtin::Concat) {
                rest.extend(halves.iter().rev());
                continue;
            }
            let piece = self.spoken(term, ikm.span)?;
            let is_whole = matches!(term.op(), Op::Get | Op::Bytes(_))
                || term.builtin(Builtin::DhPk).or(term.builtin(Builtin::DhCombine)).is_some()
                || matches!(piece.ty.core().op(), Op::Name | Op::DhPk | Op::SharedSecret | Op::Const)
                || self.is_group_element(term);
            if !is_whole {
                let message = format!("`{}` cannot be key material, since a key could hide in it", self.show(term));
                let help =
                    "join only names, constants and group elements; check the last with `guard is_group_elem(x)`";
                return Err(Box::new(self.error("opaque-key-material", ikm.span, message).with_help(help)));
            }
            pieces.push(piece);
        }
        Ok(pieces)
    }

    /// An unfolded term with its normal type, inferred afresh as in a proof.
    pub fn spoken(&mut self, term: Term, span: Span) -> Checked<Value> {
        let value = self.in_mode(Mode::Spec, |this| this.infer(term, span))?;
        Ok(Value { ty: self.normal(value.ty), ..value })
    }

    fn is_group_element(&mut self, value: Term) -> bool {
        self.proves(Term::call_builtin(Builtin::IsGroupElem, &[value]).is_true())
    }

    pub fn is_public_element(&mut self, value: Term, span: Span) -> Checked<bool> {
        let ty = self.spoken(value, span)?.ty;
        Ok((ty.core().is(&Op::DhPk) || self.is_group_element(value)) && self.in_every_leaf(ty, Self::is_public))
    }

    /// The exponent, if this is a public group element raised to a name of this module, whose `odh`s are all known.
    fn local_exponent(&mut self, piece: Value) -> Checked<Option<Term>> {
        if let Some(&[base, exponent]) = piece.term.builtin(Builtin::DhCombine) {
            let exponent = self.spoken(exponent, piece.span)?;
            match self.as_name(exponent)? {
                Some((_, ty)) if !ty.is(&Op::Dh) => return Ok(None),
                Some((name, _)) if self.is_local(name) && self.is_public_element(base, piece.span)? => {
                    return Ok(Some(name));
                }
                _ => {}
            }
        }
        let halves = if piece.ty.core().is(&Op::SharedSecret) { piece.ty.core().args() } else { &[] };
        Ok(halves.iter().rev().copied().find(|&name| self.is_local(name)))
    }

    fn odh_case(&mut self, selector: &Selector, call: &Call) -> Checked<Option<OdhCase>> {
        let Some((id, indices)) = &selector.odh else { return Ok(None) };
        let Entry::Odh(odh) = *self.scope().get(*id) else { unreachable!("the resolver checks kinds") };
        let indices = self.indices(indices, call.span)?;
        let names = [0, 1].map(|half| odh.names.apply(&indices).args()[half]);
        let table = odh.table.apply(&indices);
        let cases = cases_of(table, call.inputs[0], call.inputs[2], names[0].shared_with(names[1]));
        let Some(&case) = cases.get(selector.case) else {
            return Err(self.error(
                "kdf-selector",
                call.span,
                format!("`{}` has no case {}", self.path(*id), selector.case),
            ));
        };
        Ok(Some(OdhCase { id: *id, names, table, case: self.select(case, selector, call)? }))
    }

    /// The call must cut the output as the case does, or a public slice could overlap a secret one.
    fn select(&self, case: Term, selector: &Selector, call: &Call) -> Checked<Case> {
        let number = selector.case;
        if case.binders() != selector.indices.len() {
            let message =
                format!("case {number} takes {}, not {}", count(case.binders(), "index"), selector.indices.len());
            return Err(self.error("kdf-selector", call.span, message));
        }
        let case = Case::open(case, &self.terms_of(selector.indices.iter().copied()));
        let kinds: Vec<_> = case.row.iter().filter_map(|output| output.args()[0].row_kind()).collect();
        if !kinds.starts_with(&call.slice.kinds) {
            let row: Vec<_> = case.row.iter().map(|&output| self.show(output)).collect();
            let message = format!("the kinds of this call are not a prefix of the row of case {number}");
            let error = self.error("kdf-selector", call.span, message);
            return Err(Box::new(error.with_note(format!("that row is `{}`", row.join(" || ")))));
        }
        Ok(case)
    }

    /// The type of the output in one corruption case.
    fn derive(&mut self, call: &Call) -> Checked<Term> {
        let mut hits = self.key_hits(call.salt, &Op::Kdf, call.salt_selectors, call)?;
        if hits.is_empty() && !self.is_trusting && !self.is_public(call.salt.ty) {
            return Err(self.unaccounted(call.salt, "salt", call));
        }
        for &piece in &call.pieces {
            let piece = self.spoken(piece.term, piece.span)?;
            let mut own = self.key_hits(piece, &Op::DualKdf, call.ikm_selectors, call)?;
            for odh in &call.odh {
                let is_secret = odh.names.iter().all(|name| self.proves(name.corrupt().negated()));
                // The piece's form matters too: if a secret chose which `odh` it belongs to, the output would show that.
                if is_secret
                    && self.proves(odh.is_secret_of(piece))
                    && self.proves(odh.case.condition)
                    && !self.exponents(piece)?.is_empty()
                {
                    self.account_for_named_salt(Some(odh.id), odh.table, piece.term, call.inputs);
                    own.push(hit(&odh.case, call));
                }
            }
            if own.is_empty() && !self.is_harmless(piece, call)? {
                return Err(self.unaccounted(piece, "key material", call));
            }
            hits.extend(own);
        }
        let Some(&Hit { output, name }) = hits.first() else { return Ok(Term::public_data()) };
        let name_type = output.args()[0];
        for other in &hits[1..] {
            let agrees = other.output.op() == output.op() && self.same_name_type(name_type, other.output.args()[0]);
            if !agrees && !self.is_unreachable() {
                let (first, second) = (self.show(output), self.show(other.output));
                let message = format!("two keys of this call disagree about its output: `{first}` and `{second}`");
                return Err(self.error("kdf-disagreement", call.span, message));
            }
        }
        let secrecy = match output.op() {
            Op::Output(Strictness::Strict) => name.corrupt().negated(),
            Op::Output(Strictness::Public) => name.corrupt(),
            _ => Op::True.leaf(),
        };
        let flows = self.payload_flows(name, name_type);
        Ok(Op::Name.of(&[name]).such_that(|_| secrecy.and(flows)))
    }

    /// The selected cases that apply, if `key` is a secret name with a table of this kind.
    fn key_hits(&mut self, key: Value, kind: &Op, selectors: &[Selector], call: &Call) -> Checked<Vec<Hit>> {
        let mut hits = Vec::new();
        for selector in selectors.iter().filter(|selector| selector.odh.is_none()) {
            let Some((name, table)) = self.as_name(key)?.filter(|(_, ty)| ty.is(kind)) else { break };
            let other = call.inputs[usize::from(*kind == Op::Kdf)];
            if let Some(&case) = cases_of(table, other, call.inputs[2], key.term).get(selector.case) {
                let case = self.select(case, selector, call)?;
                if !self.settle_corruption(name, key)? && self.proves(case.condition) {
                    if *kind == Op::DualKdf {
                        let owner = if let &Op::Declared(id) = name.op() { Some(id) } else { None };
                        self.account_for_named_salt(owner, table, key.term, call.inputs);
                    }
                    hits.push(hit(&case, call));
                }
            }
        }
        Ok(hits)
    }

    /// Public; or a Diffie-Hellman value that no `odh` claims for these inputs, or one with a corrupt half.
    fn is_harmless(&mut self, piece: Value, call: &Call) -> Checked<bool> {
        if self.is_trusting || self.is_public(piece.ty) {
            return Ok(true);
        }
        let is_claimed = Op::InOdh(self.body).of(&[call.inputs[0], piece.term, call.inputs[2]]);
        let is_broken = |this: &mut Self, odh: &OdhCase| {
            odh.names.iter().any(|name| this.proves(name.corrupt())) && this.proves(odh.is_secret_of(piece))
        };
        if self.local_exponent(piece)?.is_none() {
            return Ok(false);
        }
        if call.odh.iter().any(|odh| is_broken(self, odh)) {
            return Ok(true);
        }
        let is_unclaimed = self.proves(is_claimed.negated());
        if is_unclaimed {
            self.account_for_unclaimed_salt(piece.term, call.inputs[0], call.inputs[2]);
        }
        Ok(is_unclaimed)
    }

    fn unaccounted(&self, secret: Value, role: &str, call: &Call) -> Box<Diagnostic> {
        let message = format!(
            "the {role} `{}` may be secret, and no selected case is proved to apply to it",
            self.show(secret.term)
        );
        let error = self.error("kdf-no-case", call.span, message);
        let error = error.with_step(secret.span, format!("it has the type `{}`", self.show_type(secret.ty)));
        if secret.term.builtin(Builtin::DhCombine).is_some() && !secret.ty.core().is(&Op::SharedSecret) {
            return Box::new(error.with_help(
                "for a peer's unauthenticated key `h`, write `guard is_group_elem(h)`, and split with \
     `pcase h == dhpk(get(peer))` for each peer that an `odh` names",
            ));
        }
        Box::new(error.with_help(
            "select the case whose condition holds: a `kdf` key goes in the salt, a `dualkdf` key or an `odh` secret \
             in the key material",
        ))
    }
}

fn key_names(ty: Term) -> &'static [Term] {
    if matches!(ty.core().op(), Op::Name | Op::SharedSecret) { ty.core().args() } else { &[] }
}

fn hit(case: &Case, call: &Call) -> Hit {
    Hit { output: case.row[call.slice.pick], name: case.name(call.slice.pick, call.inputs) }
}
