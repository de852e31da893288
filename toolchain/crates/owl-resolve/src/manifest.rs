//! `Owl.toml`. Every command and the language server read it here, as part of loading a project.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::{Path, PathBuf};

use owl_diagnostics::{Code, Diagnostic, FileId, SourceFile, SourceMap, Span};
use serde::de::value::MapAccessDeserializer;
use serde::de::{IntoDeserializer, MapAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize};
use toml::Spanned;

use crate::files::{Files, cause, read_text, relative, without_dots};
use crate::layout;
use crate::suite::{Aead, Counter, Group, Hash, Mac, Suite};

/// The manifest's file name.
pub const MANIFEST: &str = "Owl.toml";
/// A string of the manifest, with its place there.
pub type Text = Spanned<String>;

/// The library that a generated crate takes its cryptography from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Provider {
    /// Reports use the library's name, since not all of it is verified.
    #[default]
    #[serde(alias = "verified")]
    Libcrux,
    /// The fastest libraries, whether or not they are verified.
    Fast,
}

#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Base {
    #[default]
    Default,
    Wireguard,
    Hpke,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct SuiteTable {
    base: Base,
    aead: Option<Aead>,
    hash: Option<Hash>,
    kdf: Option<Hash>,
    mac: Option<Mac>,
    counter: Option<Counter>,
    group: Option<Group>,
}

/// Unlike an untagged enum, this keeps the message that names a misspelt key or value.
fn name_or_table<'de, D: Deserializer<'de>>(input: D) -> Result<SuiteTable, D::Error> {
    struct Either;

    impl<'de> Visitor<'de> for Either {
        type Value = SuiteTable;

        fn expecting(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
            formatter.write_str("the name of a suite, or a table of algorithms")
        }

        fn visit_str<E: serde::de::Error>(self, name: &str) -> Result<SuiteTable, E> {
            Base::deserialize(name.into_deserializer())
                .map(|base| SuiteTable { base, ..SuiteTable::default() })
        }

        fn visit_map<A: MapAccess<'de>>(self, table: A) -> Result<SuiteTable, A::Error> {
            SuiteTable::deserialize(MapAccessDeserializer::new(table))
        }
    }

    input.deserialize_any(Either)
}

/// A `[[scenario]]`: one honest run of the protocol.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Scenario {
    /// What reports call it.
    pub name: String,
    /// The calls to make, in order. `owl-package` parses them.
    pub steps: Vec<Text>,
}

/// What `Owl.toml` says. Its default is that of a project without one.
#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Manifest {
    #[serde(skip)]
    file: FileId,
    /// Whether it names another entry file than the one that was loaded. Only its suite and
    /// provider then apply.
    #[serde(skip)]
    pub is_for_another_entry: bool,
    /// Whether it has scenarios or stand-ins, and its folder, taken as a project, starts at the
    /// file that was loaded.
    #[serde(skip)]
    pub are_scenarios_for_this_entry: bool,
    /// The entry file, relative to the manifest's folder.
    pub entry: Option<Spanned<PathBuf>>,
    /// The names of the holes that the proof may rest on.
    pub holes: Option<Vec<Text>>,
    /// The name of the generated crate.
    pub name: Option<Text>,
    /// Its default provider.
    pub provider: Provider,
    #[serde(deserialize_with = "name_or_table")]
    suite: SuiteTable,
    /// By path, what stands in for each thing that the host supplies when a scenario runs.
    pub host: BTreeMap<Text, Text>,
    /// By path, the keys and values that each table holds when a scenario starts.
    pub tables: BTreeMap<Text, Spanned<Vec<[Text; 2]>>>,
    /// The honest runs to test and to time.
    pub scenario: Vec<Scenario>,
}

/// What is wrong with a manifest, and where in its text.
type Fault = (Range<usize>, String);

/// A manifest that is not yet among a project's sources, where it comes after the Owl files.
pub(crate) struct ManifestFile {
    path: PathBuf,
    text: String,
    parsed: Result<Manifest, Fault>,
}

impl ManifestFile {
    /// The folder's own. A file that is nearly so named is a broken manifest: to ignore it would
    /// check something else.
    pub fn find(files: &dyn Files, folder: &Path) -> Option<Self> {
        let proper = folder.join(MANIFEST);
        let mut found = files.list(folder).unwrap_or_else(|| {
            Vec::from_iter(files.identify(&proper).is_ok().then(|| proper.clone()))
        });
        found.retain(|path| is_meant_as_manifest(path));
        let path = found.into_iter().min_by_key(|path| (*path != proper, path.clone()))?;
        let (text, parsed) = match read_text(files, &path) {
            Ok(text) if path != proper => {
                let name = path.file_name().unwrap_or_default().display();
                (
                    text,
                    Err((
                        0..0,
                        format!("`{name}` is not read under that name: rename it to `{MANIFEST}`"),
                    )),
                )
            }
            Ok(text) => {
                let parsed = toml::from_str(&text).map_err(|error| fault(&text, &error));
                (text, parsed)
            }
            Err(cause) => (String::new(), Err((0..0, format!("cannot read {MANIFEST}: {cause}")))),
        };
        Some(Self { path, text, parsed })
    }

