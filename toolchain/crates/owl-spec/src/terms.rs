//! Pure expressions, with the program's names for cases, fields and slots.

use owl_lower::ir::{Case, Head, Primitive, Product, Shape, Term};

use crate::Printer;
use crate::phrase::Phrase;
use crate::steps::Steps;

/// In characters: eight bytes.
const LONGEST_CONSTANT: usize = 48;
const LONGEST_OPERAND: usize = 80;

impl Printer<'_> {
    /// A case, as a value or as a pattern.
    pub fn case(&self, case: Case, payload: Option<Phrase>) -> Phrase {
        let name = match case.of.map(|id| &self.unit.types[id.0]) {
            None => if case == Case::NONE { "None" } else { "Some" }.into(),
            Some(ty) => {
                let Shape::Enum(cases) = &ty.shape else { unreachable!("a case is an enum's") };
                format!("{}::{}", ty.name, cases[usize::from(case.tag) - 1].name)
            }
        };
        payload.map_or(Phrase::word(&name), |payload| Phrase::call(&name, vec![payload]))
    }

    /// A tuple or a struct, as a value or as a pattern. Fields that are `_` are left out.
    pub fn product(&self, product: Product, mut parts: Vec<Phrase>) -> Phrase {
        let Product::Struct(id) = product else {
            // `(a, b, c)` means `(a, (b, c))`.
            let last = parts.pop().expect("a pair has two parts");
            parts.extend(last.into_items_of("("));
            return Phrase::list("(", parts, ")");
        };
        let count = parts.len();
        let fields = self.unit.stored_fields(id).into_iter().zip(parts);
        let mut fields =
            Vec::from_iter(fields.filter_map(|((field, _), part)| match part.flat() {
                text if text == "_" => None,
                text if text == field => Some(part),
                _ => Some(part.within(&format!("{field}: "), "")),
            }));
        fields.extend((fields.len() < count).then(|| Phrase::word("..")));
        Phrase::list(format!("{} {{ ", self.unit.types[id.0].name), fields, " }")
    }
}

impl<'a> Steps<'_, 'a> {
    /// The term. Each `func` in it is first given a step of its own, beside its definition.
    pub fn term(&mut self, term: &'a Term) -> Phrase {
        let Some(func) = self.function.funcs.get(term) else { return self.expanded(term) };
        if let Some(name) = self.variables.defined(term) {
            return Phrase::word(name);
        }
        let outer = self.func.replace(*func);
        let value = self.expanded(term);
        let name = self.define(&self.printer.program.member(*func).path, term, value);
        self.func = outer;
        name
    }

    /// A term inside another. One that would fill most of a line is first given a step of its own.
    fn operand(&mut self, term: &'a Term) -> Phrase {
        let (value, mut inner) = (self.term(term), term);
        while let Term::Compound(Head::Hide, hidden) = inner {
            inner = &hidden[0];
        }
        match inner {
            Term::Bytes(_) if value.flat().len() > LONGEST_CONSTANT => {
                self.define("constant", term, value)
            }
            Term::Compound(Head::Primitive(_) | Head::Apply(_), _)
                if value.flat().len() > LONGEST_OPERAND =>
            {
                self.define("operand", term, value)
            }
            _ => value,
        }
    }

    /// Writes a step that names `term`, and gives the name.
    fn define(&mut self, wish: &'a str, term: &'a Term, value: Phrase) -> Phrase {
        self.cite_source();
        let name = self.variables.define(wish, term);
        self.write(value, &format!("let {name} = "));
        Phrase::word(name)
    }

    /// Quotes the `func` that is being written out, or else the line of the step.
    pub fn cite_source(&mut self) {
        match self.func.and_then(|func| self.printer.declarations.get(func)) {
            Some(decl) => self.printer.cite_whole(decl.span),
            None => self.printer.cite(self.span),
        }
    }

    /// What a test or a pattern looks at. The notation takes only a name or a call there.
    pub fn subject(&mut self, term: &'a Term) -> Phrase {
        let value = self.term(term);
        match term {
            Term::Unit | Term::Compound(Head::Product(_) | Head::Case(_), _) => {
                self.define("subject", term, value)
            }
            _ => value,
        }
    }

    /// `first`, if there is one, and then the terms.
    pub fn terms(&mut self, first: Option<Phrase>, terms: &'a [Term]) -> Vec<Phrase> {
        first.into_iter().chain(terms.iter().map(|term| self.operand(term))).collect()
    }

    /// The function's slot, and then each argument in the chain of pairs.
    pub fn host_operands(&mut self, slot: &'a Term, mut chain: &'a Term) -> Vec<Phrase> {
        let mut operands = vec![self.term(slot)];
        while let Term::Compound(Head::Product(Product::Pair), parts) = chain {
            operands.push(self.operand(&parts[0]));
            chain = &parts[1];
        }
        operands
    }

    /// The term, written out even if a `func` gave it.
    pub fn expanded(&mut self, term: &'a Term) -> Phrase {
        let unit = self.printer.unit;
        let (head, operands) = match term {
            Term::Local(local) => return Phrase::word(self.variables.mention(*local)),
            Term::Unit => return Phrase::word("()"),
            Term::Bool(value) => return Phrase::word(value.to_string()),
            Term::Int(value) => return Phrase::word(value.to_string()),
            Term::Bytes(bytes) => {
                let bytes = bytes.iter().map(|byte| Phrase::word(format!("{byte:#04x}")));
                return Phrase::list("[", bytes.collect(), "]");
            }
            Term::Compound(head, operands) => (*head, &operands[..]),
        };
        match (head, operands) {
            // Secrecy is a matter of Rust's types alone.
            (Head::Hide, _) => self.term(&operands[0]),
            (Head::Product(product), _) => {
                let parts = self.terms(None, operands);
                self.printer.product(product, parts)
            }
            (Head::Case(case), _) => {
                let payload = self.terms(None, operands).pop();
                self.printer.case(case, payload)
            }
            (Head::Primitive(Primitive::Slot), [Term::Int(slot)]) => {
                Phrase::word(self.printer.slot(*slot as usize))
            }
            (Head::Primitive(Primitive::At), [slot, index]) => {
                Phrase::word(format!("{}[{}]", self.term(slot).flat(), self.term(index).flat()))
            }
            // `concat(a, b, c)` means `concat(concat(a, b), c)`.
            (Head::Primitive(joiner @ (Primitive::Concat | Primitive::Both)), [front, back]) => {
                let mut parts = match front {
                    Term::Compound(inner, _) if *inner == head => {
                        self.term(front).into_items_of(&format!("{}(", joiner.name()))
                    }
                    _ => vec![self.operand(front)],
                };
                parts.push(self.operand(back));
                Phrase::call(joiner.name(), parts)
            }
            (Head::Primitive(primitive), _) => {
                let algorithm = primitive.algorithm(unit.suite).map(Phrase::word);
                Phrase::call(primitive.name(), self.terms(algorithm, operands))
            }
            (Head::Apply(callee), _) => {
                Phrase::call(&unit.functions[callee.0].name, self.terms(None, operands))
            }
        }
    }
}
