//! Rewrites pure terms and leaves effects alone: a repeated computation is shared, an unused one is
//! dropped, and a ciphertext that ends a message is made where the message is, so that it is
//! written straight into its buffer.

use std::collections::HashMap;

use owl_diagnostics::Span;
use owl_lower::Names;
use owl_lower::ir::{
    Block, Branch, Codec, End, Format, Function, FunctionId, Head, Local, LocalInfo, Primitive,
    Product, Role, Statement, StatementKind, Term, TypeId, Unit,
};

use crate::liveness::{self, Uses};

/// A function with the same effects and result, which does less work.
pub fn optimised(unit: &Unit, function: &Function) -> Function {
    let mut function = function.clone();
    let mut names = unit.taken.clone();
    function.locals.iter().for_each(|local| names.reserve(&local.name));
    let (aliases, definitions, available, statements) = Default::default();
    let locals = &mut function.locals;
    let mut sharer = Sharer {
        unit,
        locals,
        names,
        aliases,
        definitions,
        available,
        statements,
        span: function.span,
    };
    sharer.block(&mut function.body);
    let mut uses = Uses::of(&function.body);
    drop_unused(&mut function.body, &mut uses);
    fuse(&mut function.body, &uses, &mut HashMap::new());
    let mut uses = Uses::of(&function.body);
    drop_unused(&mut function.body, &mut uses);
    function
}

/// Whether the runtime can write this term's value straight after a prefix.
pub fn is_encryption(term: &Term) -> bool {
    let Term::Compound(Head::Primitive(primitive), _) = term else { return false };
    primitive.description().works_in_place
}

fn substituted(term: &Term, values: &HashMap<Local, Term>) -> Term {
    match term {
        Term::Local(local) => values.get(local).unwrap_or(term).clone(),
        Term::Compound(head, parts) => {
            head.of(parts.iter().map(|part| substituted(part, values)).collect::<Vec<_>>())
        }
        _ => term.clone(),
    }
}

struct Sharer<'a> {
    unit: &'a Unit,
    locals: &'a mut Vec<LocalInfo>,
    names: Names,
    /// Locals that turned out to repeat an earlier one.
    aliases: HashMap<Local, Term>,
    definitions: HashMap<Local, Term>,
    /// What has been computed on the path to here.
    available: HashMap<Term, Local>,
    statements: Vec<Statement>,
    span: Span,
}

impl Sharer<'_> {
    fn block(&mut self, block: &mut Block) {
        let outer = std::mem::take(&mut self.statements);
        for Statement { span, mut kind } in std::mem::take(&mut block.statements) {
            self.span = span;
            match &mut kind {
                StatementKind::Let(local, term) => {
                    match self.rewritten(term) {
                        Term::Local(earlier) => {
                            drop(self.aliases.insert(*local, Term::Local(earlier)))
                        }
                        term => self.define(*local, term),
                    }
                    continue;
                }
                StatementKind::Unpack(_, _, term) => *term = self.operand(term),
                StatementKind::Effect(_, _, terms) | StatementKind::Call(_, _, terms) => {
                    terms.iter_mut().for_each(|term| *term = self.operand(term));
                }
                StatementKind::Join(_, branch) => self.branch(branch),
            }
            self.statements.push(Statement { span, kind });
        }
        match &mut block.end {
            End::Return(span, term) => {
                self.span = *span;
                *term = self.operand(term);
            }
            End::Branch(branch) => self.branch(branch),
        }
        block.statements = std::mem::replace(&mut self.statements, outer);
        for statement in &block.statements {
            if let StatementKind::Let(_, term) = &statement.kind {
                self.available.remove(term);
            }
        }
    }

    fn branch(&mut self, branch: &mut Branch) {
        self.span = branch.span;
        branch.subject = self.operand(&branch.subject);
        branch.arms.iter_mut().for_each(|arm| self.block(&mut arm.body));
    }

    fn define(&mut self, local: Local, term: Term) {
        // Two `None`s can be equal as terms and differ in type.
        if matches!(
            term,
            Term::Compound(
                Head::Primitive(_) | Head::Apply(_) | Head::Product(Product::Struct(_)),
                _
            )
        ) {
            self.available.insert(term.clone(), local);
        }
        self.definitions.insert(local, term.clone());
        self.statements.push(Statement { span: self.span, kind: StatementKind::Let(local, term) });
    }

    fn named(&mut self, wish: &str, format: Format, term: Term) -> Term {
        let local = Local(self.locals.len());
        let (name, wish) = (self.names.snake(wish), wish.into());
        self.locals.push(LocalInfo { name, wish, is_named: false, format });
        self.define(local, term);
        Term::Local(local)
    }

    /// As `rewritten`, but a costly result gets a name, by which a later use finds it.
    fn operand(&mut self, term: &Term) -> Term {
        match self.rewritten(term) {
            term @ Term::Compound(Head::Primitive(primitive), _)
                if primitive.description().is_costly =>
            {
                // Its type is never written, so any string's format will do.
                self.named(&format!("{} output", primitive.name()), Format::SECRET, term)
            }
            term => term,
        }
    }

    fn rewritten(&mut self, term: &Term) -> Term {
        let Term::Compound(head, operands) = term else { return substituted(term, &self.aliases) };
        let mut operands: Vec<_> = operands.iter().map(|operand| self.operand(operand)).collect();
        match *head {
            Head::Product(Product::Struct(id)) if self.ends_in_ciphertext(&operands) => {
                self.name_fields(id, &mut operands)
            }
            Head::Apply(codec) => {
                if let Some(body) = self.inlined(codec, &operands[0]) {
                    return body;
                }
            }
            _ => {}
        }
        let term = head.of(operands);
        self.available.get(&term).map_or(term, |local| Term::Local(*local))
    }

    fn definition(&self, term: &Term) -> Option<&Term> {
        if let Term::Local(local) = term { self.definitions.get(local) } else { None }
    }

    fn ends_in_ciphertext(&self, fields: &[Term]) -> bool {
        fields.last().and_then(|last| self.definition(last)).is_some_and(is_encryption)
    }

    /// Inlining mentions each field twice, so none may be a computation.
    fn name_fields(&mut self, id: TypeId, fields: &mut [Term]) {
        for (field, (name, format)) in fields.iter_mut().zip(self.unit.stored_fields(id)) {
            if matches!(field, Term::Compound(..)) {
                *field = self.named(name, format.clone(), field.clone());
            }
        }
    }

    /// The body of a struct's encoder or length test, on a value whose fields are at hand.
    fn inlined(&self, codec: FunctionId, record: &Term) -> Option<Term> {
        let codec = &self.unit.functions[codec.0];
        let Term::Compound(Head::Product(Product::Struct(_)), fields) = self.definition(record)?
        else {
            return None;
        };
        match (&codec.role, &codec.body.statements[..], &codec.body.end) {
            (
                Role::Codec(Codec::Encode | Codec::Fits, _),
                [Statement { kind: StatementKind::Unpack(_, locals, _), .. }],
                End::Return(_, body),
            ) if self.ends_in_ciphertext(fields) => Some(substituted(
                body,
                &locals.iter().copied().zip(fields.iter().cloned()).collect(),
            )),
            _ => None,
        }
    }
}

