//! Expressions: control flow, calls, the network and state.

use owl_resolve::ir::{
    self, Arm, Atomic, Counter, DeclKind, Def, Expr, ExprKind, Indices, LengthConstant, MemberId,
    Prop, Type, Var,
};

use super::{Executor, Then};
use crate::model::Format;
use crate::plan::Violation;
use crate::search::paths::{Claim, Kind, Place, StepId};
use crate::search::phrases::Scope;
use crate::search::term::{Form, Op, Reading, Sort, Term};

impl<'e, 'm> Executor<'e, 'm> {
    /// Runs the body of a def, whose indices and arguments are `operands`.
    pub(super) fn run(
        &mut self,
        scope: Scope,
        def: &'m Def,
        operands: &[Term],
        then: Then<'_, 'e, 'm>,
    ) {
        self.step(Kind::Event(def.id), operands);
        let depth = self.calls.len();
        self.calls.push(def.id);
        let mut on_return = |this: &mut Self, result| {
            this.calls.truncate(depth);
            this.claim_goals(def, operands, result);
            then(this, result);
        };
        match (&def.body, &def.signature) {
            (Some(body), _) => self.expr(scope, body, &mut on_return),
            (None, Some(signature)) => {
                self.step(Kind::Wait, &[]);
                self.supply(scope, &signature.result, false, &mut |this, result| {
                    this.step(Kind::Answer, &[result]);
                    on_return(this, result);
                });
            }
            (None, None) => {}
        }
    }

    /// Goes on with the values of the atomic expressions, if they have any.
    pub(super) fn with(
        &mut self,
        scope: Scope,
        atomics: impl IntoIterator<Item = &'m Atomic>,
        follow: impl FnOnce(&mut Self, &[Term]),
    ) {
        let values = Vec::from_iter(atomics.into_iter().map(|it| self.reader.atomic(scope, it)));
        if self.define() {
            follow(self, &values);
        }
    }

    fn done(&mut self, then: Then<'_, 'e, 'm>) {
        let unit = self.reader.unit();
        then(self, unit);
    }

    pub(super) fn optional(&mut self, payload: Option<Term>, then: Then<'_, 'e, 'm>) {
        let option = self.reader.option(payload, Reading::Made);
        then(self, option);
    }

    fn bind(
        &mut self,
        scope: Scope,
        var: Var,
        value: Term,
        body: &'m Expr,
        then: Then<'_, 'e, 'm>,
    ) {
        self.reader.set(scope, var, value);
        self.expr(scope, body, then);
    }

    fn expr(&mut self, scope: Scope, expr: &'m Expr, then: Then<'_, 'e, 'm>) {
        self.branch(|this| this.form(scope, expr, then));
    }

