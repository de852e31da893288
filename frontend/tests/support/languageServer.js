import { spawn } from "node:child_process";
import { EventEmitter, once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { CHECKOUT } from "./server.js";

const OWL = process.env.OWLERY_OWL ?? join(CHECKOUT, ".venv/bin/owl");
const ROOT = "file:///owlery-test-project";

/** A real `owl lsp` with one file in memory, as the IDE has it, and a proof cache of its own. */
export class LanguageServer {
  #cache = mkdtempSync(join(tmpdir(), "owlery-lsp-"));
  #process = spawn(OWL, ["lsp"], { env: { ...process.env, OWL_CACHE_DIR: this.#cache } });
  #events = new EventEmitter();
  #unread = Buffer.alloc(0);
  #nextId = 1;

  async start() {
    this.#process.stdout.on("data", (chunk) => this.#read(chunk));
    await this.request("initialize", { rootUri: ROOT, capabilities: {} });
  }

  async stop() {
    this.#process.stdin.end();
    await once(this.#process, "exit");
    rmSync(this.#cache, { recursive: true });
  }

  request = async (method, params) => {
    const id = this.#nextId++;
    this.#send({ id, method, params });
    const [{ result, error }] = await once(this.#events, String(id));
    if (error) throw new Error(error.message);
    return result;
  };

  /** Makes this the text of main.owl, and gives the outcome of its check. */
  async check(text) {
    const textDocument = { uri: `${ROOT}/main.owl`, version: this.#nextId++, languageId: "owl", text };
    this.#send({ method: "textDocument/didOpen", params: { textDocument } });
    const [{ params }] = await once(this.#events, "owl/checked");
    return params.result;
  }

  #send(message) {
    const body = JSON.stringify({ jsonrpc: "2.0", ...message });
    this.#process.stdin.write(`Content-Length: ${Buffer.byteLength(body)}\r\n\r\n${body}`);
  }

  #read(chunk) {
    this.#unread = Buffer.concat([this.#unread, chunk]);
    const header = /^Content-Length: (\d+)\r\n\r\n/.exec(this.#unread.subarray(0, 40).toString());
    const end = header ? header[0].length + Number(header[1]) : Number.POSITIVE_INFINITY;
    if (this.#unread.length < end) return;
    const message = JSON.parse(this.#unread.subarray(header[0].length, end));
    this.#unread = this.#unread.subarray(end);
    this.#events.emit(message.method ?? String(message.id), message);
    this.#read(Buffer.alloc(0));
  }
}
