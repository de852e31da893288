//! The table from which the runtime expands each party's configuration and entry points.

use owl_diagnostics::{Span, count};
use owl_lower::ir::{Entry, Format, Local, Party, Role, Shape, SlotKind, SlotUse, TypeId};
use owl_lower::operators::{HalfType, KeyType};
use owl_lower::{Declarations, Scope};
use owl_resolve::ir::{DeclKind, MemberId, Signature};

use crate::{Printer, escaped, guards};

impl<'a> Printer<'a> {
    pub fn interface(&mut self) {
        self.out.open("owl_runtime::danger_interface! {");
        self.out.open("types {");
        for (id, ty) in self.unit.types.iter().enumerate() {
            let (keyword, parts): (_, Vec<String>) = match &ty.shape {
                Shape::Struct(_) => (
                    "struct",
                    self.unit
                        .stored_fields(TypeId(id))
                        .iter()
                        .map(|field| field.0.into())
                        .collect(),
                ),
                Shape::Enum(variants) => {
                    let payload = |format| format!("({})", self.unit.rust_type(format));
                    let cases = variants
                        .iter()
                        .map(|case| (&case.name, case.content.stored().map(payload)));
                    (
                        "enum",
                        cases
                            .map(|(name, payload)| format!("{name}{}", payload.unwrap_or_default()))
                            .collect(),
                    )
                }
            };
            self.out.line(format!("{keyword} {} {{ {} }}", ty.name, parts.join(", ")));
        }
        self.out.close("}");
        let proved = self.unit.types.iter().filter(|ty| ty.is_proved).map(|ty| &*ty.name);
        self.out.line(format!("proved [{}]", proved.collect::<Vec<_>>().join(", ")));
        self.out.open("slots {");
        for (slot, scope) in self.unit.slots.iter().zip(owl_lower::scopes(self.unit, self.program))
        {
            let scope = match scope {
                Scope::Name(sessions, ties) => format!("Name({sessions}, &{ties:?})"),
                Scope::Counter(anchors) => format!("Counter(&{anchors:?})"),
                Scope::Session(anchors) => format!("Session(&{anchors:?})"),
                Scope::Party | Scope::Fresh(_) | Scope::Function => format!("{scope:?}"),
            };
            self.out.line(format!("{:?}: {scope},", slot.path));
        }
        self.out.close("}");
        self.out.open("parties {");
        let declarations = Declarations::new(self.program);
        self.unit.parties.iter().for_each(|party| self.party(party, &declarations));
        self.out.close("}");
        self.out.close("}");
    }

    fn party(&mut self, party: &Party, declarations: &Declarations<'a>) {
        self.docs(
            party.member,
            &[format!("The locality `{}`.", self.program.member(party.member).path)],
        );
        self.out.open(format!("{} = {} {{", party.name, party.slot));
        self.out.line(format!("indices [{}]", party.indices.join(", ")));
        self.out.open("config {");
        party.uses.iter().for_each(|used| self.config_field(used));
        self.out.close("}");
        self.key_methods(party);
        let is_host =
            |used: &&SlotUse| matches!(self.unit.slots[used.slot].kind, SlotKind::Host { .. });
        let functions: Vec<_> = party.uses.iter().filter(is_host).collect();
        if !functions.is_empty() {
            self.out.open("trait host {");
            functions.into_iter().for_each(|used| self.host_function(used, declarations));
            self.out.close("}");
        }
        self.out.open("defs {");
        party.entries.iter().for_each(|entry| self.entry(party, entry, declarations));
        self.out.close("}");
        self.out.close("}");
    }

    /// What the configuration holds for a slot at one tuple of indices: in words, and as a type.
    fn configured(&self, used: &SlotUse) -> Option<(String, String)> {
        let slot = &self.unit.slots[used.slot];
        let (what, ty) = match &slot.kind {
            SlotKind::Name { key, length, is_fresh: false } => {
                ("name", format!("{}<{length}>", KeyType::of(*key).name))
            }
            SlotKind::PublicKey(key) => ("public half of", HalfType::of(*key).name.into()),
            SlotKind::Table(format) => {
                ("first entries of", format!("Table<{}>", self.unit.rust_type(format)))
            }
            _ => return None,
        };
        let indices = match (used.sessions, used.peers) {
            (0, 0) => String::new(),
            (sessions, peers) => {
                format!(", by {} and {}", count(sessions, "session"), count(peers, "peer"))
            }
        };
        Some((format!("{what} `{}`{indices}", slot.path), format!("keys::{ty}")))
    }

    fn config_field(&mut self, used: &SlotUse) {
        let Some((what, mut ty)) = self.configured(used) else { return };
        if used.sessions + used.peers > 0 {
            ty = format!("keys::Keyring<{ty}, {}>", used.sessions + used.peers);
        }
        self.docs(self.unit.slots[used.slot].member, &[format!("The {what}.")]);
        self.out.line(format!("{}: {ty} = {}{},", used.name, used.slot, self.tested(used)));
    }

    /// The test of a table's first entries, or of a host function's answer.
    fn tested(&self, used: &SlotUse) -> String {
        let test = self.unit.tests.get(&self.unit.slots[used.slot].member);
        test.map(|test| format!(" where {}", guards::test(test))).unwrap_or_default()
    }

