//! `Owl.toml`.

use std::collections::BTreeMap;
use std::io::ErrorKind;
use std::ops::Range;
use std::path::PathBuf;

use owl_diagnostics::{Diagnostic, FileId, SourceFile, Span};
use owl_lower::{Aead, Counter, Group, Hash, Mac, Suite};
use owl_resolve::{MANIFEST, Project};
use serde::de::value::MapAccessDeserializer;
use serde::de::{IntoDeserializer, MapAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize};
use toml::Spanned;

pub const BAD_MANIFEST: &str = "bad-manifest";

pub type Text = Spanned<String>;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Provider {
    #[default]
    Verified,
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
    entry: Option<PathBuf>,
    pub name: Option<Text>,
    pub provider: Provider,
    #[serde(deserialize_with = "name_or_table")]
    suite: SuiteTable,
    pub host: BTreeMap<String, Text>,
    pub tables: BTreeMap<String, Spanned<Vec<[Text; 2]>>>,
    pub scenario: Vec<Scenario>,
}

impl Manifest {
    /// Adds the file, if there is one, to the project's sources.
    pub fn read(project: &mut Project) -> Result<Self, Box<Diagnostic>> {
        let path = project.folder.join(MANIFEST);
        let read = match std::fs::read_to_string(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Self::default()),
            read => read,
        };
        let file = project.sources.add(SourceFile::new(MANIFEST.into(), path, read.as_deref().unwrap_or("").into()));
        let empty = Self { file, ..Self::default() };
        let text = read.map_err(|error| empty.error(0..0, format!("cannot read {MANIFEST}: {error}")))?;
        let parsed: Self =
            toml::from_str(&text).map_err(|error| empty.error(error.span().unwrap_or(0..0), error.message()))?;
        let compiled = &project.sources.file(FileId(0)).path;
        let is_other = |entry: &PathBuf| project.folder.join(entry).canonicalize().ok() != compiled.canonicalize().ok();
        // The name, stand-ins and scenarios speak of the manifest's own entry file.
        Ok(match parsed.entry.as_ref().is_some_and(is_other) {
            true => Self { provider: parsed.provider, suite: parsed.suite, ..empty },
            false => Self { file, ..parsed },
        })
    }

    pub fn error(&self, place: Range<usize>, message: impl Into<String>) -> Box<Diagnostic> {
        let span = Span { file: self.file, start: place.start as u32, end: place.end as u32 };
        Box::new(Diagnostic::error(BAD_MANIFEST, span, message))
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