fn drop_unused(block: &mut Block, uses: &mut Uses) {
    if let End::Branch(branch) = &mut block.end {
        branch.arms.iter_mut().for_each(|arm| drop_unused(&mut arm.body, uses));
    }
    block.statements.reverse();
    block.statements.retain_mut(|statement| {
        let is_needed = match &mut statement.kind {
            StatementKind::Let(local, _) => uses.count(*local) > 0,
            StatementKind::Unpack(_, locals, _) => {
                locals.iter().any(|local| uses.count(*local) > 0)
            }
            StatementKind::Effect(..) | StatementKind::Call(..) => true,
            StatementKind::Join(_, branch) => {
                branch.arms.iter_mut().for_each(|arm| drop_unused(&mut arm.body, uses));
                true
            }
        };
        if !is_needed {
            liveness::in_statement(&statement.kind, &mut |local| uses.remove(local));
        }
        is_needed
    });
    block.statements.reverse();
}

/// Moves an encryption to its only use, if that appends it to something.
fn fuse(block: &mut Block, uses: &Uses, deferred: &mut HashMap<Local, Term>) {
    fn in_term(term: &mut Term, deferred: &HashMap<Local, Term>) {
        let Term::Compound(head, operands) = term else { return };
        operands.iter_mut().for_each(|operand| in_term(operand, deferred));
        if let (Head::Primitive(Primitive::Concat), [_, suffix @ Term::Local(_)]) =
            (head, &mut operands[..])
        {
            *suffix = substituted(suffix, deferred);
        }
    }
    let in_branch = |branch: &mut Branch, deferred: &mut HashMap<Local, Term>| {
        in_term(&mut branch.subject, deferred);
        branch.arms.iter_mut().for_each(|arm| fuse(&mut arm.body, uses, deferred));
    };
    for statement in &mut block.statements {
        match &mut statement.kind {
            StatementKind::Let(local, term) => {
                in_term(term, deferred);
                if is_encryption(term) && uses.count(*local) == 1 {
                    deferred.insert(*local, term.clone());
                }
            }
            StatementKind::Unpack(_, _, term) => in_term(term, deferred),
            StatementKind::Effect(_, _, terms) | StatementKind::Call(_, _, terms) => {
                terms.iter_mut().for_each(|term| in_term(term, deferred));
            }
            StatementKind::Join(_, branch) => in_branch(branch, deferred),
        }
    }
    match &mut block.end {
        End::Return(_, term) => in_term(term, deferred),
        End::Branch(branch) => in_branch(branch, deferred),
    }
}
