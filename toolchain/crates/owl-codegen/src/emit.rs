//! Prints one function. A value is moved at its last use, and borrowed or shared before that.

use std::collections::HashSet;

use owl_lower::Listing;
use owl_lower::ir::{
    Block, Branch, Case, Codec, Effect, End, Format, Function, FunctionId, Head, Local, Primitive,
    Product, Role, Shape, StatementKind, Term, Unit,
};

use crate::liveness::{self, Uses};
use crate::optimise::is_encryption;

fn function_takes(function: &Function, position: usize) -> bool {
    match function.role {
        Role::Def { indices, .. } => position < indices,
        Role::Codec(Codec::Fits | Codec::Encode, _) => false,
        Role::Codec(Codec::Parse | Codec::Decode, _) | Role::SecretDecoder(_) => true,
    }
}

/// What becomes of a block's result.
#[derive(Clone, Copy, PartialEq)]
enum Leaf {
    Plain,
    InOk,
}

struct Emitter<'a> {
    unit: &'a Unit,
    function: &'a Function,
    out: &'a mut Listing,
    /// In the whole function.
    total: Uses,
    /// The mentions in the statement at hand and after it, on any path from here.
    remaining: Uses,
    references: HashSet<Local>,
}

pub fn function(unit: &Unit, function: &Function, out: &mut Listing) {
    let total = Uses::of(&function.body);
    let mut emitter = Emitter {
        unit,
        function,
        out,
        remaining: total.clone(),
        total,
        references: HashSet::new(),
    };
    emitter.signature();
    emitter.out.open("{");
    emitter.block(&function.body, if function.is_pure() { Leaf::Plain } else { Leaf::InOk });
    emitter.out.origin = None;
    emitter.out.close("}");
}

