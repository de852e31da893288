//! Proofs, one part at a time, for a format that is too large for Verus to take in at once.
//! Verus checks what is printed here, so a mistake can only fail a proof.

use std::collections::{BTreeSet, HashMap};

use owl_layout::{Content, Size};
use owl_lower::ir::{Codec, Field, Format, Piece, Role, Shape, Subject, Unit, nested_pairs};
use owl_lower::{Listing, Names};

/// The whole proof of a small format's law, and the start of any other.
pub const USE_STRING_LAWS: &str = "broadcast use string_laws;";

/// Unaided, Verus proves the laws of one option. It can run out of budget on a small enum.
const MOST_SHAPES_UNAIDED: u64 = 2;
/// No more than a section has.
const MOST_STRINGS_UNAIDED: u64 = 16;

/// One way in which a subject lies on the wire: a struct's pieces, or one case's tag and payload.
struct Sequence {
    /// Binds the parts of `value`.
    pattern: String,
    parts: Vec<Part>,
}

enum Part {
    Constant(Vec<u8>),
    /// With the expression for its value.
    Stored(Subject, String),
}

impl Part {
    /// `None` if it takes no bytes.
    fn of(content: &Content<Format>, value: String) -> Option<Self> {
        match content {
            Content::Erased | Content::Stored(Format::Unit | Format::Never) => None,
            Content::Constant(bytes) => Some(Self::Constant(bytes.clone())),
            Content::Stored(format) => Some(Self::Stored(Subject::Whole(format.clone()), value)),
        }
    }

    /// What a parser reads it as.
    fn subject(&self) -> Subject {
        match self {
            Self::Constant(bytes) => Subject::Whole(Format::sized(false, bytes.len() as u64)),
            Self::Stored(subject, _) => subject.clone(),
        }
    }
}

/// How much there is to a subject, with all its parts.
#[derive(Clone, Copy)]
struct Bulk {
    /// The combinations of cases that a value can have.
    shapes: u64,
    /// The most strings in one encoding.
    strings: u64,
}

/// The names of a subject's two lemmas.
struct Proved {
    is_read_back: String,
    has_one_encoding: String,
}

/// The lemmas of one specification. Each is written once, however many laws use it.
pub struct Lemmas<'a> {
    unit: &'a Unit,
    codecs: HashMap<&'a Subject, Vec<(Codec, &'a str)>>,
    bulks: HashMap<&'a Subject, Bulk>,
    proved: HashMap<Subject, Proved>,
}

/// The expression or pattern for a section whose stored fields are spelled in this way.
fn section_of(fields: &[Field], spelled: impl Fn(&Field) -> String) -> String {
    let stored = fields.iter().filter(|field| field.content.stored().is_some());
    nested_pairs(stored.map(spelled).collect(), |a, b| format!("({a}, {b})")).unwrap_or("()".into())
}

impl<'a> Lemmas<'a> {
    /// With none written yet.
    pub fn new(unit: &'a Unit) -> Self {
        let (codecs, bulks, proved) = Default::default();
        let mut lemmas = Self { unit, codecs, bulks, proved };
        for function in &unit.functions {
            let Role::Codec(codec, subject) = &function.role else { continue };
            lemmas.codecs.entry(subject).or_default().push((*codec, &function.name));
            if *codec == Codec::Parse {
                lemmas.bulks.insert(subject, lemmas.bulk(subject));
            }
        }
        lemmas
    }

