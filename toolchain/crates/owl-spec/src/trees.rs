//! Functions: a def is a tree, and a codec is a value.

use owl_lower::ir::{
    Block, Branch, End, Function, FunctionId, Head, Local, Product, StatementKind, Term,
};

use crate::Printer;
use crate::types::chain;

impl Printer<'_> {
    pub fn function(&mut self, function: &Function) {
        let params: Vec<_> = function
            .params
            .iter()
            .map(|param| format!("{}: Value", function.name_of(*param)))
            .collect();
        let result = if function.is_pure() { "Value" } else { "Tree" };
        self.out.origin = Some(function.span);
        self.out.line("");
        self.out.open(format!(
            "pub open spec fn {}({}) -> {result} {{",
            function.name,
            params.join(", ")
        ));
        self.block(function, &function.body);
        self.out.close("}");
    }

    fn block(&mut self, function: &Function, block: &Block) {
        let continuation = |local: &Local| format!("|{}: Value| {{", function.name_of(*local));
        let mut nodes = 0;
        for statement in &block.statements {
            self.out.origin = Some(statement.span);
            match &statement.kind {
                StatementKind::Let(local, term) => {
                    self.bind(function, *local, self.term(function, term))
                }
                StatementKind::Unpack(product, locals, term) => {
                    let mut rest = self.term(function, term);
                    for (position, local) in locals.iter().enumerate() {
                        let is_rest = *product == Product::Pair && position == 1;
                        self.bind(
                            function,
                            *local,
                            if is_rest { rest.clone() } else { format!("first({rest})") },
                        );
                        rest = format!("second({rest})");
                    }
                }
                StatementKind::Effect(local, effect, operands) => {
                    let node = self.applied(
                        function,
                        effect.name(),
                        effect.algorithm(self.unit.suite),
                        operands,
                    );
                    self.out.line(format!("step({node}, {}", continuation(local)));
                }
                StatementKind::Call(local, callee, arguments) => {
                    self.out.line(format!(
                        "then({}, {}",
                        self.call(function, *callee, arguments),
                        continuation(local)
                    ));
                }
                StatementKind::Join(local, branch) => {
                    self.out.open("then({");
                    self.branch(function, branch);
                    self.out.close(format!("}}, {}", continuation(local)));
                }
            }
            nodes += usize::from(!matches!(
                statement.kind,
                StatementKind::Let(..) | StatementKind::Unpack(..)
            ));
        }
        match &block.end {
            End::Return(span, term) => {
                let value = self.term(function, term);
                self.out.origin = Some(*span);
                self.out.line(if function.is_pure() { value } else { format!("done({value})") });
            }
            End::Branch(branch) => self.branch(function, branch),
        }
        self.out.origin = None;
        if nodes > 0 {
            self.out.line("})".repeat(nodes));
        }
    }

    fn bind(&mut self, function: &Function, local: Local, value: String) {
        self.out.line(format!("let {} = {value};", function.name_of(local)));
    }

    fn branch(&mut self, function: &Function, branch: &Branch) {
        let mut subject = self.term(function, &branch.subject);
        self.out.origin = Some(branch.span);
        if branch.arms[0].case.is_some() && !matches!(branch.subject, Term::Local(_)) {
            self.out.line(format!("let matched = {subject};"));
            subject = "matched".into();
        }
        let last = branch.arms.len() - 1;
        for (position, arm) in branch.arms.iter().enumerate() {
            let test = match arm.case {
                Some((case, _)) => format!("is_case({subject}, {})", case.tag),
                None => format!("holds({subject})"),
            };
            match position {
                _ if last == 0 => {}
                0 => self.out.open(format!("if {test} {{")),
                _ if position < last => self.out.reopen(format!("}} else if {test} {{")),
                _ => self.out.reopen("} else {"),
            }
            if let Some((_, Some(local))) = arm.case {
                self.bind(function, local, format!("payload({subject})"));
            }
            self.block(function, &arm.body);
        }
        if last > 0 {
            self.out.close("}");
        }
    }

    fn call(&self, function: &Function, callee: FunctionId, arguments: &[Term]) -> String {
        self.applied(function, &self.unit.functions[callee.0].name, None, arguments)
    }

    fn applied(
        &self,
        function: &Function,
        name: &str,
        first: Option<String>,
        operands: &[Term],
    ) -> String {
        let operands: Vec<_> = first
            .into_iter()
            .chain(operands.iter().map(|term| self.term(function, term)))
            .collect();
        format!("{name}({})", operands.join(", "))
    }

    fn term(&self, function: &Function, term: &Term) -> String {
        match term {
            Term::Local(local) => function.name_of(*local).into(),
            Term::Unit => "unit()".into(),
            Term::Bool(value) => format!("boolean({value})"),
            Term::Int(value) => format!("integer({value})"),
            Term::Bytes(bytes) => literal(bytes),
            Term::Compound(head, operands) => match head {
                // Secrecy is a matter of Rust's types alone.
                Head::Hide => self.term(function, &operands[0]),
                Head::Product(Product::Pair) => self.applied(function, "pair", None, operands),
                Head::Product(Product::Struct(_)) => {
                    chain(operands.iter().map(|part| self.term(function, part)).collect())
                }
                Head::Case(case) => {
                    format!(
                        "case({}, {})",
                        case.tag,
                        self.term(function, operands.first().unwrap_or(&Term::Unit))
                    )
                }
                Head::Primitive(primitive) => self.applied(
                    function,
                    primitive.name(),
                    primitive.algorithm(self.unit.suite),
                    operands,
                ),
                Head::Apply(callee) => self.call(function, *callee, operands),
            },
        }
    }
}

pub fn literal(bytes: &[u8]) -> String {
    let Some((first, rest)) = bytes.split_first() else { return "empty()".into() };
    let rest: String = rest.iter().map(|byte| format!(", {byte:#04x}")).collect();
    format!("literal([{first:#04x}u8{rest}])")
}
