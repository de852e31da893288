//! Proofs, one part at a time, for a format with so many shapes that Verus cannot try them all.
//! Verus checks what is printed here, so a mistake can only fail a proof.

use std::collections::{BTreeSet, HashMap};

use owl_lower::ir::{Codec, Content, Format, Role, Shape, Unit};
use owl_lower::{Listing, Names};

use crate::trees::literal;

pub const USE_STRING_LAWS: &str = "broadcast use string_laws;";

/// Unaided, Verus proves the laws of three optional fields, and runs out of budget on five.
const MOST_SHAPES_UNAIDED: u64 = 8;

/// One way in which a format lies on the wire: a struct's fields, or one case's tag and payload.
struct Layout {
    /// Binds the parts of `value`.
    pattern: String,
    parts: Vec<(String, Content)>,
}

impl Layout {
    fn formats(&self) -> impl Iterator<Item = &Format> {
        self.parts.iter().filter_map(|(_, content)| content.stored())
    }
}

/// The names of a format's two lemmas.
struct Proved {
    is_read_back: String,
    has_one_encoding: String,
    is_greedy: bool,
}

pub struct Lemmas<'a> {
    unit: &'a Unit,
    shapes: HashMap<&'a Format, u64>,
    proved: HashMap<Format, Proved>,
}

impl<'a> Lemmas<'a> {
    pub fn new(unit: &'a Unit) -> Self {
        let mut lemmas = Self { unit, shapes: HashMap::new(), proved: HashMap::new() };
        for parser in &unit.functions {
            let Role::Codec(Codec::Parse, format) = &parser.role else { continue };
            let of_part = |part| lemmas.shapes.get(part).copied().unwrap_or(1);
            let layouts = lemmas.layouts(format);
            let counts = layouts
                .iter()
                .map(|layout| layout.formats().map(of_part).fold(1, u64::saturating_mul));
            let count = counts.fold(0, u64::saturating_add);
            lemmas.shapes.insert(format, count);
        }
        lemmas
    }

    /// The proofs of the round trip and of injectivity, if they need lemmas. Those are written to
    /// `out`.
    pub fn proofs_of_laws(
        &mut self,
        format: &Format,
        names: &mut Names,
        out: &mut Listing,
    ) -> Option<[String; 2]> {
        self.shapes.get(format).filter(|count| **count > MOST_SHAPES_UNAIDED)?;
        self.prove(format, names, out);
        let (start, proved) = (self.start_of_proof([format].into_iter()), &self.proved[format]);
        Some([
            format!("{start}\n{}(value, empty());", proved.is_read_back),
            format!("{start}\n{}(bytes.val());", proved.has_one_encoding),
        ])
    }

    fn layouts(&self, format: &Format) -> Vec<Layout> {
        let layout = |pattern: String, mut parts: Vec<(String, Content)>| {
            parts.retain(|(_, it)| {
                !matches!(it, Content::Erased | Content::Stored(Format::Unit | Format::Never))
            });
            Layout { pattern, parts }
        };
        let case = |tag: u8, name: &str, payload: &Content| {
            let pattern =
                if payload.stored().is_some() { format!("{name}(inner)") } else { name.into() };
            layout(
                pattern,
                vec![
                    (String::new(), Content::Constant(vec![tag])),
                    ("inner".into(), payload.clone()),
                ],
            )
        };
        match format {
            Format::Bool => {
                vec![case(0, "false", &Content::Erased), case(1, "true", &Content::Erased)]
            }
            Format::Option(payload) => {
                vec![
                    case(1, "None", &Content::Erased),
                    case(2, "Some", &Content::Stored((**payload).clone())),
                ]
            }
            Format::Named(id) => match &self.unit.types[id.0].shape {
                Shape::Struct(fields) => {
                    let parts = fields
                        .iter()
                        .map(|field| (format!("value.{}", field.name), field.content.clone()));
                    vec![layout("_".into(), parts.collect())]
                }
                Shape::Enum(variants) => {
                    let (tagged, ty) =
                        (variants.iter().zip(1..=u8::MAX), self.unit.rust_type(format));
                    tagged
                        .map(|(it, tag)| case(tag, &format!("{ty}::{}", it.name), &it.content))
                        .collect()
                }
            },
            _ => Vec::new(),
        }
    }

