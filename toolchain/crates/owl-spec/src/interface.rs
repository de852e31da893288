//! The table from which the runtime expands each party's configuration and entry points.

use owl_diagnostics::{Span, count};
use owl_lower::ir::{Entry, Format, Local, Party, Role, Shape, SlotKind, SlotUse, TypeId, Unit};
use owl_lower::operators::{HalfType, KeyType};
use owl_lower::{Declarations, Names, Scope};
use owl_resolve::ir::{DeclKind, MemberId, Signature};

use crate::phrase::Phrase;
use crate::{Printer, escaped};

const START: &str = "\
// The interface. An `entry` first tests its arguments, which `Argument` counts from 0. One that no
// test can vouch for `needs` the stamp that another entry `gives` to its result.
owl_runtime::danger_interface! {";

/// What each slot is called after `slot::`.
pub fn slot_names(unit: &Unit) -> Vec<String> {
    let wishes = Vec::from_iter(unit.slots.iter().map(|slot| match slot.kind {
        SlotKind::PublicKey(_) => format!("{} public", slot.path),
        SlotKind::Spent => format!("{} spent", slot.path),
        _ => slot.path.clone(),
    }));
    let mut names = Names::for_members(&[]).expecting_snake(&wishes);
    wishes.iter().map(|wish| names.snake(wish)).collect()
}

impl Printer<'_> {
    /// How the specification names a slot.
    pub fn slot(&self, slot: usize) -> String {
        format!("slot::{}", self.slot_names[slot])
    }

    /// Writes the whole table.
    pub fn interface(&mut self) {
        self.out.open(START);
        self.out.open("types {");
        for (id, ty) in self.unit.types.iter().enumerate() {
            let (keyword, parts): (_, Vec<_>) = match &ty.shape {
                Shape::Struct(_) => {
                    let fields = self.unit.stored_fields(TypeId(id));
                    ("struct", fields.iter().map(|field| Phrase::word(field.0)).collect())
                }
                Shape::Enum(variants) => {
                    let payload = |format| format!("({})", self.unit.rust_type(format));
                    let cases = variants.iter().zip(1..).map(|(case, tag)| {
                        let payload = case.content.stored().map(payload).unwrap_or_default();
                        Phrase::word(format!("{}{payload} = {tag}", case.name))
                    });
                    ("enum", cases.collect())
                }
            };
            Phrase::list(format!("{keyword} {} {{ ", ty.name), parts, " }").write(&mut self.out);
        }
        self.out.close("}");
        let proved = self.unit.types.iter().filter(|ty| ty.is_proved);
        let proved = proved.map(|ty| Phrase::word(&ty.name));
        Phrase::list("proved [", proved.collect(), "]").write(&mut self.out);
        self.out.open("slots {");
        for (number, scope) in owl_lower::scopes(self.unit, self.program).into_iter().enumerate() {
            let scope = match scope {
                Scope::Name(sessions, ties) => format!("Name({sessions}, &{ties:?})"),
                Scope::Counter(anchors) => format!("Counter(&{anchors:?})"),
                Scope::Session(anchors) => format!("Session(&{anchors:?})"),
                Scope::Party | Scope::Fresh(_) | Scope::Function => format!("{scope:?}"),
            };
            let (name, path) = (&self.slot_names[number], &self.unit.slots[number].path);
            self.out.line(format!("{name} = {number} ({path:?}, {scope}),"));
        }
        self.out.close("}");
        self.out.open("parties {");
        self.unit.parties.iter().for_each(|party| self.party(party));
        self.out.close("}");
        self.out.close("}");
    }

    fn party(&mut self, party: &Party) {
        self.docs(
            party.member,
            &[format!("The locality `{}`.", self.program.member(party.member).path)],
        );
        self.out.open(format!("{} = {} {{", party.name, self.slot(party.slot)));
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
            functions.into_iter().for_each(|used| self.host_function(used));
            self.out.close("}");
        }
        self.out.open("defs {");
        party.entries.iter().for_each(|entry| self.entry(party, entry));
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
            (0, peers) => format!(", by {}", count(peers, "peer")),
            (sessions, 0) => format!(", by {}", count(sessions, "session")),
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
        let row = Phrase::word(format!("{}: {ty} = {}", used.name, self.slot(used.slot)));
        self.write_tested(row, used, ",");
    }

    /// A row, with the test of a table's first entries or of a host function's answer.
    fn write_tested(&mut self, row: Phrase, used: &SlotUse, end: &str) {
        let Some(test) = self.unit.tests.get(&self.unit.slots[used.slot].member) else {
            return row.within("", end).write(&mut self.out);
        };
        row.write(&mut self.out);
        self.test(test).within("where ", end).write(&mut self.out);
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
                    self.slot(used.slot)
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
                    "/// {doc}\n{name}[{others}]: keys::{whole} => keys::{half}\n    = {},",
                    self.slot(used.slot)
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

    fn host_function(&mut self, used: &SlotUse) {
        let slot = &self.unit.slots[used.slot];
        let SlotKind::Host { params, result } = &slot.kind else { return };
        let remark = match signature(self.declarations, slot.member) {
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
        let typed = |(name, format): &(String, Format)| {
            Phrase::word(format!("{name}: {}", self.unit.rust_type(format)))
        };
        let result = format!(" -> {} = {}", self.unit.rust_type(result), self.slot(used.slot));
        let row = Phrase::call(&used.name, params.iter().map(typed).collect());
        self.write_tested(row.within("fn ", &result), used, ";");
    }

    fn entry(&mut self, party: &Party, entry: &Entry) {
        let function = &self.unit.functions[entry.function.0];
        let Role::Def { member, indices } = function.role else {
            unreachable!("an entry is a def")
        };
        let signature =
            signature(self.declarations, member).expect("a def with a body has a signature");
        let (indices, values) = function.params.split_at(indices);
        let path = &self.program.member(member).path;
        let mut remarks = vec![format!(
            "Runs `{path}`, whose result is proved to be {}.",
            self.quoted(signature.result.span)
        )];
        let declared =
            signature.params.iter().filter(|param| !self.declarations.is_ghost(&param.ty));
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
        remarks.extend(entry.goals.iter().cloned());
        self.docs(member, &remarks);

        let list = |locals: &[Local]| {
            locals.iter().map(|local| function.name_of(*local)).collect::<Vec<_>>().join(", ")
        };
        let (sessions, peers) = indices[party.indices.len()..].split_at(entry.sessions);
        let (guards, names) =
            (&entry.guards, Vec::from_iter(values.iter().map(|local| function.name_of(*local))));
        let typed = values.iter().enumerate().map(|(position, local)| {
            let is_stamped = guards.needs.iter().any(|need| need.0 == position);
            let ty = self.stamped(function.format_of(*local), is_stamped.then_some(0));
            Phrase::word(format!("{}: {ty}", names[position]))
        });
        let name = format!(
            "{} fn {}[{}][{}][{}]",
            if guards.is_open { "entry" } else { "inner" },
            function.name,
            party.indices.join(", "),
            list(sessions),
            list(peers),
        );
        let result = self.stamped(&function.result, guards.gives.as_ref().map(|_| guards.options));
        let head = Phrase::call(&name, typed.collect()).within("", &format!(" -> {result};"));
        let rows = self.guard_rows(guards, &names);
        if rows.is_empty() {
            return head.within("", " {}").write(&mut self.out);
        }
        head.write_open(&mut self.out);
        rows.iter().for_each(|row| row.write(&mut self.out));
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

/// Of a def.
pub fn signature<'a>(declarations: &Declarations<'a>, member: MemberId) -> Option<&'a Signature> {
    if let DeclKind::Def(def) = &declarations.get(member)?.kind {
        def.signature.as_ref()
    } else {
        None
    }
}