    /// The methods that add to a keyring, and those that give the public half of a session's own
    /// key.
    fn key_methods(&mut self, party: &Party) {
        let wishes = party
            .uses
            .iter()
            .flat_map(|used| [format!("add {}", used.name), format!("{} public", used.name)]);
        let mut names = self.unit.taken.clone().expecting_snake(wishes);
        let (mut keyrings, mut ephemerals) = (Vec::new(), Vec::new());
        for used in party.uses.iter().filter(|used| used.sessions + used.peers > 0) {
            let (indices, slot) = (used.sessions + used.peers, &self.unit.slots[used.slot]);
            if let Some((what, ty)) = self.configured(used) {
                let (doc, name) = (escaped(&what), names.snake(&format!("add {}", used.name)));
                keyrings.push(format!(
                    "/// Adds a value of the {doc}.\n{name}[{indices}]: {ty} = {},",
                    used.slot
                ));
            } else if let SlotKind::Name { key, .. } = slot.kind
                && let Some(half) = key.description().public_key
            {
                let (whole, half) = (KeyType::of(key).name, HalfType::of(half).name);
                let doc = escaped(&format!(
                    "The public half of this session's `{}`, at its other indices.",
                    slot.path
                ));
                let (name, others) = (names.snake(&format!("{} public", used.name)), indices - 1);
                ephemerals.push(format!(
                    "/// {doc}\n{name}[{others}]: keys::{whole} => keys::{half} = {},",
                    used.slot
                ));
            }
        }
        for (title, rows) in [("keyrings", keyrings), ("ephemerals", ephemerals)] {
            if !rows.is_empty() {
                self.out.open(format!("{title} {{"));
                self.out.line(rows.join("\n"));
                self.out.close("}");
            }
        }
    }

    fn typed<'n>(&self, params: impl Iterator<Item = (&'n str, &'n Format)>) -> String {
        params
            .map(|(name, format)| format!("{name}: {}", self.unit.rust_type(format)))
            .collect::<Vec<_>>()
            .join(", ")
    }

    fn host_function(&mut self, used: &SlotUse, declarations: &Declarations<'a>) {
        let slot = &self.unit.slots[used.slot];
        let SlotKind::Host { params, result } = &slot.kind else { return };
        let remark = match signature(declarations, slot.member) {
            Some(signature) => {
                format!("`{}` must return {}.", slot.path, self.quoted(signature.result.span))
            }
            None => {
                format!(
                    "`{}` must be a function of its arguments alone, and constant-time in secret \
                     ones.",
                    slot.path
                )
            }
        };
        self.docs(slot.member, &[remark]);
        let params = self.typed(params.iter().map(|(name, format)| (&**name, format)));
        let (result, test) = (self.unit.rust_type(result), self.tested(used));
        self.out.line(format!("fn {}({params}) -> {result} = {}{test};", used.name, used.slot));
    }

    fn entry(&mut self, party: &Party, entry: &Entry, declarations: &Declarations<'a>) {
        let function = &self.unit.functions[entry.function.0];
        let Role::Def { member, indices } = function.role else {
            unreachable!("an entry is a def")
        };
        let signature = signature(declarations, member).expect("a def with a body has a signature");
        let (indices, values) = function.params.split_at(indices);
        let path = &self.program.member(member).path;
        let mut remarks = vec![format!(
            "Runs `{path}`, whose result is proved to be {}.",
            self.quoted(signature.result.span)
        )];
        let declared = signature.params.iter().filter(|param| !declarations.is_ghost(&param.ty));
        for (param, local) in declared.zip(values) {
            remarks.push(format!(
                "`{}` must have the type {}.",
                function.name_of(*local),
                self.quoted(param.ty.span)
            ));
        }
        if entry.has_requirement {
            remarks.push(format!("It requires {}.", self.quoted(signature.requires.span)));
        }
        self.docs(member, &remarks);

        let list = |locals: &[Local]| {
            locals.iter().map(|local| function.name_of(*local)).collect::<Vec<_>>().join(", ")
        };
        let (sessions, peers) = indices[party.indices.len()..].split_at(entry.sessions);
        let (guards, names) =
            (&entry.guards, Vec::from_iter(values.iter().map(|local| function.name_of(*local))));
        let typed = values.iter().enumerate().map(|(position, local)| {
            let is_stamped = guards.needs.iter().any(|need| need.0 == position);
            format!(
                "{}: {}",
                names[position],
                self.stamped(function.format_of(*local), is_stamped.then_some(0))
            )
        });
        let head = format!(
            "{} fn {}[{}][{}][{}]({}) -> {};",
            if guards.is_open { "entry" } else { "inner" },
            function.name,
            party.indices.join(", "),
            list(sessions),
            list(peers),
            typed.collect::<Vec<_>>().join(", "),
            self.stamped(&function.result, guards.gives.as_ref().map(|_| guards.options)),
        );
        let rows = guards::rows(guards, &names);
        if rows.is_empty() {
            return self.out.line(format!("{head} {{}}"));
        }
        self.out.open(format!("{head} {{"));
        self.out.line(rows.join("\n"));
        self.out.close("}");
    }

    /// The Rust type, with a stamp under this many `Option`s if it has one.
    fn stamped(&self, format: &Format, options: Option<usize>) -> String {
        match (format, options) {
            (_, None) => self.unit.rust_type(format),
            (Format::Option(payload), Some(options @ 1..)) => {
                format!("Option<{}>", self.stamped(payload, Some(options - 1)))
            }
            _ => format!("owl_runtime::Proved<{}>", self.unit.rust_type(format)),
        }
    }

    fn quoted(&self, span: Span) -> String {
        format!("`{}`", self.sources.text(span).replace('`', "'"))
    }
}

fn signature<'a>(declarations: &Declarations<'a>, member: MemberId) -> Option<&'a Signature> {
    if let DeclKind::Def(def) = &declarations.get(member)?.kind {
        def.signature.as_ref()
    } else {
        None
    }
}
