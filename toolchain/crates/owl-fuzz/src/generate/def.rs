//! One def while it is being written: its text so far, and the typed values that it has in hand.

use super::Generator;
use super::choices::Slip;
use super::features::Feature;
use super::model::*;
use super::text::{binders, joined};

/// Something on which the type of a value depends.
#[derive(Clone, PartialEq, Eq)]
pub struct Condition {
    pub text: String,
    /// The name, if the condition is that this name is secret.
    pub name: Option<(KeyId, String)>,
    /// Whether it mentions something that the def's signature cannot.
    pub is_local: bool,
}

impl Condition {
    pub fn secret(key: KeyId, name: String, is_local: bool) -> Self {
        Self { text: format!("sec({name})"), name: Some((key, name)), is_local }
    }

    pub fn holds(text: String, is_local: bool) -> Self {
        Self { text, name: None, is_local }
    }
}

/// The conditions under which a value has its type. If one fails, it is any public bytes.
pub type Trust = Vec<Condition>;

pub fn conjunction(trust: &[Condition]) -> String {
    joined(trust.iter().map(|condition| &condition.text), " /\\ ")
}

#[derive(Clone)]
pub struct Value {
    pub text: String,
    pub ty: Ty,
    pub at: At,
    pub trust: Trust,
}

/// A def that is complete.
pub struct Signature {
    /// With its indices.
    pub name: String,
    pub params: Vec<String>,
    /// What it returns in a `Some`, unless that is `()`.
    pub result: Option<Value>,
}

/// Every def returns an option, so that any statement may give up with `None()`.
pub struct Def<'g> {
    pub program: &'g mut Generator,
    pub party: Party,
    pub at: At,
    pub scope: Vec<Value>,
    pub requires: Option<String>,
    /// What the next `st_aead_dec` takes for its nonce, in place of an input.
    pub expected_nonce: Option<String>,
    name: String,
    /// Whether other code has to know its indices and parameters before they are all chosen.
    is_fixed: bool,
    has_other_index: bool,
    params: Vec<(String, String)>,
    lines: Vec<String>,
    /// The index arguments that it leaves out, and must still bind.
    unspelled: String,
    /// What ends each open block, outermost first.
    closers: Vec<String>,
    variables: usize,
    ghost_indices: usize,
}

impl<'g> Def<'g> {
    pub fn new(program: &'g mut Generator, party: Party) -> Self {
        Self {
            party,
            at: program.world.home(),
            scope: Vec::new(),
            requires: None,
            expected_nonce: None,
            name: format!("role{}", program.defs.len()),
            is_fixed: false,
            has_other_index: false,
            params: Vec::new(),
            lines: Vec::new(),
            unspelled: String::new(),
            closers: Vec::new(),
            variables: 0,
            ghost_indices: 0,
            program,
        }
    }

    pub fn world(&self) -> &World {
        &self.program.world
    }

    pub fn chance(&mut self, percent: usize) -> bool {
        self.program.choices.chance(percent)
    }

    pub fn below(&mut self, bound: usize) -> usize {
        self.program.choices.below(bound)
    }

    pub fn slips(&mut self, slip: Slip) -> bool {
        self.program.choices.slips(slip)
    }

    pub fn uses(&mut self, feature: Feature) {
        self.program.uses(feature);
    }

    /// Gives it this name, with its indices. It then takes no more parameters.
    pub fn fix(&mut self, name: String) {
        (self.name, self.is_fixed) = (name, true);
    }

    pub fn can_take_indices(&self) -> bool {
        !self.is_fixed
    }

    pub fn can_become_event(&self) -> bool {
        !self.is_fixed && !self.has_other_index && self.params.is_empty() && self.lines.is_empty()
    }

    pub fn line(&mut self, text: impl AsRef<str>) {
        self.lines.push(format!("{}{}", "    ".repeat(self.closers.len() + 1), text.as_ref()));
    }

    /// Starts a block that holds the rest of the code.
    pub fn open(&mut self, opener: String, closer: &str) {
        self.line(opener);
        self.closers.push(closer.to_owned());
    }

    fn close_to(&mut self, depth: usize) {
        while self.closers.len() > depth {
            let closer = self.closers.pop().expect("it is not empty");
            self.line(closer);
        }
    }

    /// Writes an arm that gives up at its end, and whose variables do not outlive it.
    pub fn dead_end(&mut self, opener: String, code: impl FnOnce(&mut Self)) {
        let (depth, values) = (self.closers.len(), self.scope.len());
        self.open(opener, "}");
        code(self);
        self.line("None()");
        self.close_to(depth);
        self.scope.truncate(values);
    }