    fn form(&mut self, scope: Scope, expr: &'m Expr, then: Then<'_, 'e, 'm>) {
        match &*expr.kind {
            ExprKind::Atomic(atomic) => self.with(scope, [atomic], |this, it| then(this, it[0])),
            ExprKind::Block(body)
            | ExprKind::Proof(body)
            | ExprKind::Split { only: None, body, .. }
            | ExprKind::SplitOnNameOf { body, .. }
            | ExprKind::FalseElim { body, .. }
            | ExprKind::OpenTypeOf { body, .. }
            | ExprKind::SetOption { body, .. } => self.expr(scope, body, then),
            ExprKind::Let { var, value, body, .. } => {
                self.expr(scope, value, &mut |this, value| {
                    this.bind(scope, *var, value, body, then)
                });
            }
            ExprKind::LetGhost { var, value, body } => {
                self.with(scope, [value], |this, it| this.bind(scope, *var, it[0], body, then));
            }
            ExprKind::If { condition, then: yes, otherwise: no } => {
                let test = self.reader.condition(scope, condition);
                self.branches_on(test);
                self.either(test, |this, holds| {
                    this.expr(scope, if holds { yes } else { no }, then)
                });
            }
            ExprKind::Guard { condition, body } => {
                let test = self.reader.condition(scope, condition);
                self.branches_on(test);
                self.either(test, |this, holds| match holds {
                    true => this.expr(scope, body, then),
                    false => this.optional(None, then),
                });
            }
            ExprKind::Case { subject, annotation, arms } => {
                self.expr(scope, subject, &mut |this, subject| {
                    this.case(scope, subject, annotation.as_ref(), arms, then);
                });
            }
            ExprKind::Parse { subject, ty, fields, body, otherwise } => {
                self.with(scope, [subject], |this, subject| {
                    this.parse(subject[0], ty, &mut |this, values| match (values, otherwise) {
                        (Some(values), _) => {
                            fields
                                .iter()
                                .zip(values)
                                .for_each(|it| this.reader.set(scope, *it.0, *it.1));
                            this.expr(scope, body, then);
                        }
                        (None, Some(otherwise)) => this.expr(scope, otherwise, then),
                        (None, None) => {}
                    });
                });
            }
            ExprKind::Input { var, body, .. } => {
                let message = self.reader.store.var(Sort::Bytes, None);
                self.step(Kind::Wait, &[]);
                self.step(Kind::Known { early: false }, &[message]);
                self.step(Kind::Receive, &[message]);
                self.bind(scope, *var, message, body, then);
            }
            ExprKind::Output { value, .. } => self.with(scope, [value], |this, message| {
                this.shows(message[0]);
                this.step(Kind::Send, message);
                if !this.is_supposed {
                    this.done(then);
                }
            }),
            ExprKind::Call { def, indices, args } => self.with(scope, args, |this, args| {
                this.call(scope, expr, *def, indices, args, then);
            }),
            ExprKind::GetCounter(counter) => {
                let count = self.count(scope, counter, false);
                then(self, count);
            }
            ExprKind::IncCounter(counter) => {
                self.count(scope, counter, true);
                self.done(then);
            }
            ExprKind::Lookup { table, key } => {
                self.with(scope, [key], |this, key| this.lookup(*table, key[0], then));
            }
            ExprKind::Write { table, key, value } => {
                self.with(scope, [key, value], |this, entry| {
                    let place = Place::Table(*table);
                    let tag = this.place_tag(place);
                    this.step(Kind::Put(place, Vec::new()), &[tag, entry[0], entry[1]]);
                    this.done(then);
                })
            }
            ExprKind::Operation(operation, args) => self.operation(scope, operation, args, then),
            ExprKind::Lemma(..) | ExprKind::Debug(_) => self.done(then),
            ExprKind::Pack { index, value } => self.expr(scope, value, &mut |this, value| {
                let index = match index {
                    Some(index) => this.reader.get(scope, *index),
                    None => this.likely_index(scope, expr, value),
                };
                let packed = this.reader.packed(value, index, Reading::Made);
                then(this, packed);
            }),
            ExprKind::Unpack { index, var, value, body } => {
                self.with(scope, [value], |this, packed| {
                    this.unpack(packed[0], |this, value, hidden| {
                        this.reader.set(scope, *index, hidden);
                        this.bind(scope, *var, value, body, then);
                    });
                })
            }
            ExprKind::Choose { sort, var, such_that, body } => {
                let choice = self.choose(scope, *var, *sort, such_that);
                let witness = self.reader.get(scope, *var);
                if self.define() {
                    self.step(Kind::Holds, &[choice]);
                    let step = self.paths.steps.len() - 1;
                    self.expr(scope, body, then);
                    self.forget_unless_used(step, witness);
                }
            }
            ExprKind::Forall { sort, var, assuming, body } => {
                // The body is ghost code. It can only break a claim, at a value of the search's.
                let bound = self.reader.quantify(scope, *var, *sort);
                let value = self.reader.store.witness(bound);
                self.reader.set(scope, *var, value);
                let premise = match assuming {
                    Some(premise) => self.reader.prop(scope, premise),
                    None => self.reader.store.truth(true),
                };
                self.given(premise, |this| this.expr(scope, body, &mut |_, _| {}));
                self.done(then);
            }
            ExprKind::Assert(prop) => {
                let holds = self.reader.claimed(|reader| reader.prop(scope, prop));
                self.claim(Violation::Assertion(expr.span), holds);
                self.done(then);
            }
            ExprKind::Assume(prop) => {
                let holds = self.reader.prop(scope, prop);
                self.either(holds, |this, holds| {
                    if holds {
                        this.done(then)
                    }
                });
            }
            ExprKind::Split { on, only: Some(side), body, .. } => {
                let holds = self.reader.prop(scope, on);
                self.either(holds, |this, holds| {
                    if holds == *side {
                        this.expr(scope, body, then);
                    }
                });
            }
            ExprKind::Admit => {}
        }
    }

    /// Notes that `violation` comes about unless the formula holds. The run goes on either way.
    pub(super) fn claim(&mut self, violation: Violation, holds: Term) {
        if self.define() && self.reader.store.as_truth(holds) != Some(true) {
            let breach = self.reader.store.not(holds);
            self.step(Kind::Claim(Claim::Plain(violation)), &[breach]);
        }
    }

    /// Gives `var` a value, and says that it is a witness if there is one.
    fn choose(&mut self, scope: Scope, var: Var, sort: ir::Sort, such_that: &'m Prop) -> Term {
        let bound = self.reader.quantify(scope, var, sort);
        let body = self.reader.prop(scope, such_that);
        let store = &mut self.reader.store;
        let (witness, some) = (store.witness(bound), store.exists(&[bound], body));
        let cases = [store.instance(body, bound, witness), store.not(some)];
        self.reader.set(scope, var, witness);
        self.reader.store.or(&cases)
    }

