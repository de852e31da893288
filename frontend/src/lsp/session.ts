// Keeps one language server connected, and its documents equal to the project's files.
import { backoffMs } from "../api/backoff";
import type { Reports } from "../api/client";
import { type Files, submitted } from "../projects/files";
import { currentProject, useWorkspace } from "../projects/store";
import { type Capabilities, CLIENT_CAPABILITIES } from "./capabilities";
import { Connection } from "./connection";
import { useLive } from "./live";
import { documentUri, pathOfUri, ROOT } from "./uris";

const DEBOUNCE_MS = 150;
const STOPPED = 1011;
const SIGN_IN = 4401;
const IDLE = 4408;
const CROWDED = 4429;

type Versions = Record<string, number>;

let connection: Connection | undefined;
let sent: Files = {};
let versions: Versions = {};
let nextVersion = 1;
let debounce: number | undefined;
let failures = 0;
let asleep = false;

/** Sends the edits that the server has not seen. Each makes it drop the check under way. */
function flush(): void {
  clearTimeout(debounce);
  if (!connection) return;
  const files = submitted(currentProject().files);
  for (const path of new Set([...Object.keys(sent), ...Object.keys(files)])) {
    const text = files[path];
    if (text === sent[path]) continue;
    const uri = documentUri(path);
    const version = nextVersion++;
    if (text === undefined) {
      delete versions[path];
      connection.notify("textDocument/didClose", { textDocument: { uri } });
      continue;
    }
    versions[path] = version;
    // The benchmark times the wait for a marker from here.
    performance.clearMarks("owlery:sent");
    performance.mark("owlery:sent");
    const languageId = path.endsWith(".toml") ? "toml" : "owl";
    if (path in sent)
      connection.notify("textDocument/didChange", { textDocument: { uri, version }, contentChanges: [{ text }] });
    else connection.notify("textDocument/didOpen", { textDocument: { uri, version, languageId, text } });
  }
  sent = files;
}

/** Asks about the text as it is now. Gives `null` while there is no server. */
export async function request<Result>(method: string, params: unknown): Promise<Result | null> {
  flush();
  return connection?.request<Result>(method, params) ?? null;
}

function isLatest(checked: Versions): boolean {
  const seen = Object.values(checked).sort().join();
  return seen === Object.values(versions).sort().join();
}

function receive(method: string, params: unknown): void {
  if (method !== "owl/progress" && method !== "owl/checked") return;
  const news = params as Reports["CheckProgress" | "CheckFinished"];
  if (!isLatest(news.versions)) return;
  const reached = news.files.map(pathOfUri);
  const entry = news.entry === null ? undefined : pathOfUri(news.entry);
  const unreached = Object.keys(sent).filter((path) => !reached.includes(path));
  if ("defs" in news) {
    useLive.setState({ entry, unreached, progress: { files: sent, defs: news.defs } });
    // Until the check ends, finding nothing says nothing: the older problems stay, marked stale.
    if (news.diagnostics?.length) useLive.setState({ diagnostics: { files: sent, found: news.diagnostics } });
    return;
  }
  const { result } = news;
  failures = 0;
  useLive.setState({
    entry,
    unreached,
    checked: { files: sent, entry, result },
    diagnostics: { files: sent, found: result.diagnostics },
    progress: result.report.defs.length ? { files: sent, defs: result.report.defs } : undefined,
  });
}

function connect(): void {
  asleep = false;
  const socket = new WebSocket("/api/v1/lsp");
  const opened = new Connection(socket, receive);
  socket.addEventListener("open", async () => {
    const params = { processId: null, rootUri: ROOT, capabilities: CLIENT_CAPABILITIES };
    const reply = await opened.request<{ capabilities: Capabilities }>("initialize", params);
    if (!reply) return;
    opened.notify("initialized", {});
    [connection, sent, versions] = [opened, {}, {}];
    flush();
    useLive.setState({ online: true, capabilities: reply.capabilities });
  });
  socket.addEventListener("close", ({ code, reason }) => {
    connection = undefined;
    asleep = code === IDLE;
    const reasons: Record<number, string> = {
      [STOPPED]: `Live check: ${reason} Reconnecting…`,
      [SIGN_IN]: "Sign in to check as you type",
      [IDLE]: "Resting until you return",
      [CROWDED]: "The server is busy; trying again",
    };
    useLive.setState({ online: false, capabilities: undefined, absence: reasons[code] ?? "Reconnecting…" });
    if (code !== IDLE && code !== SIGN_IN) setTimeout(connect, backoffMs(failures++));
  });
}

function wake(): void {
  if (asleep) connect();
}

export function startLanguageServer(): void {
  for (const activity of ["keydown", "pointerdown"]) addEventListener(activity, wake, { capture: true });
  useWorkspace.subscribe(({ project }, before) => {
    if (project.files === before.project.files) return;
    wake();
    clearTimeout(debounce);
    debounce = setTimeout(flush, project.id === before.project.id ? DEBOUNCE_MS : 0);
  });
  connect();
}