    pub fn variable(&mut self, stem: &str) -> String {
        self.variables += 1;
        format!("{stem}{}", self.variables)
    }

    pub fn ghost_index(&mut self) -> char {
        self.ghost_indices += 1;
        char::from(b'r' + (self.ghost_indices % 9) as u8)
    }

    pub fn bind(&mut self, stem: &str, expression: String) -> String {
        let variable = self.variable(stem);
        self.line(format!("let {variable} = {expression} in"));
        variable
    }

    /// Goes on with the payload of an option, and gives up if there is none.
    pub fn bind_some(&mut self, stem: &str, expression: String) -> String {
        let variable = self.variable(stem);
        self.open(format!("case {expression} {{ | None => None() | Some {variable} => {{"), "} }");
        variable
    }

    pub fn output(&mut self, value: &str) {
        self.line(format!("output {value};"));
    }

    pub fn guard(&mut self, test: String) {
        if self.slips(Slip::DroppedGuard) {
            return;
        }
        match self.below(8) {
            0 => self.open(format!("if {test} then {{"), "} else None()"),
            1 => self.open(format!("if !({test}) then None() else {{"), "}"),
            _ => self.line(format!("guard {test} in")),
        }
    }

    /// Writes a hint, if the program has those of this kind.
    pub fn split(&mut self, hint: String) {
        if self.program.hints.splits {
            self.line(format!("{hint} in"));
        }
    }

    /// These index arguments, if the program spells such out.
    pub fn spell(&mut self, indices: String) -> String {
        if self.program.hints.indices {
            return indices;
        }
        self.unspelled += &indices;
        String::new()
    }

    /// `None` if it takes no more.
    pub fn parameter(&mut self, ty: &Ty, at: At) -> Option<String> {
        (!self.is_fixed && at == self.at).then(|| {
            let variable = self.variable("given");
            self.params.push((variable.clone(), self.world().ty(ty, at)));
            variable
        })
    }

    pub fn is_parameter(&self, variable: &str) -> bool {
        self.params.iter().any(|(name, _)| name == variable)
    }

    pub fn input(&mut self) -> String {
        let variable = self.variable("heard");
        self.line(format!("input {variable} in"));
        self.keep_public(&variable);
        variable
    }

    /// Bytes of the adversary's choice, as an input or as an argument.
    pub fn adversarial(&mut self) -> String {
        let given = if self.chance(35) { self.parameter(&Ty::Public, self.at) } else { None };
        given.unwrap_or_else(|| self.input())
    }

    pub fn keep_public(&mut self, text: &str) {
        self.scope.push(Value { text: text.into(), ty: Ty::Public, at: self.at, trust: vec![] });
    }

    pub fn get(&mut self, name: KeyId, at: At) -> String {
        self.program.world.keys[name].holders.insert(self.party);
        format!("get({})", self.world().name(name, at))
    }

    /// The indices that are meant, unless there is a slip.
    pub fn indices(&mut self, at: At, has_session: bool) -> At {
        let has_party = at.party.is_some() && self.party == Party::Bob;
        if self.is_fixed || !(has_session || has_party) || !self.slips(Slip::AnotherIndex) {
            return at;
        }
        self.has_other_index = true;
        match has_session && (!has_party || self.chance(50)) {
            true => at.in_session('j'),
            false => At { party: Some('q'), ..at },
        }
    }

    /// Ends the def by returning this, which is said to have that type, and adds it to the program.
    pub fn finish(mut self, returned: &str, ty: &str, result: Option<Value>) -> Signature {
        self.line(format!("Some({returned})"));
        self.close_to(0);
        let params = joined(self.params.iter().map(|(name, ty)| format!("{name} : {ty}")), ", ");
        let requires = self.requires.map(|fact| format!(" requires {fact}")).unwrap_or_default();
        let (home, body) = (self.party.text(self.at), self.lines.join("\n"));
        let rest = format!("({params}) @ {home}{requires} : Option ({ty}) =\n{body}");
        if !self.is_fixed {
            self.name += &binders(&format!("{rest} {}", self.unspelled));
        }
        self.program.defs.push(format!("def {}{rest}", self.name));
        let params = self.params.into_iter().map(|(name, _)| name).collect();
        Signature { name: self.name, params, result }
    }
}