    fn name(&self, codec: Codec, format: &Format) -> Option<&'a str> {
        self.unit.codec(codec, format).map(|function| &*function.name)
    }

    fn encoded(&self, format: &Format, value: &str) -> String {
        match format {
            Format::Bytes { .. } => value.into(),
            Format::Bool => format!("bool_bytes({value})"),
            _ => format!(
                "{}({value})",
                self.name(Codec::Encode, format).expect("its whole has an encoder")
            ),
        }
    }

    fn parsed(&self, format: &Format, bytes: &str) -> String {
        match format {
            Format::Bytes { length: Some(length), .. } => {
                format!("split({bytes}, integer({length}))")
            }
            Format::Bytes { length: None, .. } => format!("case(2, pair({bytes}, empty()))"),
            _ => format!(
                "{}({bytes})",
                self.name(Codec::Parse, format).expect("its whole has a parser")
            ),
        }
    }

    /// Hides the codecs of the parts, so that only their lemmas speak of them.
    fn start_of_proof<'f>(&self, parts: impl Iterator<Item = &'f Format>) -> String {
        let with_lemmas = parts.filter(|part| self.proved.contains_key(part));
        let codecs = with_lemmas
            .flat_map(|it| [Codec::Fits, Codec::Encode, Codec::Parse].map(|of| self.name(of, it)));
        let hidden = BTreeSet::from_iter(codecs.flatten())
            .into_iter()
            .map(|name| format!("hide({name});\n"));
        hidden.chain([USE_STRING_LAWS.into()]).collect()
    }

    /// Writes the lemmas of `format`, after those of its parts.
    fn prove(&mut self, format: &Format, names: &mut Names, out: &mut Listing) {
        if matches!(format, Format::Bytes { .. }) || self.proved.contains_key(format) {
            return;
        }
        let layouts = self.layouts(format);
        let parts = || layouts.iter().flat_map(Layout::formats);
        parts().for_each(|part| self.prove(part, names, out));
        let is_greedy = parts()
            .any(|part| self.proved.get(part).map_or(part.length().is_none(), |it| it.is_greedy));
        let (ty, start) = (self.unit.rust_type(format), self.start_of_proof(parts()));
        let [is_read_back, has_one_encoding] =
            ["is read back", "has one encoding"].map(|claim| names.snake(&format!("{ty} {claim}")));

        let encoded = self.encoded(format, "value.val()");
        let fits =
            self.name(Codec::Fits, format).map(|fits| format!(" holds({fits}(value.val())),"));
        let rest = if is_greedy { "rest == empty()" } else { "rest is Bytes" };
        let parsed = self.parsed(format, &format!("concat({encoded}, rest)"));
        out.line(format!("\nproof fn {is_read_back}(value: {ty}, rest: Value)"));
        out.line(format!("    requires {rest},{}", fits.unwrap_or_default()));
        out.line(format!(
            "    ensures {encoded} is Bytes, {parsed} == case(2, pair(value.val(), rest)),"
        ));
        out.open("{");
        out.line(&start);
        out.open("match value {");
        layouts.iter().for_each(|layout| self.read_back(layout, out));
        out.close("}");
        out.close("}");

        let parsed = self.parsed(format, "bytes");
        let encoded = self.encoded(format, &format!("first(payload({parsed}))"));
        out.line(format!("\nproof fn {has_one_encoding}(bytes: Value)"));
        out.line(format!("    ensures bytes is Bytes && !is_case({parsed}, 1) ==> ({{"));
        out.line(format!("        let (part, rest) = ({encoded}, second(payload({parsed})));"));
        out.line("        part is Bytes && rest is Bytes && concat(part, rest) == bytes\n    }),");
        out.open("{");
        out.line(&start);
        let mut seen = BTreeSet::new();
        let steps = layouts.iter().map(|layout| self.taken_apart(layout));
        steps.filter(|steps| seen.insert(steps.clone())).for_each(|steps| out.line(steps));
        out.close("}");

        self.proved.insert(format.clone(), Proved { is_read_back, has_one_encoding, is_greedy });
    }

    /// Each part is read back from in front of those after it.
    fn read_back(&self, layout: &Layout, out: &mut Listing) {
        let count = layout.parts.len();
        out.open(format!("{} => {{", layout.pattern));
        out.line(format!("let rest_{count} = rest;"));
        for (at, (value, content)) in layout.parts.iter().enumerate().rev() {
            let part = match content {
                Content::Stored(format) => self.encoded(format, &format!("{value}.val()")),
                Content::Constant(bytes) => literal(bytes),
                Content::Erased => unreachable!("it is not on the wire"),
            };
            if let Some(proved) = content.stored().and_then(|format| self.proved.get(format)) {
                out.line(format!("{}({value}, rest_{});", proved.is_read_back, at + 1));
            }
            out.line(format!(
                "let part_{at} = {part};\nlet rest_{at} = concat(part_{at}, rest_{});",
                at + 1
            ));
        }
        out.line("let before = empty();");
        (0..count).for_each(|at| {
            out.line(moved_across(&format!("part_{at}"), &format!("rest_{}", at + 1)))
        });
        out.close("}");
    }

    /// The parts that have been read, encoded again and put before the rest, are the bytes at each
    /// step.
    fn taken_apart(&self, layout: &Layout) -> String {
        let mut steps = vec!["let (before, rest) = (empty(), bytes);".to_owned()];
        for (_, content) in &layout.parts {
            let format = match content {
                Content::Stored(format) => format.clone(),
                Content::Constant(bytes) => Format::sized(false, bytes.len() as u64),
                Content::Erased => unreachable!("it is not on the wire"),
            };
            steps.extend(
                self.proved
                    .get(&format)
                    .map(|proved| format!("{}(rest);", proved.has_one_encoding)),
            );
            steps.push(format!("let parsed = payload({});", self.parsed(&format, "rest")));
            steps.push(format!(
                "let (part, rest) = ({}, second(parsed));",
                self.encoded(&format, "first(parsed)")
            ));
            steps.push(moved_across("part", "rest"));
        }
        steps.join("\n")
    }
}

/// An encoder appends each part to those before it, but a parser needs it in front of those after
/// it.
fn moved_across(part: &str, rest: &str) -> String {
    format!(
        "joined_regroups(before->Bytes_0, {part}->Bytes_0, {rest}->Bytes_0, 0);\nlet before = \
         concat(before, {part});"
    )
}