    /// Most witnesses serve only the proof's hints. Then the step that chooses one asks nothing.
    fn forget_unless_used(&mut self, choice: StepId, witness: Term) {
        let store = &mut self.reader.store;
        let later = Vec::from_iter(self.paths.steps[choice + 1..].iter().map(|step| step.terms));
        if !store.variables(&later).contains(&witness) {
            let truth = store.truth(true);
            self.paths.steps[choice].terms = store.tuple(&[truth]);
        }
    }

    /// The index that a `pack` without one most likely hides: one that the value mentions, or else
    /// the last that was unpacked, or else the def's first.
    ///
    /// The program means any index that fits, so the attacker does not choose it. A wrong guess
    /// hides no attack, since an attack must work whichever index it is.
    fn likely_index(&mut self, scope: Scope, pack: &Expr, value: Term) -> Term {
        let (decl, mut indices) = (self.reader.decl(scope), self.reader.indices_in(scope));
        let store = &mut self.reader.store;
        indices.retain(|(var, _)| decl.vars[var.0 as usize].span.start < pack.span.start);
        let own = decl.member().and_then(|id| store.model.def(id));
        let own = own.map_or(0, |def| def.indices.all().count());
        let mentioned = indices.iter().find(|&&(_, index)| store.mentions(value, index));
        let likely = mentioned.or(indices.iter().skip(own).next_back()).or(indices.first());
        likely.map_or_else(|| store.var(Sort::Index, None), |&(_, index)| index)
    }

    fn unpack(&mut self, packed: Term, follow: impl FnOnce(&mut Self, Term, Term)) {
        let store = &mut self.reader.store;
        if let (Op::Value(Form::Packed, _), &[value, hidden]) =
            (store.op(packed), store.args(packed))
        {
            let [index] = store.parts(hidden);
            return follow(self, value, index);
        }
        let (value, index) =
            (store.var(Sort::Bytes, store.length(packed)), store.var(Sort::Index, None));
        let pattern = self.reader.packed(value, index, Reading::Parsed);
        self.matching(packed, pattern, |this| follow(this, value, index));
    }

    /// Follows the way on which the value is the pattern.
    pub(super) fn matching(&mut self, value: Term, pattern: Term, follow: impl FnOnce(&mut Self)) {
        let equation = self.reader.store.equation(value, pattern);
        self.given(equation, follow);
    }

    /// Follows the way on which the value fits none of the patterns.
    pub(super) fn unmatched(
        &mut self,
        value: Term,
        patterns: &[Term],
        follow: impl FnOnce(&mut Self),
    ) {
        let store = &mut self.reader.store;
        let fits = Vec::from_iter(patterns.iter().map(|&pattern| store.equal(value, pattern)));
        let any = store.or(&fits);
        let none = store.not(any);
        self.given(none, follow);
    }

    /// Follows each way to decode the value, and then the way on which that fails.
    fn decode(
        &mut self,
        value: Term,
        format: &Format,
        follow: &mut dyn FnMut(&mut Self, Option<Term>),
    ) {
        self.branches_on(value);
        for shape in self.reader.shapes(format, false) {
            self.matching(value, shape, |this| follow(this, Some(shape)));
            self.supposing(value, shape, |this| follow(this, Some(shape)));
        }
        let shapes = self.reader.shapes(format, true);
        self.unmatched(value, &shapes, |this| follow(this, None));
    }

    fn parse(
        &mut self,
        subject: Term,
        ty: &Type,
        follow: &mut dyn FnMut(&mut Self, Option<&[Term]>),
    ) {
        let format @ Format::Named(id) = self.reader.model.format(ty) else { return };
        if let Some(fields) = self.reader.fields(subject, id) {
            return follow(self, Some(&fields));
        }
        self.decode(subject, &format, &mut |this, shape| {
            let fields = shape.and_then(|shape| this.reader.fields(shape, id));
            follow(this, fields.as_deref());
        });
    }

