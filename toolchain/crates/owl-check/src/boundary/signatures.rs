//! Opens one signature, and finds what each part of it asks and what its result offers.

use owl_resolve::ir::{Decl, Def, MemberId};

use super::claims::Claims;
use super::conditions::{Claim, Offer, Operand, Test};
use super::demands::{Demand, Layer};
use super::operands::Operands;
use crate::env::Entry;
use crate::term::{IndexSort, Locality, Prop, Type, Value};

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
    pub locality: Locality,
    params: Vec<(Value, Type)>,
    requires: Prop,
    result: Type,
}

impl Test {
    pub(super) fn of(text: String, tests: Vec<Operand>) -> Option<Self> {
        (!tests.is_empty()).then(|| Self { text, condition: Operand::all(tests) })
    }
}

impl<'a> Operands<'a> {
    /// `None` if the signature has an error.
    pub fn open(&mut self, decl: &'a Decl, def: &Def) -> Option<Opened> {
        let (Entry::Def(signature), Some(written)) = (self.scope.get(def.id), &def.signature)
        else {
            return None;
        };
        let counts = (def.indices.all().count(), written.params.len());
        if (signature.locality.indices, signature.params.len()) != counts {
            return None;
        }
        let mut indices = Vec::new();
        for var in def.indices.all() {
            let sort = if def.indices.sessions.contains(&var) {
                IndexSort::Session
            } else {
                IndexSort::Party
            };
            let index = self.context.add_index(&decl.vars[var.0 as usize].name, sort);
            self.indices.push((index, var));
            indices.push(index);
        }
        let (locality, mut params, mut values) =
            (signature.locality.at(&indices), Vec::new(), Vec::new());
        for (position, (param, (_, ty))) in written.params.iter().zip(&signature.params).enumerate()
        {
            let ty = ty.apply(&indices, &values);
            let value = self.argument(&decl.vars[param.var.0 as usize].name, position, ty);
            params.push((value, ty));
            values.push(value);
        }
        let (requires, result) = (
            signature.requires.apply(&indices, &values),
            signature.result.apply(&indices, &values),
        );
        Some(Opened { locality, params, requires, result })
    }

    pub fn argument(&mut self, name: &'a str, position: usize, ty: Type) -> Value {
        let value = self.context.add_value(name, ty);
        if !self.shape(ty).is_ghost() {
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
        let params = signature
            .params
            .iter()
            .map(|&(value, ty)| self.of_parameter(value, ty, claims))
            .collect();
        let requires = (
            format!("`{}` must hold", self.show(signature.requires)),
            self.of_prop(signature.requires),
        );

        let result = self.context.fresh_value(signature.result);
        let (mut layers, mut options) = (self.layers(result, signature.result), 0);
        while let Layer::Base(base) = layers[0]
            && let Some(payload) = base.as_option()
        {
            (layers, options) = (self.layers(result, payload), options + 1);
        }
        let mut offers = Vec::new();
        self.offer(result, &layers, Vec::new(), claims, &mut offers);
        Asked { params, requires, offers, options, result_struct: self.struct_of(layers[0]) }
    }

    fn offer(
        &mut self,
        value: Value,
        layers: &[Layer],
        path: Vec<usize>,
        claims: &mut Claims,
        found: &mut Vec<Offer>,
    ) {
        let (Layer::Base(base), Some(())) = (layers[0], self.step()) else { return };
        let own =
            layers.iter().filter_map(|&layer| claims.of(self, value, layers[0], layer)).collect();
        found.push(Offer { path: path.clone(), claims: own });
        let mut offer_part = |this: &mut Self, position, ty| {
            let part = this.context.fresh_value(ty);
            let layers = this.layers(part, ty);
            this.offer(part, &layers, [&path[..], &[position]].concat(), claims, found);
            part
        };
        if let Some(of_struct) = self.scope.as_struct(base) {
            let mut earlier = Vec::new();
            for (position, ty) in of_struct.declared.fields.iter().enumerate() {
                earlier.push(offer_part(self, position, ty.apply(of_struct.indices, &earlier)));
            }
        }
        for variant in self.scope.variants(base).into_iter().flatten() {
            variant.payload.map(|ty| offer_part(self, variant.tag, ty));
        }
    }

    fn of_parameter(&mut self, value: Value, ty: Type, claims: &mut Claims) -> Parameter {
        let (layers, exists) = (self.layers(value, ty), self.place(value).is_some());
        let asked = layers.iter().map(|&it| {
            (self.of_layer(value, it), claims.of(self, value, layers[0], it).filter(|_| exists))
        });
        let asked = asked.collect();
        let text = format!("`{}` must have the type `{}`", self.show(value), self.show(ty));
        Parameter { text, layers: asked, of_struct: self.struct_of(layers[0]) }
    }

    fn struct_of(&self, layer: Layer) -> Option<MemberId> {
        let Layer::Base(ty) = layer else { return None };
        self.scope.as_struct(ty).map(|of_struct| of_struct.id)
    }
}
