//! What the check of one snapshot has found so far, and the notifications that tell the client.

use std::collections::{BTreeMap, BTreeSet};
use std::time::{Duration, Instant};

use lsp_server::Notification;
use owl_check::{DefReport, Event};
use owl_diagnostics::{Diagnostic, Severity, render};
use owl_json::{CheckFinished, CheckProgress, CheckSubject};
use owl_resolve::Project;
use owl_resolve::ir::MemberId;
use serde_json::{Value, json};

use crate::protocol;
use crate::workspace::{Snapshot, Workspace};

/// Most checks end this soon. A client that first drew their defs as under way would only be late
/// with the result.
const QUICK_CHECK: Duration = Duration::from_millis(40);

pub enum News {
    Def(DefReport),
    Diagnostic(Box<Diagnostic>),
    /// The unit's outcome is in the snapshot.
    Finished,
}

/// Checks each unit in turn. `tell` gets the unit's position.
pub fn check(snapshot: &Snapshot, tell: impl Fn(usize, News) + Sync) {
    for (position, unit) in snapshot.units_to_check().iter().enumerate() {
        let outcome = owl_report::check(&unit.project, &snapshot.options(), &|event| match event {
            Event::Def(report) => tell(position, News::Def(report.clone())),
            Event::Diagnostic(diagnostic) => {
                tell(position, News::Diagnostic(Box::new(diagnostic.clone())))
            }
            Event::Goal(_) | Event::Debug(..) | Event::Question(_) => {}
        });
        if snapshot.is_overtaken() {
            return;
        }
        unit.outcome.get_or_init(|| outcome);
        tell(position, News::Finished);
    }
}

#[derive(Default)]
pub struct Progress {
    /// By unit.
    found: BTreeMap<usize, Vec<Diagnostic>>,
    /// Of the first unit.
    defs: BTreeMap<MemberId, DefReport>,
    started: Option<Instant>,
    finished: usize,
    untold: Untold,
    /// The documents for which the client holds diagnostics. It outlasts a snapshot.
    marked: BTreeSet<String>,
}

#[derive(Default)]
struct Untold {
    diagnostics: bool,
    progress: bool,
    outcome: bool,
}

impl Progress {
    /// The old diagnostics stand until there are new ones, so that they do not flicker.
    pub fn restart(&mut self, snapshot: &Snapshot) {
        *self = Self {
            marked: std::mem::take(&mut self.marked),
            started: Some(Instant::now()),
            ..Self::default()
        };
        self.untold.diagnostics = snapshot.units.is_empty();
    }

    pub fn is_finished(&self, snapshot: &Snapshot) -> bool {
        self.finished == snapshot.units_to_check().len()
    }

    /// How much longer what is untold may be held back.
    pub fn can_wait(&self) -> Duration {
        let started = self.started.filter(|_| !self.untold.diagnostics);
        started.map_or(Duration::ZERO, |started| QUICK_CHECK.saturating_sub(started.elapsed()))
    }

    pub fn diagnostics<'a>(&'a self, snapshot: &'a Snapshot, unit: usize) -> &'a [Diagnostic] {
        let whole = snapshot.units[unit].outcome.get().map(|outcome| &outcome.diagnostics);
        whole.or(self.found.get(&unit)).map_or(&[], Vec::as_slice)
    }

    pub fn note(&mut self, unit: usize, news: News) {
        self.untold.progress |= unit == 0;
        match news {
            News::Def(report) => self.defs.extend((unit == 0).then_some((report.id, report))),
            News::Diagnostic(diagnostic) => {
                self.found.entry(unit).or_default().push(*diagnostic);
                self.untold.diagnostics = true;
            }
            News::Finished => {
                self.finished += 1;
                self.untold.diagnostics = true;
                self.untold.outcome |= unit == 0;
            }
        }
    }

    /// Everything since the last call, in as few notifications as will do.
    pub fn notifications(&mut self, snapshot: &Snapshot) -> Vec<Notification> {
        let untold = std::mem::take(&mut self.untold);
        let mut notifications =
            if untold.diagnostics { self.publish(snapshot) } else { Vec::new() };
        let Some(first) = snapshot.units.first() else { return notifications };
        let (sources, workspace) = (&first.project.sources, &snapshot.workspace);
        let subject = || CheckSubject {
            versions: workspace.versions(),
            entry: first.project.entry.as_ref().map(|entry| workspace.uri(entry)),
            files: sources.files().map(|(_, file)| workspace.uri(&file.path)).collect(),
        };
        if let Some(outcome) = first.outcome.get().filter(|_| untold.outcome) {
            let params = CheckFinished {
                subject: subject(),
                result: owl_report::json::check(outcome, sources),
            };
            notifications.push(Notification::new("owl/checked".into(), params));
        } else if untold.progress {
            let params = CheckProgress {
                subject: subject(),
                defs: self
                    .defs
                    .values()
                    .map(|report| owl_report::json::def(report, sources))
                    .collect(),
                diagnostics: self
                    .found
                    .get(&0)
                    .map(|found| render::report(found, sources).diagnostics),
            };
            notifications.push(Notification::new("owl/progress".into(), params));
        }
        notifications
    }

    fn publish(&mut self, snapshot: &Snapshot) -> Vec<Notification> {
        let workspace = &snapshot.workspace;
        let open = workspace.documents.values().map(|(uri, _)| uri.clone());
        let stale = std::mem::take(&mut self.marked).into_iter();
        let mut by_uri: BTreeMap<_, _> = open.chain(stale).map(|uri| (uri, Vec::new())).collect();
        for (position, unit) in snapshot.units.iter().enumerate() {
            for diagnostic in self.diagnostics(snapshot, position) {
                let list = by_uri
                    .entry(workspace.uri(&unit.project.sources.file(diagnostic.span.file).path))
                    .or_default();
                let converted = convert(diagnostic, &unit.project, workspace);
                // Two projects may include the same file.
                if position == 0 || !list.contains(&converted) {
                    list.push(converted);
                }
            }
        }
        self.marked = by_uri
            .iter()
            .filter(|(_, list)| !list.is_empty())
            .map(|(uri, _)| uri.clone())
            .collect();
        let notify = |(uri, diagnostics): (String, Vec<Value>)| {
            let mut params = json!({"uri": uri, "diagnostics": diagnostics});
            if let Some((_, version)) = workspace.documents.get(&protocol::path_of(&uri)) {
                params["version"] = json!(version);
            }
            Notification::new("textDocument/publishDiagnostics".into(), params)
        };
        by_uri.into_iter().map(notify).collect()
    }
}

fn convert(diagnostic: &Diagnostic, project: &Project, workspace: &Workspace) -> Value {
    let steps = diagnostic.steps.iter();
    let related = steps.map(
        |step| json!({"location": workspace.location(project, step.span), "message": step.message}),
    );
    json!({
        "range": protocol::range(project.sources.file(diagnostic.span.file), diagnostic.span),
        "severity": if diagnostic.severity == Severity::Warning { 2 } else { 1 },
        "code": diagnostic.code,
        "source": "owl",
        "message": render::plain(diagnostic),
        "relatedInformation": related.collect::<Value>(),
    })
}
