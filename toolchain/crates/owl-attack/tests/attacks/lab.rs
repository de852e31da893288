//! Plans that are written out, for one small program.

use std::path::Path;

use owl_attack::model::{Corruption, Model};
use owl_attack::plan::{Action, Name, Plan, Primitive, Recipe, RunId, Violation};
use owl_attack::replay::{Refusal, replay};
use owl_diagnostics::Span;
use owl_json::Attack;
use owl_resolve::ir::MemberId;
use owl_resolve::{Memory, Project};

pub struct Lab(Project);

/// The members and indices in `link<0,1>`.
fn split(written: &str) -> (&str, Vec<u32>) {
    let (path, indices) = written.rsplit_once('<').unwrap_or((written, ""));
    (path, indices.split([',', '>']).filter_map(|index| index.parse().ok()).collect())
}

impl Lab {
    pub fn new(program: &str) -> Self {
        Self::with_manifest(program, "")
    }

    /// The locality `host` is declared already.
    pub fn with_manifest(program: &str, manifest: &str) -> Self {
        let files = [
            ("/lab/main.owl".into(), format!("locality host\n{program}")),
            ("/lab/Owl.toml".into(), manifest.into()),
        ];
        let project = owl_resolve::load(&Memory(&files.into()), Path::new("/lab"), None);
        assert!(!project.has_errors(), "{:#?}", project.diagnostics);
        Self(project)
    }

    fn model(&self) -> Model<'_> {
        Model::new(self.0.program.as_ref().unwrap(), 2).unwrap()
    }

    pub fn id(&self, path: &str) -> MemberId {
        let members = &self.0.program.as_ref().unwrap().members;
        MemberId(members.iter().position(|member| member.path == path).expect(path) as u32)
    }

    pub fn name(&self, written: &str) -> Name {
        let (path, indices) = split(written);
        Name { id: self.id(path), indices }
    }

    pub fn get(&self, written: &str) -> Recipe {
        Recipe::Name(self.name(written))
    }

    pub fn public(&self, written: &str) -> Recipe {
        Recipe::PublicKey(self.name(written))
    }

    pub fn start(&self, written: &str, args: impl Into<Vec<Recipe>>) -> Action {
        let (path, indices) = split(written);
        Action::Start { def: self.id(path), indices, args: args.into() }
    }

    /// The expression whose text starts so.
    pub fn span(&self, text: &str) -> Span {
        let model = self.model();
        let bodies = model.defs().filter_map(|def| def.body.as_ref());
        let mut spans = bodies.flat_map(owl_resolve::ir::descendants).filter(|expr| {
            use owl_resolve::ir::ExprKind::{Assert, Call};
            matches!(*expr.kind, Assert(_) | Call { .. })
        });
        spans.find(|expr| self.0.sources.text(expr.span).starts_with(text)).expect(text).span
    }

    pub fn assertion(&self) -> Violation {
        Violation::Assertion(self.span("assert"))
    }

    pub fn recovery(&self, secret: &str, recipe: Recipe) -> Violation {
        Violation::Recovery { secret: self.name(secret), recipe }
    }

    pub fn goal(&self, written: &str, recipe: Option<Recipe>) -> Violation {
        let (path, indices) = split(written);
        Violation::Goal { id: self.id(path), indices, recipe }
    }

    pub fn plan(
        &self,
        stolen: &[&str],
        actions: impl Into<Vec<Action>>,
        violation: Violation,
    ) -> Plan {
        Plan {
            stolen: stolen.iter().map(|name| self.name(name)).collect(),
            stolen_derived: Vec::new(),
            entries: Vec::new(),
            actions: actions.into(),
            pauses: Vec::new(),
            violation,
        }
    }

    pub fn replay(&self, plan: &Plan) -> Result<Attack, Refusal> {
        replay(&self.model(), &self.0.sources, plan)
    }

    /// The texts of the steps, one on each line.
    #[track_caller]
    pub fn story(&self, stolen: &[&str], actions: impl Into<Vec<Action>>, it: Violation) -> String {
        let attack = self.replay(&self.plan(stolen, actions, it)).unwrap();
        Vec::from_iter(attack.steps.into_iter().map(|step| step.text)).join("\n")
    }

    #[track_caller]
    pub fn refusal(
        &self,
        stolen: &[&str],
        actions: impl Into<Vec<Action>>,
        it: Violation,
    ) -> Refusal {
        self.replay(&self.plan(stolen, actions, it)).unwrap_err()
    }

    /// The corrupt names, as `split` reads them.
    pub fn closure(&self, stolen: &[&str]) -> Option<String> {
        let (model, stolen) = (self.model(), Vec::from_iter(stolen.iter().map(|it| self.name(it))));
        let written = |name: &Name| {
            let indices = Vec::from_iter(name.indices.iter().map(u32::to_string)).join(",");
            format!("{}<{indices}>", model.program.member(name.id).path).replace("<>", "")
        };
        Some(Vec::from_iter(Corruption::of(&model, &stolen, false)?.names().map(written)).join(" "))
    }
}

pub fn output(run: RunId, number: usize) -> Recipe {
    Recipe::Output { run, number }
}

pub fn bytes(bytes: impl AsRef<[u8]>) -> Recipe {
    Recipe::Bytes(bytes.as_ref().into())
}

pub fn own(id: u32) -> Recipe {
    Recipe::Fresh { id, length: 32 }
}

pub fn apply(primitive: Primitive, args: impl Into<Vec<Recipe>>) -> Recipe {
    Recipe::Apply(primitive, args.into())
}

/// The first 32 bytes of the stream.
pub fn kdf(inputs: [Recipe; 3]) -> Recipe {
    apply(Primitive::Kdf { offset: 0, length: 32 }, inputs)
}

pub fn deliver(run: RunId, message: Recipe) -> Action {
    Action::Deliver { run, message }
}