    /// The name of a subject's codec, if it has that one.
    pub fn name(&self, codec: Codec, subject: &Subject) -> Option<&'a str> {
        self.codecs.get(subject)?.iter().find(|(own, _)| *own == codec).map(|(_, name)| *name)
    }

    /// The proofs of the round trip and of injectivity, if they need lemmas. Those are written to
    /// `out`.
    pub fn proofs_of_laws(
        &mut self,
        subject: &Subject,
        names: &mut Names,
        out: &mut Listing,
    ) -> Option<[String; 2]> {
        let is_large =
            |it: &&Bulk| it.shapes > MOST_SHAPES_UNAIDED || it.strings > MOST_STRINGS_UNAIDED;
        self.bulks.get(subject).filter(is_large)?;
        self.prove(subject, names, out);
        let start = self.start_of_proof(std::slice::from_ref(subject));
        let proved = &self.proved[subject];
        Some([
            format!("{start}\n{}(value, empty());", proved.is_read_back),
            format!("{start}\n{}(bytes.val());", proved.has_one_encoding),
        ])
    }

    /// The parsers of its parts come before its own, so their bulks are known.
    fn bulk(&self, subject: &Subject) -> Bulk {
        let of_part = |part: &Part| {
            self.bulks.get(&part.subject()).copied().unwrap_or(Bulk { shapes: 1, strings: 1 })
        };
        let then = |a: Bulk, b: Bulk| Bulk {
            shapes: a.shapes.saturating_mul(b.shapes),
            strings: a.strings.saturating_add(b.strings),
        };
        let either = |a: Bulk, b: Bulk| Bulk {
            shapes: a.shapes.saturating_add(b.shapes),
            strings: a.strings.max(b.strings),
        };
        let of_sequence =
            |it: Sequence| it.parts.iter().map(of_part).fold(Bulk { shapes: 1, strings: 0 }, then);
        let sequences = self.sequences(subject).into_iter();
        sequences.map(of_sequence).fold(Bulk { shapes: 0, strings: 0 }, either)
    }

    fn sequences(&self, subject: &Subject) -> Vec<Sequence> {
        let fields_in = |subject| self.unit.fields_in(subject).unwrap_or_default();
        if let Some(pieces) = self.unit.pieces(subject) {
            let is_section = matches!(subject, Subject::Section(..));
            let spelled = |field: &Field| {
                format!("{}{}", if is_section { "field_" } else { "value." }, field.name)
            };
            let parts = pieces.iter().filter_map(|piece| match piece {
                Piece::Field(field) => Part::of(&field.content, spelled(field)),
                Piece::Section(section) => {
                    Some(Part::Stored(section.clone(), section_of(fields_in(section), spelled)))
                }
            });
            let pattern =
                if is_section { section_of(fields_in(subject), spelled) } else { "_".into() };
            return vec![Sequence { pattern, parts: parts.collect() }];
        }
        let format = self.unit.held_as(subject);
        let Some(layout) = self.unit.layout(&format) else { return Vec::new() };
        let names = match &format {
            Format::Named(id) => {
                let ty = &self.unit.types[id.0];
                let Shape::Enum(variants) = &ty.shape else { unreachable!("it has no pieces") };
                variants.iter().map(|variant| format!("{}::{}", ty.name, variant.name)).collect()
            }
            Format::Bool => vec!["false".to_owned(), "true".to_owned()],
            _ => vec!["None".to_owned(), "Some".to_owned()],
        };
        let case = |(name, (tag, payload)): (String, (u8, &Content<Format>))| {
            let pattern = if payload.stored().is_some() { format!("{name}(inner)") } else { name };
            let parts = [Some(Part::Constant(vec![tag])), Part::of(payload, "inner".into())];
            Sequence { pattern, parts: parts.into_iter().flatten().collect() }
        };
        names.into_iter().zip(layout.cases()).map(case).collect()
    }

    fn encoded(&self, subject: &Subject, value: &str) -> String {
        match subject {
            Subject::Whole(Format::Bytes { .. }) => value.into(),
            Subject::Whole(Format::Bool) => format!("bool_bytes({value})"),
            _ => format!(
                "{}({value})",
                self.name(Codec::Encode, subject).expect("its whole has an encoder")
            ),
        }
    }

    fn parsed(&self, subject: &Subject, bytes: &str) -> String {
        match subject {
            Subject::Whole(Format::Bytes { length, .. }) => match length {
                Some(length) => format!("split({bytes}, integer({length}))"),
                None => format!("case(2, pair({bytes}, empty()))"),
            },
            _ => format!(
                "{}({bytes})",
                self.name(Codec::Parse, subject).expect("its whole has a parser")
            ),
        }
    }

    /// Hides the codecs of the parts, so that only their lemmas speak of them.
    fn start_of_proof(&self, parts: &[Subject]) -> String {
        let with_lemmas = parts.iter().filter(|part| self.proved.contains_key(part));
        let codecs = with_lemmas
            .flat_map(|it| [Codec::Fits, Codec::Encode, Codec::Parse].map(|of| self.name(of, it)));
        let hidden = BTreeSet::from_iter(codecs.flatten())
            .into_iter()
            .map(|name| format!("hide({name});\n"));
        hidden.chain([USE_STRING_LAWS.into()]).collect()
    }

    /// Writes the lemmas of `subject`, after those of its parts.
    fn prove(&mut self, subject: &Subject, names: &mut Names, out: &mut Listing) {
        let is_string = matches!(subject, Subject::Whole(Format::Bytes { .. }));
        if is_string || self.proved.contains_key(subject) {
            return;
        }
        let sequences = self.sequences(subject);
        let parts = Vec::from_iter(sequences.iter().flat_map(|it| &it.parts).map(Part::subject));
        parts.iter().for_each(|part| self.prove(part, names, out));
        let is_open = |format: &&Format| self.unit.size(format) == Size::Open;
        let is_greedy = self.unit.formats_in(subject).iter().any(is_open);
        let (ty, start) =
            (self.unit.rust_type(&self.unit.held_as(subject)), self.start_of_proof(&parts));
        let title = self.unit.title(subject);
        let [is_read_back, has_one_encoding] = ["is read back", "has one encoding"]
            .map(|claim| names.snake(&format!("{title} {claim}")));

        let encoded = self.encoded(subject, "value.val()");
        let fits =
            self.name(Codec::Fits, subject).map(|fits| format!(" holds({fits}(value.val())),"));
        let rest = if is_greedy { "rest == empty()" } else { "rest is Bytes" };
        let parsed = self.parsed(subject, &format!("concat({encoded}, rest)"));
        out.line(format!("\nproof fn {is_read_back}(value: {ty}, rest: Value)"));
        out.line(format!("    requires {rest},{}", fits.unwrap_or_default()));
        out.line(format!(
            "    ensures {encoded} is Bytes, {parsed} == case(2, pair(value.val(), rest)),"
        ));
        out.open("{");
        out.line(&start);
        out.open("match value {");
        sequences.iter().for_each(|sequence| self.read_back(sequence, out));
        out.close("}");
        out.close("}");

        let parsed = self.parsed(subject, "bytes");
        let encoded = self.encoded(subject, &format!("first(payload({parsed}))"));
        out.line(format!("\nproof fn {has_one_encoding}(bytes: Value)"));
        out.line(format!("    ensures bytes is Bytes && !is_case({parsed}, 1) ==> ({{"));
        out.line(format!("        let (part, rest) = ({encoded}, second(payload({parsed})));"));
        if let Subject::Section(..) = subject {
            out.line(format!("        let value = first(payload({parsed}));"));
            out.line(format!("        value == {} &&", self.rebuilt(subject)));
        }
        out.line("        part is Bytes && rest is Bytes && concat(part, rest) == bytes\n    }),");
        out.open("{");
        out.line(&start);
        let mut seen = BTreeSet::new();
        let steps = sequences.iter().map(|sequence| self.taken_apart(sequence));
        steps.filter(|steps| seen.insert(steps.clone())).for_each(|steps| out.line(steps));
        out.close("}");

        self.proved.insert(subject.clone(), Proved { is_read_back, has_one_encoding });
    }

    /// A section's `value`, put together again from its fields. The struct's encoder does
    /// that, and it gives the same value only because the parser gave nested pairs.
    fn rebuilt(&self, subject: &Subject) -> String {
        let count = self.unit.formats_in(subject).len();
        let field = |at: usize| {
            let later = format!("{}value{}", "second(".repeat(at), ")".repeat(at));
            if at + 1 < count { format!("first({later})") } else { later }
        };
        let fields = (0..count).map(field).collect();
        nested_pairs(fields, |a, b| format!("pair({a}, {b})")).unwrap_or("unit()".into())
    }

    /// Each part is read back from in front of those after it.
    fn read_back(&self, sequence: &Sequence, out: &mut Listing) {
        let count = sequence.parts.len();
        out.open(format!("{} => {{", sequence.pattern));
        out.line(format!("let rest_{count} = rest;"));
        for (at, part) in sequence.parts.iter().enumerate().rev() {
            let part = match part {
                Part::Constant(bytes) => literal(bytes),
                Part::Stored(subject, value) => {
                    if let Some(proved) = self.proved.get(subject) {
                        out.line(format!("{}({value}, rest_{});", proved.is_read_back, at + 1));
                    }
                    self.encoded(subject, &format!("{value}.val()"))
                }
            };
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
    fn taken_apart(&self, sequence: &Sequence) -> String {
        let mut steps = vec!["let (before, rest) = (empty(), bytes);".to_owned()];
        for subject in sequence.parts.iter().map(Part::subject) {
            steps.extend(
                self.proved
                    .get(&subject)
                    .map(|proved| format!("{}(rest);", proved.has_one_encoding)),
            );
            steps.push(format!("let parsed = payload({});", self.parsed(&subject, "rest")));
            steps.push(format!(
                "let (part, rest) = ({}, second(parsed));",
                self.encoded(&subject, "first(parsed)")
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

fn literal(bytes: &[u8]) -> String {
    let Some((first, rest)) = bytes.split_first() else { return "empty()".into() };
    let rest: String = rest.iter().map(|byte| format!(", {byte:#04x}")).collect();
    format!("literal([{first:#04x}u8{rest}])")
}
