//! A def or a codec, one step to a line. The runtime's `model/notation.rs` says what each means.

use owl_diagnostics::Span;
use owl_lower::ir::{
    Arm, Block, Branch, Case, Effect, End, Function, Head, Local, Product, Statement,
    StatementKind, Term,
};
use owl_resolve::ir::MemberId;

use crate::Printer;
use crate::phrase::{MARGIN, Phrase};
use crate::variables::Variables;

/// Writes one function.
pub struct Steps<'p, 'a> {
    pub printer: &'p mut Printer<'a>,
    pub function: &'a Function,
    pub variables: Variables<'a>,
    /// Of the step that is being written.
    pub span: Span,
    /// The `func` that is being written out, if any.
    pub func: Option<MemberId>,
    /// The word that ends a path: `return`, or `yield` in a branch that joins again.
    exit: &'static str,
}

/// The statements of a block that have yet to be written.
type Rest<'a> = &'a [Statement];

impl<'a> Printer<'a> {
    /// Writes a def or a codec.
    pub fn function(&mut self, function: &'a Function) {
        let mut variables = Variables::of(function);
        let params = function.params.iter().map(|param| Phrase::word(variables.bind(*param, None)));
        let keyword = if function.is_pure() { "fn " } else { "def " };
        Phrase::call(&function.name, params.collect())
            .within(keyword, "")
            .write_open(&mut self.out);
        let (span, func) = (function.span, None);
        let mut steps = Steps { printer: self, function, variables, span, func, exit: "return" };
        steps.block(&function.body.statements, &function.body.end);
        self.out.origin = None;
        self.out.close("}");
    }
}

/// How many steps a block has, or `most` if it has more.
fn length(block: &Block, most: usize) -> usize {
    let mut count = block.statements.len() + 1;
    if let End::Branch(branch) = &block.end {
        for arm in &branch.arms {
            count += if count < most { length(&arm.body, most - count) } else { 0 };
        }
    }
    count.min(most)
}

/// The result of a block that only gives a variable or a short constant.
fn bare_result(block: &Block) -> Option<&Term> {
    let End::Return(_, result) = &block.end else { return None };
    let is_bare = match result {
        Term::Compound(head, operands) => matches!(head, Head::Case(_)) && operands.is_empty(),
        Term::Bytes(bytes) => bytes.len() <= 4,
        Term::Local(_) | Term::Unit | Term::Bool(_) | Term::Int(_) => true,
    };
    (is_bare && block.statements.is_empty()).then_some(result)
}

