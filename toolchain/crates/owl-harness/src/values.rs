//! Makes values from recipes, and shows them. All of them come from fixed seeds: none is fit for
//! real use.

use owl_runtime::danger::{Dynamic, expose, public_half, rt};
use owl_runtime::{Error, Hash, Public};

use crate::plan::{HoldingKind, Plan, Recipe};

pub fn generator(seed: &str) -> fastrand::Rng {
    let mixed = |state: u64, byte: u8| fastrand::Rng::with_seed(state ^ u64::from(byte)).u64(..);
    fastrand::Rng::with_seed(seed.bytes().fold(0, mixed))
}

fn seeded(seed: &str, length: usize) -> Public {
    let mut bytes = vec![0; length];
    generator(seed).fill(&mut bytes);
    bytes[..].into()
}

pub fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

/// Every string in the value, end to end.
pub fn flattened(value: &Dynamic) -> Vec<u8> {
    match value {
        Dynamic::Bool(_) | Dynamic::Int(_) => Vec::new(),
        Dynamic::Public(bytes) => bytes.to_vec(),
        Dynamic::Secret(bytes) => expose(bytes).to_vec(),
        Dynamic::Node(_, parts) => parts.iter().flat_map(flattened).collect(),
    }
}

#[derive(Debug)]
pub enum Unmade {
    /// The step at this position has no result yet.
    Awaits(usize),
    Failed(String),
}

impl From<Error> for Unmade {
    fn from(error: Error) -> Self {
        Self::Failed(error.to_string())
    }
}

/// What recipes may refer to.
#[derive(Clone, Copy, Default)]
pub struct Pantry<'a> {
    pub payload: usize,
    pub results: &'a [Option<Dynamic>],
    pub host_arguments: Option<&'a Dynamic>,
}

impl Pantry<'_> {
    pub fn bytes(&self, recipe: &Recipe) -> Result<Public, Unmade> {
        Ok(flattened(&self.make(recipe)?)[..].into())
    }

    pub fn make(&self, recipe: &Recipe) -> Result<Dynamic, Unmade> {
        Ok(Dynamic::Public(match recipe {
            Recipe::Bool(value) => return Ok(Dynamic::Bool(*value)),
            Recipe::Bytes(bytes) => bytes[..].into(),
            Recipe::Seeded(seed, length) => seeded(seed, *length),
            Recipe::Secret(bytes) => return Ok(Dynamic::Secret(self.bytes(bytes)?.into())),
            Recipe::Payload => seeded("the payload", self.payload),
            Recipe::Digest => {
                let arguments = self.host_arguments.map(flattened).unwrap_or_default();
                rt::hash(Hash::Sha256, &Public::from(&arguments[..]))?
            }
            Recipe::PublicHalf(function, key) => {
                expose(&public_half(function, &self.bytes(key)?.into())?).into()
            }
            Recipe::SharedSecret(keys) => expose(&rt::dh_combine(
                &rt::dh_public(&self.bytes(&keys[0])?)?,
                &self.bytes(&keys[1])?,
            )?)
            .into(),
            Recipe::Node(name, parts) => {
                let parts = parts.iter().map(|part| self.make(part)).collect::<Result<_, _>>()?;
                return Ok(Dynamic::Node(name.clone().into(), parts));
            }
            Recipe::Result(step) => {
                return self.results.get(*step).cloned().flatten().ok_or(Unmade::Awaits(*step));
            }
            Recipe::Part(whole, name, position) => {
                return match self.make(whole)? {
                    Dynamic::Node(found, mut parts) if found == *name => {
                        Ok(parts.swap_remove(*position))
                    }
                    _ => Err(Unmade::Failed(format!("an earlier result is not `{name}`"))),
                };
            }
        }))
    }
}

/// Shows values, calling a string by its name if it is one.
pub struct Namer {
    pub names: Vec<(String, Public)>,
}

impl Namer {
    pub fn new(plan: &Plan, payload: usize) -> Self {
        let mut names = vec![("payload".into(), seeded("the payload", payload))];
        for holding in plan.parties.iter().flat_map(|party| &party.holdings) {
            if let (HoldingKind::Name, Recipe::Seeded(path, length)) =
                (&holding.kind, &holding.value)
            {
                names.push((path.clone(), seeded(path, *length)));
            }
        }
        Self { names }
    }

    pub fn name_of(&self, bytes: &[u8]) -> Option<&str> {
        self.names.iter().find(|(_, value)| **value == *bytes).map(|(name, _)| &**name)
    }

    pub fn show(&self, value: &Dynamic) -> String {
        match value {
            Dynamic::Bool(value) => value.to_string(),
            Dynamic::Int(value) => value.to_string(),
            Dynamic::Public(bytes) => {
                self.name_of(bytes).map_or_else(|| format!("{bytes:?}"), String::from)
            }
            Dynamic::Secret(bytes) => {
                self.name_of(expose(bytes)).map_or_else(|| format!("{bytes:?}"), String::from)
            }
            Dynamic::Node(name, parts) => {
                format!(
                    "{name}({})",
                    parts.iter().map(|part| self.show(part)).collect::<Vec<_>>().join(", ")
                )
            }
        }
    }
}