    pub fn folder(&self) -> &Path {
        self.path.parent().unwrap_or(&self.path)
    }

    /// The entry file that it names.
    pub fn entry(&self, files: &dyn Files) -> Result<Option<PathBuf>, Fault> {
        let Some(written) = &self.parsed.as_ref().map_err(Clone::clone)?.entry else {
            return Ok(None);
        };
        let (name, entry) =
            (written.get_ref().display(), without_dots(&self.folder().join(written.get_ref())));
        let fault = match files.identify(&entry) {
            _ if written.get_ref().has_root() || !entry.starts_with(self.folder()) => {
                "the entry file lies outside the project's folder".into()
            }
            Err(error) => format!("cannot read the entry file `{name}`: {}", cause(&error)),
            Ok(_) if files.list(&entry).is_some() => {
                format!("the entry `{name}` is a folder, not a file")
            }
            Ok(_) => return Ok(Some(entry)),
        };
        Err((written.span(), fault))
    }

    /// Adds it to `sources`, named from `folder`, and gives what it says of the program that starts
    /// at `entry`.
    pub fn join(
        self,
        files: &dyn Files,
        sources: &mut SourceMap,
        folder: &Path,
        entry: Option<&Path>,
    ) -> Result<Manifest, Box<Diagnostic>> {
        let own_entry = self.entry(files);
        let starts_there = |home: &Path| {
            layout::start(files, home, Some(home)).is_ok_and(|it| it.entry.as_deref() == entry)
        };
        let has_scenarios = self.parsed.as_ref().is_ok_and(Manifest::has_scenarios);
        let are_scenarios_for_this_entry = has_scenarios && starts_there(self.folder());
        let file = sources.add(SourceFile::new(relative(&self.path, folder), self.path, self.text));
        let empty = Manifest { file, ..Manifest::default() };
        let error = |(place, message): Fault| empty.error(place, message);
        let (own_entry, parsed) = (own_entry.map_err(error)?, self.parsed.map_err(error)?);
        // The name, holes, stand-ins and scenarios speak of the manifest's own entry file.
        Ok(match own_entry.is_some_and(|own| Some(&*own) != entry) {
            true => Manifest {
                is_for_another_entry: true,
                provider: parsed.provider,
                suite: parsed.suite,
                ..empty
            },
            false => Manifest { file, are_scenarios_for_this_entry, ..parsed },
        })
    }
}

/// A no-break space or a curly quote, pasted from a page, looks right, so the message names it.
fn fault(text: &str, error: &toml::de::Error) -> Fault {
    let place = error.span().unwrap_or_default();
    let odd = text
        .get(place.start..)
        .and_then(|rest| rest.chars().next())
        .filter(|c| !c.is_ascii() && !c.is_alphanumeric());
    let message = match odd {
        Some(odd) => {
            format!("TOML does not take U+{:04X} here: type a plain space or quote", odd as u32)
        }
        None => error.message().to_owned(),
    };
    (place, message)
}

/// In any case of letters, and with the `.txt` that Notepad adds.
fn is_meant_as_manifest(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default();
    name.eq_ignore_ascii_case(MANIFEST) || name.eq_ignore_ascii_case("Owl.toml.txt")
}

impl Manifest {
    /// The span of some bytes of the manifest.
    pub fn span(&self, place: Range<usize>) -> Span {
        Span { file: self.file, start: place.start as u32, end: place.end as u32 }
    }

    /// An error at some bytes of the manifest.
    pub fn error(&self, place: Range<usize>, message: impl Into<String>) -> Box<Diagnostic> {
        Box::new(Diagnostic::error(Code::BadManifest, self.span(place), message))
    }

    fn has_scenarios(&self) -> bool {
        !(self.scenario.is_empty() && self.host.is_empty() && self.tables.is_empty())
    }

    fn base(&self) -> (&'static str, Suite) {
        match self.suite.base {
            Base::Default => ("default", Suite::DEFAULT),
            Base::Wireguard => ("wireguard", Suite::WIREGUARD),
            Base::Hpke => ("hpke", Suite::HPKE),
        }
    }

    /// The base suite, with the algorithms that the manifest changes.
    pub fn suite(&self) -> Suite {
        let (base, table) = (self.base().1, &self.suite);
        Suite {
            aead: table.aead.unwrap_or(base.aead),
            hash: table.hash.unwrap_or(base.hash),
            kdf: table.kdf.unwrap_or(base.kdf),
            mac: table.mac.unwrap_or(base.mac),
            counter: table.counter.unwrap_or(base.counter),
            group: table.group.unwrap_or(base.group),
        }
    }

    /// The name of the base suite, or "custom" if an algorithm differs from it.
    pub fn suite_name(&self) -> &'static str {
        if self.suite() == self.base().1 { self.base().0 } else { "custom" }
    }
}
