//! `Owl.toml`. Every command and the language server read it here, as part of loading a project.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::{Path, PathBuf};

use owl_diagnostics::{Diagnostic, FileId, SourceFile, SourceMap, Span};
use serde::de::value::MapAccessDeserializer;
use serde::de::{IntoDeserializer, MapAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize};
use toml::Spanned;

use crate::files::{Files, read_text, without_dots};
use crate::suite::{Aead, Counter, Group, Hash, Mac, Suite};

pub const MANIFEST: &str = "Owl.toml";
pub const BAD_MANIFEST: &str = "bad-manifest";

pub type Text = Spanned<String>;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Provider {
    /// Reports use the library's name, since not all of it is verified.
    #[default]
    #[serde(alias = "verified")]
    Libcrux,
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
            Base::deserialize(name.into_deserializer()).map(|base| SuiteTable { base, ..SuiteTable::default() })
        }

        fn visit_map<A: MapAccess<'de>>(self, table: A) -> Result<SuiteTable, A::Error> {
            SuiteTable::deserialize(MapAccessDeserializer::new(table))
        }
    }

    input.deserialize_any(Either)
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Scenario {
    pub name: String,
    pub steps: Vec<Text>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Manifest {
    #[serde(skip)]
    file: FileId,
    /// Whether it names another entry file than the one that was loaded. Only its suite and provider then apply.
    #[serde(skip)]
    pub is_for_another_entry: bool,
    entry: Option<Spanned<PathBuf>>,
    /// The names of the holes that the proof may rest on.
    pub holes: Option<Vec<Text>>,
    pub name: Option<Text>,
    pub provider: Provider,
    #[serde(deserialize_with = "name_or_table")]
    suite: SuiteTable,
    pub host: BTreeMap<String, Text>,
    pub tables: BTreeMap<String, Spanned<Vec<[Text; 2]>>>,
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
    pub fn read(files: &dyn Files, folder: &Path) -> Option<Self> {
        let path = folder.join(MANIFEST);
        files.identify(&path).ok()?;
        Some(match read_text(files, &path) {
            Ok(text) => {
                let fault = |error: toml::de::Error| (error.span().unwrap_or_default(), error.message().to_owned());
                Self { path, parsed: toml::from_str(&text).map_err(fault), text }
            }
            Err(cause) => {
                Self { path, text: String::new(), parsed: Err((0..0, format!("cannot read {MANIFEST}: {cause}"))) }
            }
        })
    }

    /// The entry file that it names.
    pub fn entry(&self, files: &dyn Files) -> Result<Option<PathBuf>, Fault> {
        let Some(written) = &self.parsed.as_ref().map_err(Clone::clone)?.entry else { return Ok(None) };
        let (folder, entry) = (self.path.parent().unwrap_or(&self.path), written.get_ref());
        if entry.has_root() || !without_dots(&folder.join(entry)).starts_with(folder) {
            return Err((written.span(), "the entry file lies outside the project's folder".into()));
        }
        files.identify(&folder.join(entry)).map(Some).map_err(|error| {
            let cause = crate::files::cause(&error);
            (written.span(), format!("cannot read the entry file `{}`: {cause}", entry.display()))
        })
    }

    /// Adds it to `sources`, and gives what it says of the program that starts at `entry`.
    pub fn join(self, files: &dyn Files, sources: &mut SourceMap, entry: &Path) -> Result<Manifest, Box<Diagnostic>> {
        let own_entry = self.entry(files);
        let file = sources.add(SourceFile::new(MANIFEST.into(), self.path, self.text));
        let empty = Manifest { file, ..Manifest::default() };
        let error = |(place, message): Fault| empty.error(place, message);
        let (own_entry, parsed) = (own_entry.map_err(error)?, self.parsed.map_err(error)?);
        // The name, holes, stand-ins and scenarios speak of the manifest's own entry file.
        Ok(match own_entry.is_some_and(|own| own != entry) {
            true => Manifest { is_for_another_entry: true, provider: parsed.provider, suite: parsed.suite, ..empty },
            false => Manifest { file, ..parsed },
        })
    }
}

impl Manifest {
    pub fn span(&self, place: Range<usize>) -> Span {
        Span { file: self.file, start: place.start as u32, end: place.end as u32 }
    }

    pub fn error(&self, place: Range<usize>, message: impl Into<String>) -> Box<Diagnostic> {
        Box::new(Diagnostic::error(BAD_MANIFEST, self.span(place), message))
    }

    fn base(&self) -> (&'static str, Suite) {
        match self.suite.base {
            Base::Default => ("default", Suite::DEFAULT),
            Base::Wireguard => ("wireguard", Suite::WIREGUARD),
            Base::Hpke => ("hpke", Suite::HPKE),
        }
    }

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

    pub fn suite_name(&self) -> &'static str {
        if self.suite() == self.base().1 { self.base().0 } else { "custom" }
    }
}
