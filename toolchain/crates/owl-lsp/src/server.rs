//! The main loop.

use std::io::{self, BufRead, Write};
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread::{self, Scope};
use std::time::{Duration, Instant};

use lsp_server::{ErrorCode, Message, Notification, Request, RequestId, Response};
use owl_check::Options;
use owl_syntax::limits::STACK_BYTES;
use serde_json::{Value, json};

use crate::features;
use crate::progress::{self, News, Progress};
use crate::protocol::{self, Answer, Params, refusal};
use crate::workspace::{Snapshot, Workspace};

/// Messages this close together are handled as one batch: one load, one check, one round of
/// notifications.
const BATCH: Duration = Duration::from_millis(1);
const LONGEST_BATCH: Duration = Duration::from_millis(100);
/// By this time after a check, the client has drawn its result and no longer needs the processor.
const LULL: Duration = Duration::from_millis(40);
/// A def with an error takes one solver, and another for each goal that is tried again.
const READY_SOLVERS: usize = 3;

enum Event {
    /// `None` when the client has closed its end.
    Client(io::Result<Option<Message>>),
    Check(Arc<Snapshot>, usize, News),
    Answered(RequestId, Answer),
}

/// A request that needs a check or a search.
struct Pending {
    id: RequestId,
    method: String,
    cancel: Arc<AtomicBool>,
    /// Taken when the work starts.
    params: Option<Params>,
}

struct Server<'scope, 'env, W> {
    output: W,
    threads: &'scope Scope<'scope, 'env>,
    events: Sender<Event>,
    workspace: Workspace,
    snapshot: Arc<Snapshot>,
    progress: Progress,
    pending: Vec<Pending>,
}

/// Serves one client until it leaves. Call it on a stack of [`STACK_BYTES`].
pub fn serve(
    mut input: impl BufRead + Send + 'static,
    output: impl Write,
    cache: Option<PathBuf>,
) -> io::Result<()> {
    let (events, inbox) = mpsc::channel();
    let from_client = events.clone();
    thread::spawn(move || {
        let mut is_open = true;
        while is_open {
            let message = Message::read(&mut input);
            is_open =
                matches!(message, Ok(Some(_))) & from_client.send(Event::Client(message)).is_ok();
        }
    });
    thread::scope(|threads| {
        let workspace =
            Workspace { options: Options { cache, ..Options::default() }, ..Workspace::default() };
        let (snapshot, progress, pending) = Default::default();
        let mut server = Server { output, threads, events, workspace, snapshot, progress, pending };
        let ended = server.run(&inbox);
        // The scope waits for the checks, which stop their solvers.
        server.snapshot.overtaken.store(true, Ordering::Relaxed);
        server.pending.iter().for_each(|pending| pending.cancel.store(true, Ordering::Relaxed));
        ended
    })
}