impl<'a> Steps<'_, 'a> {
    fn block(&mut self, mut rest: Rest<'a>, end: &'a End) {
        while let Some((statement, later)) = rest.split_first() {
            rest = later;
            self.statement(statement, &mut rest);
        }
        match end {
            End::Return(span, result) => {
                self.span = *span;
                let result = self.term(result);
                self.cite_source();
                self.write(result, &format!("{} ", self.exit));
            }
            End::Branch(branch) => self.branch(branch),
        }
    }

    /// Writes a step that ends with a semicolon.
    pub fn write(&mut self, phrase: Phrase, before: &str) {
        phrase.within(before, ";").write(&mut self.printer.out);
    }

    fn statement(&mut self, statement: &'a Statement, rest: &mut Rest<'a>) {
        self.span = statement.span;
        let (local, value) = match &statement.kind {
            StatementKind::Let(local, term) => {
                if !self.variables.share(*local, term) {
                    self.func = self.function.funcs.get(term).copied();
                    if self.func.is_some() {
                        self.printer.cite(statement.span);
                    }
                    let value = self.expanded(term);
                    self.cite_source();
                    self.func = None;
                    let name = self.variables.bind(*local, Some(term));
                    self.write(value, &format!("let {name} = "));
                }
                return;
            }
            StatementKind::Unpack(product, locals, term) => {
                let subject = self.subject(term).flat();
                self.printer.cite(statement.span);
                let pattern = self.parts(*product, locals, rest);
                return self.write(pattern.within("", &format!(" = {subject}")), "let ");
            }
            StatementKind::Join(local, branch) => {
                self.printer.cite(statement.span);
                let pattern = self.answer(*local, rest).unwrap_or("_".into());
                self.printer.out.open(format!("let {pattern} = {{"));
                let (exit, mark) =
                    (std::mem::replace(&mut self.exit, "yield"), self.variables.mark());
                self.branch(branch);
                self.exit = exit;
                return self.close(mark, "};");
            }
            StatementKind::Effect(local, effect, operands) => {
                let algorithm = effect.algorithm(self.printer.unit.suite).map(Phrase::word);
                let operands = match (effect, &operands[..]) {
                    (Effect::Host, [slot, arguments]) => self.host_operands(slot, arguments),
                    _ => self.terms(algorithm, operands),
                };
                (local, Phrase::call(&format!("io.{}", effect.name()), operands))
            }
            StatementKind::Call(local, callee, arguments) => {
                let arguments = self.terms(Some(Phrase::word("io")), arguments);
                (local, Phrase::call(&self.printer.unit.functions[callee.0].name, arguments))
            }
        };
        self.printer.cite(statement.span);
        let binding = self.answer(*local, rest).map(|pattern| format!("let {pattern} = "));
        self.write(value, &binding.unwrap_or_default());
    }

    fn close(&mut self, mark: usize, bracket: &str) {
        self.variables.close(mark);
        self.printer.out.origin = None;
        self.printer.out.close(bracket);
    }

    /// The pattern for the answer to an effect, a call or a join, unless nothing needs it.
    fn answer(&mut self, local: Local, rest: &mut Rest<'a>) -> Option<String> {
        let is_pair =
            |next: &Statement| matches!(next.kind, StatementKind::Unpack(Product::Pair, ..));
        let pattern = match rest.first().is_some_and(is_pair) {
            true => self.pattern(local, rest),
            false => self.pattern(local, &mut &[][..]),
        };
        Some(pattern.flat()).filter(|pattern| pattern != "_")
    }

    /// Binds `local`, or its parts if the next statement is all that takes it apart.
    fn pattern(&mut self, local: Local, rest: &mut Rest<'a>) -> Phrase {
        if let Some((next, later)) = rest.split_first()
            && let StatementKind::Unpack(product, locals, Term::Local(whole)) = &next.kind
            && *whole == local
            && self.variables.is_temporary(local, 1)
        {
            *rest = later;
            return self.parts(*product, locals, rest);
        }
        match self.variables.is_temporary(local, 0) {
            true => Phrase::word("_"),
            false => Phrase::word(self.variables.bind(local, None)),
        }
    }

    fn parts(&mut self, product: Product, locals: &[Local], rest: &mut Rest<'a>) -> Phrase {
        let parts = Vec::from_iter(locals.iter().map(|local| self.pattern(*local, rest)));
        self.printer.product(product, parts)
    }

    fn case_pattern(&mut self, case: (Case, Option<Local>), rest: &mut Rest<'a>) -> Phrase {
        let payload = case.1.map(|local| self.pattern(local, rest));
        self.printer.case(case.0, payload)
    }

    /// Of two arms, the shorter is an early exit, and the other follows at the same depth.
    fn branch(&mut self, branch: &'a Branch) {
        self.span = branch.span;
        let subject = self.subject(&branch.subject);
        self.printer.cite(branch.span);
        let [first, second] = &branch.arms[..] else { return self.choice(subject, &branch.arms) };
        let weight = |arm: &Arm| {
            let gives_none = bare_result(&arm.body) == Some(&Head::Case(Case::NONE).of([]));
            (length(&arm.body, 1 << 12), !(arm.is_failure || gives_none))
        };
        // The tests of an `else if` chain stay in their order.
        let is_chain =
            first.case.is_none() && !second.is_failure && second.body.as_bare_if().is_some();
        let leaves_first = is_chain || weight(first) <= weight(second);
        let (exit, main) = if leaves_first { (first, second) } else { (second, first) };
        let mut rest = &main.body.statements[..];
        let (head, end) = match (main.case, exit.case) {
            (_, Some((_, Some(payload)))) if !self.variables.is_temporary(payload, 0) => {
                return self.choice(subject, &branch.arms);
            }
            (Some(case), _) => {
                let after = format!(" = {} else", subject.flat());
                (self.case_pattern(case, &mut rest).within("let ", &after), "};")
            }
            (None, _) => (subject.within(if leaves_first { "if " } else { "if !" }, ""), "}"),
        };
        match (bare_result(&exit.body), &exit.body.end) {
            (Some(result), End::Return(span, _)) => {
                let cited = self.printer.cited;
                self.printer.cite(*span);
                (self.printer.cited, self.printer.out.origin) = (cited, Some(branch.span));
                let result = self.expanded(result).flat();
                let step = format!("{} {result};", self.exit);
                let short = head.clone().within("", &format!(" {{ {step} {end}"));
                let out = &mut self.printer.out;
                if out.indent() + head.flat().len() + 2 > MARGIN
                    || out.indent() + short.flat().len() <= MARGIN
                {
                    short.write(out);
                } else {
                    head.write_open(out);
                    out.line(step);
                    out.close(end);
                }
            }
            _ => {
                head.write_open(&mut self.printer.out);
                let mark = self.variables.mark();
                self.block(&exit.body.statements, &exit.body.end);
                self.close(mark, end);
            }
        }
        self.block(rest, &main.body.end);
    }

    fn choice(&mut self, subject: Phrase, arms: &'a [Arm]) {
        subject.within("match ", "").write_open(&mut self.printer.out);
        let origin = self.printer.out.origin;
        for arm in arms {
            let (mark, mut rest) = (self.variables.mark(), &arm.body.statements[..]);
            let pattern = self.case_pattern(arm.case.expect("an `if` has two arms"), &mut rest);
            self.printer.out.origin = origin;
            pattern.within("", " =>").write_open(&mut self.printer.out);
            self.block(rest, &arm.body.end);
            self.close(mark, "}");
        }
        self.printer.out.close("}");
    }
}
