//! Which Owl construct each observed line of `src/code.rs` comes from, and how the message sent
//! there is laid out.

use std::collections::{BTreeMap, HashMap};

use owl_diagnostics::Span;
use owl_layout::TAG_LENGTH;
use owl_lower::Listing;
use owl_lower::ir::{
    Codec, Content, Effect, Format, Head, Local, Role, Shape, StatementKind, Subject, Term, TypeId,
};

use super::Planner;
use crate::plan::{Layout, Site};

impl Planner<'_> {
    pub fn site(&self, def: &str, span: Span) -> Site {
        let place = self.sources.place(span);
        Site { def: def.into(), file: place.file.into(), line: place.line, layout: None }
    }

    pub fn sites(&self, code: &Listing) -> BTreeMap<u32, Site> {
        let layouts = self.layouts();
        let (mut sites, mut def) = (BTreeMap::new(), "");
        let mut functions = self.unit.functions.iter();
        for ((line, text), origin) in (1..).zip(code.text.lines()).zip(&code.origins) {
            if text.starts_with("pub fn ")
                && let Some(Role::Def { member, .. }) =
                    functions.next().map(|function| &function.role)
            {
                def = self.declarations.path(*member);
            }
            if let Some(span) = origin.filter(|_| text.contains("io.")) {
                let layout = layouts.get(&span).filter(|_| text.contains("io.send(")).cloned();
                sites.insert(line, Site { layout, ..self.site(def, span) });
            }
        }
        sites
    }

    /// By the span of the `output`.
    fn layouts(&self) -> BTreeMap<Span, Layout> {
        let mut layouts = BTreeMap::new();
        for function in &self.unit.functions {
            let mut encodings = HashMap::new();
            function.body.each(&mut |statement| match &statement.kind {
                StatementKind::Effect(local, Effect::Release, operands) => {
                    encodings.extend(self.encoded(&operands[0], &encodings).map(|id| (*local, id)));
                }
                StatementKind::Effect(_, Effect::Send, operands) => {
                    layouts.extend(
                        self.encoded(&operands[0], &encodings)
                            .map(|id| (statement.span, self.layout(id))),
                    );
                }
                _ => {}
            });
        }
        layouts
    }

    fn encoded(&self, term: &Term, encodings: &HashMap<Local, TypeId>) -> Option<TypeId> {
        match term {
            Term::Local(local) => encodings.get(local).copied(),
            Term::Compound(Head::Apply(codec), _) => match self.unit.functions[codec.0].role {
                Role::Codec(Codec::Encode, Subject::Whole(Format::Named(id))) => Some(id),
                _ => None,
            },
            _ => None,
        }
    }

    fn wire_length(&self, content: &Content) -> Option<usize> {
        content.measure(|part| self.unit.size(part)).bytes().map(|length| length as usize)
    }

    fn layout(&self, id: TypeId) -> Layout {
        let ty = &self.unit.types[id.0];
        let mut fields: Vec<_> = match &ty.shape {
            Shape::Enum(_) => {
                vec![("tag".into(), Some(TAG_LENGTH as usize)), ("payload".into(), None)]
            }
            Shape::Struct(fields) => fields
                .iter()
                .map(|field| (field.owl_name.clone(), self.wire_length(&field.content)))
                .collect(),
        };
        fields.retain(|(_, length)| *length != Some(0));
        let is_open = |field: &(String, Option<usize>)| field.1.is_none();
        if let (Some(first), Some(last)) =
            (fields.iter().position(is_open), fields.iter().rposition(is_open))
        {
            let names: Vec<_> = fields[first..=last].iter().map(|(name, _)| &**name).collect();
            fields.splice(first..=last, [(names.join(", "), None)]);
        }
        Layout { format: self.declarations.path(ty.member).into(), fields }
    }
}
