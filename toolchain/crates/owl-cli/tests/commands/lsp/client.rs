//! An editor, for tests: it talks to a real `owl lsp`.

use std::collections::{BTreeMap, VecDeque};
use std::io::BufReader;
use std::process::{Child, ChildStdout, Stdio};

use lsp_server::{Message, Notification, Request, Response};
use serde_json::{Value, json};

use crate::Folder;

pub struct Client {
    pub folder: Folder,
    pub root: String,
    pub texts: BTreeMap<String, String>,
    pub capabilities: Value,
    server: Child,
    output: BufReader<ChildStdout>,
    unread: VecDeque<Notification>,
    /// The latest version or request id.
    serial: i32,
}

impl Client {
    /// As the browser does it: every file is open, under a root that is on no disk.
    pub fn in_memory(files: &[(&str, &str)]) -> Self {
        let mut client = Self::start(Folder::new(), "absent");
        files.iter().for_each(|(name, text)| client.edit(name, text));
        client
    }

    pub fn start(folder: Folder, root: &str) -> Self {
        let mut server =
            folder.command("lsp").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let output = BufReader::new(server.stdout.take().unwrap());
        let root = format!("file://{}", folder.path(root).display());
        let (texts, capabilities, unread) = Default::default();
        let mut client =
            Self { folder, root, texts, capabilities, server, output, unread, serial: 0 };
        let capabilities =
            json!({"workspace": {"workspaceEdit": {"resourceOperations": ["create"]}}});
        let reply = client
            .request("initialize", json!({"rootUri": client.root, "capabilities": capabilities}));
        client.capabilities = reply.unwrap()["capabilities"].take();
        client.notify("initialized", json!({}));
        client
    }

    pub fn uri(&self, name: &str) -> String {
        format!("{}/{name}", self.root)
    }

    fn send(&mut self, message: impl Into<Message>) {
        message.into().write(self.server.stdin.as_mut().unwrap()).unwrap();
    }

    pub fn notify(&mut self, method: &str, params: Value) {
        self.send(Notification::new(method.into(), params));
    }

    pub fn edit(&mut self, name: &str, text: &str) {
        self.serial += 1;
        let mut params = json!({"textDocument": {"uri": self.uri(name), "version": self.serial}});
        if self.texts.insert(name.into(), text.into()).is_some() {
            params["contentChanges"] = json!([{"text": text}]);
            self.notify("textDocument/didChange", params);
        } else {
            params["textDocument"]["text"] = text.into();
            self.notify("textDocument/didOpen", params);
        }
    }

    fn read(&mut self) -> Option<Response> {
        match Message::read(&mut self.output).unwrap().expect("the server is running") {
            Message::Response(response) => return Some(response),
            Message::Notification(notification) => self.unread.push_back(notification),
            Message::Request(request) => panic!("unexpected {request:?}"),
        }
        None
    }

    pub fn begin(&mut self, method: &str, params: Value) {
        self.serial += 1;
        self.send(Request::new(self.serial.into(), method.into(), params));
    }

    /// The next response; an error as its code and message.
    pub fn response(&mut self) -> Result<Value, String> {
        let response = std::iter::repeat_with(|| self.read()).flatten().next().unwrap();
        response.response_result.map_err(|error| format!("{} {}", error.code, error.message))
    }

    pub fn request(&mut self, method: &str, params: Value) -> Result<Value, String> {
        self.begin(method, params);
        self.response()
    }

    /// The place of the `¦` in `marked`, which without it occurs in the file.
    pub fn place(&self, name: &str, marked: &str) -> Value {
        let text = &self.texts[name];
        let before =
            &text[..text.find(&marked.replace('¦', "")).unwrap() + marked.find('¦').unwrap()];
        let character = before.rsplit('\n').next().unwrap().encode_utf16().count();
        let position = json!({"line": before.matches('\n').count(), "character": character});
        json!({"textDocument": {"uri": self.uri(name)}, "position": position, "range": {"start": position, "end": position}})
    }

    pub fn ask(&mut self, method: &str, marked: &str) -> Value {
        self.request(&format!("textDocument/{method}"), self.place("main.owl", marked)).unwrap()
    }

    pub fn wait_for(&mut self, method: &str, is_wanted: impl Fn(&Value) -> bool) -> Value {
        loop {
            match self.unread.pop_front() {
                Some(next) if next.method == method && is_wanted(&next.params) => {
                    return next.params;
                }
                Some(_) => {}
                None => assert!(self.read().is_none()),
            }
        }
    }

    /// The report on the latest edit, which no request may have followed.
    pub fn checked(&mut self) -> Value {
        let latest = self.serial;
        let is_latest = |params: &Value| {
            params["versions"].as_object().unwrap().values().any(|version| *version == latest)
        };
        self.wait_for("owl/checked", is_latest)["result"].take()
    }

    pub fn apply(&mut self, changes: &Value) {
        for (uri, edits) in changes.as_object().unwrap() {
            let name = uri.strip_prefix(&self.uri("")).unwrap();
            let mut text = self.texts[name].clone();
            let offset = |position: &Value| {
                let [line, character] =
                    ["line", "character"].map(|key| position[key].as_u64().unwrap() as usize);
                let start: usize = text.split_inclusive('\n').take(line).map(str::len).sum();
                let units: Vec<_> = text[start..].encode_utf16().take(character).collect();
                start + String::from_utf16(&units).unwrap().len()
            };
            let edit = |edit: &'_ Value| {
                (
                    offset(&edit["range"]["start"]),
                    (offset(&edit["range"]["end"]), edit["newText"].clone()),
                )
            };
            let edits: BTreeMap<_, _> = edits.as_array().unwrap().iter().map(edit).collect();
            for (start, (end, new)) in edits.into_iter().rev() {
                text.replace_range(start..end, new.as_str().unwrap());
            }
            self.edit(name, &text);
        }
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        drop(self.server.stdin.take());
        std::io::copy(&mut self.output, &mut std::io::sink()).unwrap();
        let status = self.server.wait().unwrap();
        assert!(status.success() || std::thread::panicking(), "{status}");
    }
}