impl Emitter<'_> {
    fn signature(&mut self) {
        let function = self.function;
        let (mut params, mut values) = (Vec::new(), Vec::new());
        for (position, &param) in function.params.iter().enumerate() {
            let name = format!(
                "{}{}",
                if self.total.count(param) == 0 { "_" } else { "" },
                function.name_of(param)
            );
            let borrow = if function_takes(function, position) { "" } else { "&" };
            if !borrow.is_empty() {
                self.references.insert(param);
            }
            params.push(format!(
                "{name}: {borrow}{}",
                self.unit.rust_type(function.format_of(param))
            ));
            values.push(format!("{name}.val()"));
        }
        let (name, result) = (&function.name, self.unit.rust_type(&function.result));
        let specified = |name: &str| format!("crate::spec::{name}({})", values.join(", "));
        self.out.origin = Some(function.span);
        self.out.line("");
        if function.is_pure() {
            self.out.line(format!("pub fn {name}({}) -> (result: {result})", params.join(", ")));
            self.out.line(format!("    ensures result.val() == {},", specified(name)));
            return;
        }
        params.insert(0, "io: &mut Io".into());
        self.out.line(format!(
            "pub fn {name}({}) -> (result: Result<{result}, Error>)",
            params.join(", ")
        ));
        self.out.line(format!("    requires old(io).tree() == {},", specified(name)));
        let extra = match function.role {
            Role::SecretDecoder(pure) => {
                format!(" yields(result, {}),", specified(&self.unit.functions[pure.0].name))
            }
            _ => String::new(),
        };
        self.out.line(format!("    ensures finishes(*old(io), *final(io), result),{extra}"));
    }

    fn block(&mut self, block: &Block, leaf: Leaf) {
        for statement in &block.statements {
            self.out.origin = Some(statement.span);
            self.statement(&statement.kind);
            liveness::in_statement(&statement.kind, &mut |local| self.remaining.remove(local));
        }
        match &block.end {
            End::Return(span, term) => {
                self.out.origin = Some(*span);
                match leaf {
                    Leaf::InOk => self.out.line(format!("Ok({})", self.value(term))),
                    Leaf::Plain if *term == Term::Unit => {}
                    Leaf::Plain => self.out.line(self.value(term)),
                }
                liveness::in_term(term, &mut |local| self.remaining.remove(local));
            }
            End::Branch(branch) => {
                self.branch(branch, leaf, "", "");
                liveness::in_branch(branch, &mut |local| self.remaining.remove(local));
            }
        }
    }

    fn binder(&self, local: Local) -> &str {
        if self.total.count(local) == 0 { "_" } else { self.function.name_of(local) }
    }

    /// The start of a statement that binds `local`.
    fn binding(&self, local: Local, needs_type: bool) -> String {
        match self.binder(local) {
            name if needs_type => {
                format!("let {name}: {} = ", self.unit.rust_type(self.function.format_of(local)))
            }
            "_" => String::new(),
            name => format!("let {name} = "),
        }
    }

    fn statement(&mut self, statement: &StatementKind) {
        match statement {
            StatementKind::Let(local, term) => {
                let is_option = matches!(self.function.format_of(*local), Format::Option(_));
                self.out.line(format!("{}{};", self.binding(*local, is_option), self.value(term)));
            }
            StatementKind::Unpack(product, locals, term) => {
                let parts = locals.iter().map(|local| self.binder(*local).to_string()).collect();
                self.out.line(format!(
                    "let {} = {};",
                    self.product(*product, parts),
                    self.subject(term)
                ));
                if self.is_reference(term) {
                    self.references.extend(locals);
                }
            }
            StatementKind::Effect(local, effect, operands) => {
                let algorithm = effect.algorithm(self.unit.suite);
                let spent = self.spent_ciphertext(*effect, operands);
                let takes =
                    |position| effect.description().takes(position) || spent == Some(position);
                let (operands, manner) =
                    (self.operands(algorithm, operands, takes), spent.map_or("", |_| "_in_place"));
                let binding = self.binding(
                    *local,
                    matches!(effect, Effect::Lookup | Effect::Host | Effect::Accept),
                );
                self.out.line(format!("{binding}io.{}{manner}({operands})?;", effect.name()));
            }
            StatementKind::Call(local, callee, arguments) => {
                let call = self.call(*callee, arguments);
                self.out.line(format!(
                    "io.enter();\n{}{call}?;\nio.leave();",
                    self.binding(*local, false)
                ));
            }
            StatementKind::Join(local, branch) => {
                let has_value = *self.function.format_of(*local) != Format::Unit;
                self.out.line("io.enter();");
                self.branch(
                    branch,
                    Leaf::Plain,
                    &self.binding(*local, has_value),
                    if has_value { ";" } else { "" },
                );
                self.out.line("io.leave();");
            }
        }
    }

    /// The position of a ciphertext that is not needed once it has been decrypted, and so may be
    /// overwritten.
    fn spent_ciphertext(&self, effect: Effect, operands: &[Term]) -> Option<usize> {
        let [others @ .., Term::Local(local)] = operands else { return None };
        (effect.description().works_in_place
            && !self.references.contains(local)
            && self.remaining.count(*local) == 1)
            .then_some(others.len())
    }

    /// Leaves `remaining` as it found it.
    fn branch(&mut self, branch: &Branch, leaf: Leaf, before: &str, after: &str) {
        let is_match = branch.arms[0].case.is_some();
        self.out.origin = Some(branch.span);
        self.out.open(match is_match {
            true => format!("{before}match {} {{", self.subject(&branch.subject)),
            false => format!("{before}if {} {{", self.value(&branch.subject)),
        });
        liveness::in_branch(branch, &mut |local| self.remaining.remove(local));
        self.arms(branch, leaf);
        liveness::in_branch(branch, &mut |local| self.remaining.add(local));
        self.out.close(format!("}}{after}"));
    }

    /// `remaining` holds only what follows the branch.
    fn arms(&mut self, branch: &Branch, leaf: Leaf) {
        for (position, arm) in branch.arms.iter().enumerate() {
            self.out.origin = Some(branch.span);
            liveness::in_block(&arm.body, &mut |local| self.remaining.add(local));
            match (arm.case, arm.body.as_bare_if().filter(|_| !arm.is_failure)) {
                (Some((case, payload)), _) => {
                    self.out.open(format!(
                        "{} => {{",
                        self.case(case, payload.map(|local| self.binder(local).into()))
                    ));
                    self.references.extend(payload.filter(|_| self.is_reference(&branch.subject)));
                }
                (None, _) if position == 0 => {}
                (None, None) => self.out.reopen("} else {"),
                (None, Some(next)) => {
                    self.out.origin = Some(next.span);
                    self.out.reopen(format!("}} else if {} {{", self.value(&next.subject)));
                    liveness::in_branch(next, &mut |local| self.remaining.remove(local));
                    return self.arms(next, leaf);
                }
            }
            if arm.is_failure {
                self.out.line("io.gave_up();");
            }
            self.block(&arm.body, leaf);
            self.out.origin = None;
            if arm.case.is_some() {
                self.out.close("}");
            }
        }
    }

    fn is_reference(&self, term: &Term) -> bool {
        matches!(term, Term::Local(local) if self.references.contains(local))
    }

    /// Something to take apart: the parts of a reference are references.
    fn subject(&self, term: &Term) -> String {
        if self.is_reference(term) { self.reference(term) } else { self.value(term) }
    }

    fn reference(&self, term: &Term) -> String {
        match term {
            Term::Local(local) if self.references.contains(local) => {
                self.function.name_of(*local).into()
            }
            Term::Local(local) => format!("&{}", self.function.name_of(*local)),
            _ => format!("&{}", self.value(term)),
        }
    }

    fn value(&self, term: &Term) -> String {
        match term {
            Term::Local(local) => {
                let (name, is_reference) = (self.function.name_of(*local), self.is_reference(term));
                match self.function.format_of(*local) {
                    Format::Bool | Format::Int => {
                        format!("{}{name}", if is_reference { "*" } else { "" })
                    }
                    _ if !is_reference && self.remaining.count(*local) == 1 => name.into(),
                    _ => format!("rt::share({})", self.reference(term)),
                }
            }
            Term::Unit => "()".into(),
            Term::Bool(value) => value.to_string(),
            Term::Int(value) => value.to_string(),
            Term::Bytes(bytes) if bytes.is_empty() => "rt::empty()".into(),
            Term::Bytes(bytes) => {
                format!(
                    "rt::literal(&[{}])",
                    bytes.iter().map(|byte| format!("{byte:#04x}")).collect::<Vec<_>>().join(", ")
                )
            }
            Term::Compound(head, operands) => match head {
                Head::Hide => format!("rt::hide({})", self.value(&operands[0])),
                Head::Product(product) => {
                    self.product(*product, operands.iter().map(|part| self.value(part)).collect())
                }
                Head::Case(case) => {
                    self.case(*case, operands.first().map(|payload| self.value(payload)))
                }
                Head::Primitive(primitive) => self.primitive(*primitive, operands),
                Head::Apply(callee) => self.call(*callee, operands),
            },
        }
    }

    fn operands(
        &self,
        first: Option<String>,
        terms: &[Term],
        takes: impl Fn(usize) -> bool,
    ) -> String {
        let passed = |(position, term)| {
            if takes(position) { self.value(term) } else { self.reference(term) }
        };
        first.into_iter().chain(terms.iter().enumerate().map(passed)).collect::<Vec<_>>().join(", ")
    }

    fn primitive(&self, primitive: Primitive, operands: &[Term]) -> String {
        let listed = |primitive: Primitive, operands| {
            self.operands(primitive.algorithm(self.unit.suite), operands, |at| {
                primitive.description().takes(at)
            })
        };
        match (primitive, operands) {
            (
                Primitive::Concat,
                [prefix, suffix @ Term::Compound(Head::Primitive(cipher), operands)],
            ) if is_encryption(suffix) => {
                format!(
                    "rt::{}_after({}, {})?",
                    cipher.name(),
                    self.value(prefix),
                    listed(*cipher, operands)
                )
            }
            _ => format!(
                "rt::{}({}){}",
                primitive.name(),
                listed(primitive, operands),
                if primitive.description().can_fail { "?" } else { "" }
            ),
        }
    }

    fn call(&self, callee: FunctionId, arguments: &[Term]) -> String {
        let callee = &self.unit.functions[callee.0];
        let io = (!callee.is_pure()).then(|| "io".into());
        format!(
            "{}({})",
            callee.name,
            self.operands(io, arguments, |position| function_takes(callee, position))
        )
    }

    /// Serves as an expression and as a pattern.
    fn product(&self, product: Product, parts: Vec<String>) -> String {
        let Product::Struct(id) = product else { return format!("({})", parts.join(", ")) };
        let fields = self.unit.stored_fields(id).into_iter().zip(parts);
        let fields = fields.map(
            |((field, _), part)| if field == part { part } else { format!("{field}: {part}") },
        );
        format!("{} {{ {} }}", self.unit.types[id.0].name, fields.collect::<Vec<_>>().join(", "))
    }

    /// Serves as an expression and as a pattern.
    fn case(&self, case: Case, payload: Option<String>) -> String {
        let name = match case.of.map(|id| &self.unit.types[id.0]) {
            Some(ty) => match &ty.shape {
                Shape::Enum(variants) => {
                    format!("{}::{}", ty.name, variants[usize::from(case.tag) - 1].name)
                }
                Shape::Struct(_) => unreachable!("only an enum has cases"),
            },
            None if case == Case::NONE => "None".into(),
            None => "Some".into(),
        };
        payload.map_or(name.clone(), |payload| format!("{name}({payload})"))
    }
}
