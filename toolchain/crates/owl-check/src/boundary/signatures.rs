//! Opens one signature, and finds what each part of it asks and what its result offers.

use owl_resolve::ir::{Decl, Def, MemberId};

use super::claims::Claims;
use super::conditions::{Claim, Offer, Operand, Test};
use super::demands::{Demand, Layer};
use super::operands::Operands;
use crate::env::Entry;
use crate::term::{Op, Term, VarKind};

pub struct Parameter {
    /// "`x` must have the type `t`"
    pub text: String,
    /// The base comes first. A claim is `None` where no stamp can stand in for the layer.
    pub layers: Vec<(Demand, Option<Claim>)>,
    pub of_struct: Option<MemberId>,
}

pub struct Asked {
    pub params: Vec<Parameter>,
    pub requires: (String, Demand),
    /// Of the result, under any `Option`s, and of each part of it.
    pub offers: Vec<Offer>,
    pub options: usize,
    pub result_struct: Option<MemberId>,
}

/// A signature at its own variables.
pub struct Opened {
    pub locality: Term,
    params: Vec<(Term, Term)>,
    requires: Term,
    result: Term,
}

impl Test {
    pub(super) fn of(text: String, tests: Vec<Operand>) -> Option<Self> {
        (!tests.is_empty()).then(|| Self { text, condition: Operand::all(tests) })
    }
}

impl<'a> Operands<'a> {
    /// `None` if the signature has an error.
    pub fn open(&mut self, decl: &'a Decl, def: &Def) -> Option<Opened> {
        let (Entry::Def(signature), Some(written)) = (self.scope.get(def.id), &def.signature) else { return None };
        let counts = (def.indices.all().count(), written.params.len());
        if (signature.locality.binders(), signature.params.len()) != counts {
            return None;
        }
        let mut known = Vec::new();
        for var in def.indices.all() {
            let kind = if def.indices.sessions.contains(&var) { VarKind::Session } else { VarKind::Party };
            let index = self.context.add_variable(&decl.vars[var.0 as usize].name, kind, Op::Ghost.leaf());
            self.indices.push((index, var));
            known.push(index);
        }
        let (locality, mut params) = (signature.locality.apply(&known), Vec::new());
        for (position, (param, (_, ty))) in written.params.iter().zip(&signature.params).enumerate() {
            let ty = ty.apply(&known);
            let value = self.argument(&decl.vars[param.var.0 as usize].name, position, ty);
            params.push((value, ty));
            known.push(value);
        }
        let (requires, result) = (signature.requires.apply(&known), signature.result.apply(&known));
        Some(Opened { locality, params, requires, result })
    }

    pub fn argument(&mut self, name: &'a str, position: usize, ty: Term) -> Term {
        let value = self.context.add_variable(name, VarKind::Value, ty);
        if !self.shape(ty).is(&Op::Ghost) {
            self.values.push((value, Operand::Argument(position), ty));
        }
        value
    }

    /// What can be tested of a host function's answer. That test sees no indices.
    pub fn of_answer(&mut self, signature: &Opened) -> Option<Test> {
        self.indices.clear();
        let answer = self.argument("the answer", signature.params.len(), signature.result);
        let text = format!("the answer must have the type `{}`", self.show(signature.result));
        Test::of(text, self.of_type(answer, signature.result).tests)
    }

    pub fn of_signature(&mut self, signature: &Opened, claims: &mut Claims) -> Asked {
        let params = signature.params.iter().map(|&(value, ty)| self.of_parameter(value, ty, claims)).collect();
        let requires = (format!("`{}` must hold", self.show(signature.requires)), self.of_prop(signature.requires));

        let result = self.context.add_variable("", VarKind::Value, signature.result);
        let (mut layers, mut options) = (self.layers(result, signature.result), 0);
        while let Layer::Base(base) = layers[0]
            && base.is(&Op::Option)
        {
            (layers, options) = (self.layers(result, base.args()[0]), options + 1);
        }
        let mut offers = Vec::new();
        self.offer(result, &layers, Vec::new(), claims, &mut offers);
        Asked { params, requires, offers, options, result_struct: self.struct_of(layers[0]) }
    }

    fn offer(&mut self, value: Term, layers: &[Layer], path: Vec<usize>, claims: &mut Claims, found: &mut Vec<Offer>) {
        let (Layer::Base(base), Some(())) = (layers[0], self.step()) else { return };
        let own = layers.iter().filter_map(|&layer| claims.of(self, value, layers[0], layer)).collect();
        found.push(Offer { path: path.clone(), claims: own });
        let mut offer_part = |this: &mut Self, position, ty| {
            let part = this.context.add_variable("", VarKind::Value, ty);
            let layers = this.layers(part, ty);
            this.offer(part, &layers, [&path[..], &[position]].concat(), claims, found);
            part
        };
        if let Some((_, declared)) = self.scope.as_struct(base) {
            let mut known = base.args().to_vec();
            for (position, ty) in declared.fields.iter().enumerate() {
                known.push(offer_part(self, position, ty.apply(&known)));
            }
        }
        for variant in self.scope.variants(base).into_iter().flatten() {
            variant.payload.map(|ty| offer_part(self, variant.tag, ty));
        }
    }

    fn of_parameter(&mut self, value: Term, ty: Term, claims: &mut Claims) -> Parameter {
        let (layers, exists) = (self.layers(value, ty), self.place(value).is_some());
        let asked = layers
            .iter()
            .map(|&it| (self.of_layer(value, it), claims.of(self, value, layers[0], it).filter(|_| exists)));
        let asked = asked.collect();
        let text = format!("`{}` must have the type `{}`", self.show(value), self.show(ty));
        Parameter { text, layers: asked, of_struct: self.struct_of(layers[0]) }
    }

    fn struct_of(&self, layer: Layer) -> Option<MemberId> {
        let Layer::Base(ty) = layer else { return None };
        self.scope.as_struct(ty).map(|(id, _)| id)
    }
}