impl<'scope, W: Write> Server<'scope, '_, W> {
    fn run(&mut self, inbox: &Receiver<Event>) -> io::Result<()> {
        while let Some(first) = self.next_event(inbox) {
            let deadline = Instant::now() + LONGEST_BATCH;
            let mut next = Some(first);
            while let Some(event) = next {
                if !self.handle(event)? {
                    return Ok(());
                }
                next = (Instant::now() < deadline)
                    .then(|| inbox.recv_timeout(self.patience()).ok())
                    .flatten();
            }
            self.reload();
            for notification in self.progress.notifications(&self.snapshot) {
                self.send(notification)?;
            }
            self.start_pending();
        }
        Ok(())
    }

    /// How long a batch waits for one more event.
    fn patience(&self) -> Duration {
        let has_work = self.snapshot.is_overtaken()
            || self.pending.iter().any(|pending| pending.params.is_some());
        match self.progress.can_wait() {
            _ if has_work => BATCH,
            _ if self.progress.is_finished(&self.snapshot) => Duration::ZERO,
            spare => spare.max(BATCH),
        }
    }

    /// Uses a lull to get solvers ready, since starting one takes longer than most checks.
    fn next_event(&self, inbox: &Receiver<Event>) -> Option<Event> {
        if self.progress.is_finished(&self.snapshot)
            && self.pending.iter().all(|pending| pending.method == features::ATTACK)
            && !self.snapshot.units.is_empty()
        {
            match inbox.recv_timeout(LULL) {
                Ok(event) => return Some(event),
                Err(_) => owl_check::prepare_solvers(&self.workspace.options, READY_SOLVERS),
            }
        }
        inbox.recv().ok()
    }

    /// Whether to go on.
    fn handle(&mut self, event: Event) -> io::Result<bool> {
        match event {
            Event::Client(message) => match message? {
                None => return Ok(false),
                Some(Message::Notification(notification)) if notification.method == "exit" => {
                    return Ok(false);
                }
                Some(Message::Notification(notification)) => self.notified(notification)?,
                Some(Message::Request(request)) => self.requested(request)?,
                Some(Message::Response(_)) => {}
            },
            Event::Check(snapshot, _, _) if snapshot.is_overtaken() => {}
            Event::Check(_, unit, news) => self.progress.note(unit, news),
            Event::Answered(id, answer) => self.settle(|pending| pending.id == id, &answer)?,
        }
        Ok(true)
    }

    fn send(&mut self, message: impl Into<Message>) -> io::Result<()> {
        message.into().write(&mut self.output)
    }

    fn spawn(&self, work: impl FnOnce() + Send + 'scope) {
        thread::Builder::new()
            .stack_size(STACK_BYTES)
            .spawn_scoped(self.threads, work)
            .expect("a thread can be started");
    }

    /// Gives each of these pending requests its answer, and stops the work on it.
    fn settle(&mut self, which: impl Fn(&Pending) -> bool, answer: &Answer) -> io::Result<()> {
        for pending in self.pending.extract_if(.., |pending| which(pending)).collect::<Vec<_>>() {
            pending.cancel.store(true, Ordering::Relaxed);
            self.send(Response { id: pending.id, response_result: answer.clone() })?;
        }
        Ok(())
    }

    fn notified(&mut self, Notification { method, params }: Notification) -> io::Result<()> {
        if method == "$/cancelRequest" {
            let cancelled = Err(refusal(ErrorCode::RequestCanceled, "cancelled"));
            return self.settle(|pending| json!(pending.id) == params["id"], &cancelled);
        }
        let Ok(Params { text_document: document, mut content_changes, .. }) =
            serde_json::from_value(params)
        else {
            return Ok(());
        };
        let path = protocol::path_of(&document.uri);
        match &*method {
            "textDocument/didOpen" | "textDocument/didChange" => {
                let text = content_changes.pop().map_or(document.text, |change| change.text);
                self.workspace.texts.0.insert(path.clone(), text);
                self.workspace.documents.insert(path.clone(), (document.uri, document.version));
                self.workspace.last_edited = path;
            }
            "textDocument/didClose" => {
                self.workspace.texts.0.remove(&path);
                self.workspace.documents.remove(&path);
            }
            // Files that are not open may have changed.
            "textDocument/didSave" | "workspace/didChangeWatchedFiles" => {}
            _ => return Ok(()),
        }
        self.snapshot.overtaken.store(true, Ordering::Relaxed);
        self.settle(|_| true, &Err(refusal(ErrorCode::ContentModified, "the text has changed")))
    }

    /// After an edit, loads the documents afresh and starts their check.
    fn reload(&mut self) {
        if !self.snapshot.is_overtaken() {
            return;
        }
        self.snapshot = Arc::new(Snapshot::of(&self.workspace));
        self.progress.restart(&self.snapshot);
        let (snapshot, events) = (Arc::clone(&self.snapshot), self.events.clone());
        self.spawn(move || {
            progress::check(&snapshot, |unit, news| {
                drop(events.send(Event::Check(Arc::clone(&snapshot), unit, news)))
            });
        });
    }

    fn requested(&mut self, Request { id, method, params }: Request) -> io::Result<()> {
        let answer = match &*method {
            "initialize" => Ok(self.initialize(&params)),
            "shutdown" => Ok(Value::Null),
            _ => match serde_json::from_value::<Params>(params) {
                Ok(params) if features::is_slow(&method) => {
                    // Only the latest place of the pointer or the cursor is still of interest.
                    let superseded = Err(refusal(
                        ErrorCode::RequestCanceled,
                        "a later request replaced this one",
                    ));
                    self.settle(
                        |pending| pending.method == method && method != features::COLOURS,
                        &superseded,
                    )?;
                    self.pending.push(Pending {
                        id,
                        method,
                        cancel: Arc::default(),
                        params: Some(params),
                    });
                    return Ok(());
                }
                Ok(params) => {
                    self.reload();
                    features::answer(&method, &self.snapshot, &params, &self.progress)
                }
                Err(error) => Err(refusal(ErrorCode::InvalidParams, error.to_string())),
            },
        };
        self.send(Response { id, response_result: answer })
    }

    fn initialize(&mut self, params: &Value) -> Value {
        self.workspace.memory_root =
            params["rootUri"].as_str().map(protocol::path_of).filter(|root| !root.exists());
        let client = &params["capabilities"];
        let operations = client["workspace"]["workspaceEdit"]["resourceOperations"].as_array();
        self.workspace.client_creates_files =
            operations.is_some_and(|known| known.contains(&json!("create")));
        json!({
            "capabilities": features::capabilities(client),
            "serverInfo": {"name": "owl", "version": env!("CARGO_PKG_VERSION")},
        })
    }

    /// Colours take a second, slower check. They wait for the first, and for each other, so that
    /// errors come first. A search for an attack waits for the check too.
    fn start_pending(&mut self) {
        let is_checked = self.progress.is_finished(&self.snapshot);
        let mut may_colour = is_checked;
        for position in 0..self.pending.len() {
            let pending = &mut self.pending[position];
            if pending.method == features::COLOURS && !std::mem::take(&mut may_colour)
                || pending.method == features::ATTACK && !is_checked
            {
                continue;
            }
            let Some(params) = pending.params.take() else { continue };
            let (id, method, cancel) =
                (pending.id.clone(), pending.method.clone(), Arc::clone(&pending.cancel));
            let (snapshot, events) = (Arc::clone(&self.snapshot), self.events.clone());
            self.spawn(move || {
                let answer = features::answer_slowly(&method, &snapshot, &params, cancel);
                drop(events.send(Event::Answered(id, answer)));
            });
        }
    }
}
