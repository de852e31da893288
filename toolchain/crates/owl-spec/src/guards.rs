//! Tests and claims, as constants of the runtime's `danger::guard`.

use owl_lower::ir::{Claim, Guard, Guards, Test};

use crate::Printer;
use crate::phrase::Phrase;

/// A string literal of ASCII alone, since Rust refuses some other characters even there.
fn literal(text: &str) -> String {
    format!("\"{}\"", text.escape_default().to_string().replace("\\'", "'"))
}

fn claim(claim: &Claim) -> Phrase {
    let indices = Vec::from_iter(claim.indices.iter().map(|index| format!("Index::{index:?}")));
    Phrase::word(format!("Claim({}, &[{}], &{:?})", claim.id, indices.join(", "), claim.path))
}

impl Printer<'_> {
    fn operand(&self, guard: &Guard) -> Phrase {
        let all = |guards: &[Guard]| guards.iter().map(|guard| self.operand(guard)).collect();
        match guard {
            Guard::Node(former, operands) => Phrase::call(&format!("&{former}"), all(operands)),
            Guard::List(items) => Phrase::list("&[", all(items), "]"),
            Guard::Number(number) => Phrase::word(number.to_string()),
            Guard::Slot(slot) => Phrase::word(self.slot(*slot)),
            Guard::Algorithm(name) => Phrase::word(name),
            Guard::Function(primitive) => Phrase::word(literal(primitive.name())),
        }
    }

    /// What the test demands, in words and as a condition.
    pub fn test(&self, test: &Test) -> Phrase {
        Phrase::call("Test", vec![Phrase::word(literal(&test.text)), self.operand(&test.condition)])
    }

    /// One row for each stamp that is needed, for each test, and for the result's stamp. `values`
    /// names the parameters.
    pub fn guard_rows(&self, guards: &Guards, values: &[&str]) -> Vec<Phrase> {
        let needs = guards.needs.iter().map(|(position, text, claims)| {
            let subject = Phrase::word(format!("{}: {}", values[*position], literal(text)));
            let items = [subject].into_iter().chain(claims.iter().map(claim));
            Phrase::list("needs (", items.collect(), "),")
        });
        let tests = guards.tests.iter().map(|test| self.test(test).within("tests ", ","));
        let gives = guards.gives.iter().map(|claims| claims.iter().map(claim).collect());
        needs
            .chain(tests)
            .chain(gives.map(|claims| Phrase::list("gives [", claims, "],")))
            .collect()
    }
}