    fn case(
        &mut self,
        scope: Scope,
        subject: Term,
        annotation: Option<&'m (Type, Expr)>,
        arms: &'m [Arm],
        then: Then<'_, 'e, 'm>,
    ) {
        let mut take_arm = |this: &mut Self, value: Option<Term>| {
            let found = value.and_then(|value| this.variant_of(value));
            let arm = |(name, payload)| Some((arms.iter().find(|it| it.variant == name)?, payload));
            match (found.and_then(arm), annotation) {
                (Some((arm, payload)), _) => {
                    arm.var.into_iter().for_each(|var| this.reader.set(scope, var, payload));
                    this.expr(scope, &arm.body, then);
                }
                (None, Some((_, otherwise))) => this.expr(scope, otherwise, then),
                (None, None) => {}
            }
        };
        let format = annotation.map(|(ty, _)| self.reader.model.format(ty));
        match (self.reader.store.parts_of(subject).map(|(form, _)| form), format) {
            (Some(Form::Option(_)), None | Some(Format::Option(_)))
            | (Some(Form::Variant(..)), None) => {
                take_arm(self, Some(subject));
            }
            (Some(Form::Variant(id, _)), Some(format)) if format == Format::Named(id) => {
                take_arm(self, Some(subject));
            }
            (_, Some(format)) => self.decode(subject, &format, &mut take_arm),
            (_, None) => {
                for arm in arms {
                    let names = Vec::from_iter(arms.iter().map(|arm| &*arm.variant));
                    if let Some(pattern) = self.variant_pattern(&arm.variant, &names) {
                        self.matching(subject, pattern, |this| take_arm(this, Some(pattern)));
                    }
                }
            }
        }
    }

    /// The name of the variant that a value is known to be, and its payload.
    pub(super) fn variant_of(&self, value: Term) -> Option<(&'m str, Term)> {
        let (form, parts) = self.reader.store.parts_of(value)?;
        let name = match form {
            Form::Option(true) => "Some",
            Form::Option(false) => "None",
            Form::Variant(id, place) => &self.reader.model.variants(id)?[place].name,
            Form::Struct(_) | Form::Packed => return None,
        };
        Some((name, parts[1]))
    }

    /// The pattern of a variant of the option, or of the first enum that has all of `among`.
    pub(super) fn variant_pattern(&mut self, name: &str, among: &[&str]) -> Option<Term> {
        let in_enum = |decl: &&ir::Decl| {
            let DeclKind::Enum { id, variants, .. } = &decl.kind else { return None };
            let place = |name: &str| variants.iter().position(|variant| variant.name == name);
            among
                .iter()
                .all(|name| place(name).is_some())
                .then_some(Form::Variant(*id, place(name)?))
        };
        let form = match name {
            "Some" | "None" => Form::Option(name == "Some"),
            _ => self.reader.model.decls.iter().find_map(in_enum)?,
        };
        let payload = self.reader.store.var(Sort::Bytes, None);
        self.reader.case(form, Some(payload), Reading::Parsed)
    }

    fn call(
        &mut self,
        scope: Scope,
        call: &Expr,
        id: MemberId,
        indices: &Indices,
        args: &[Term],
        then: Then<'_, 'e, 'm>,
    ) {
        let model = self.reader.model;
        let (Some(decl), Some(def)) = (model.decl(id), model.def(id)) else { return };
        let Some(signature) = &def.signature else { return };

        if self.calls.iter().filter(|&&caller| caller == id).count() >= model.sessions as usize {
            let always = self.reader.store.truth(true);
            let claim = Claim::Modelled("a def calls itself more deeply than there are sessions");
            return self.step(Kind::Claim(claim), &[always]);
        }
        let indices = self.reader.get_all(scope, indices.all());
        let inner = self.reader.enter(decl, def.indices.all(), &indices);
        let holds = self.reader.claimed(|reader| {
            let typed = reader.all_belong(inner, args, &signature.params);
            let both = [typed, reader.prop(inner, &signature.requires)];
            reader.store.and(&both)
        });
        self.claim(Violation::Call(call.span), holds);
        self.run(inner, def, &[&indices, args].concat(), then);
    }

    /// The counter's value before this step.
    pub(super) fn count(&mut self, scope: Scope, counter: &Counter, advances: bool) -> Term {
        let indices = self.reader.get_all(scope, counter.indices.all());
        let length = self.reader.model.size(LengthConstant::Counter);
        let store = &mut self.reader.store;
        let terms = [store.tuple(&indices), store.var(Sort::Count, Some(length))];
        self.step(Kind::Count { counter: Some(counter.id), advances }, &terms);
        terms[1]
    }

    fn lookup(&mut self, table: MemberId, key: Term, then: Then<'_, 'e, 'm>) {
        let tag = self.place_tag(Place::Table(table));
        self.branch(|this| {
            let value = this.reader.store.var(Sort::Bytes, None);
            this.step(Kind::Get(Place::Table(table)), &[tag, key, value]);
            this.optional(Some(value), then);
        });
        self.branch(|this| {
            this.step(Kind::Miss(table), &[tag, key]);
            this.optional(None, then);
        });
        let Some(decl @ ir::Decl { kind: DeclKind::Table { ty, .. }, .. }) =
            self.reader.model.decl(table)
        else {
            return;
        };
        let inner = self.reader.enter(decl, [], &[]);
        self.supply(inner, ty, true, &mut |this, value| {
            this.step(Kind::Known { early: true }, &[key]);
            this.step(Kind::Preset(table), &[tag, key, value]);
            this.optional(Some(value), then);
        });
    }
}
