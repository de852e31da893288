import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";

export const CHECKOUT = join(import.meta.dirname, "../../..");
const OWLERY = process.env.OWLERY ?? join(CHECKOUT, ".venv/bin/owlery");

/** A real `owlery serve`, on a free port and a data folder of its own. */
export class Server {
  data = mkdtempSync(join(tmpdir(), "owlery-ide-"));
  url = "";
  process;

  async start(environment = {}) {
    const port = this.url ? new URL(this.url).port : "0";
    const env = { ...process.env, OWLERY_FRONTEND_DIR: join(CHECKOUT, "frontend/dist"), ...environment };
    this.process = spawn(OWLERY, ["serve", "--port", port, "--data", this.data], { env });
    let log = "";
    this.process.stderr.on("data", (chunk) => {
      log = (log + chunk).slice(-4000);
    });
    for await (const line of createInterface(this.process.stdout)) {
      const address = line.match(/http:\/\/127\.0\.0\.1:\d+/);
      if (!address) continue;
      this.url = address[0];
      this.process.stdout.resume();
      return this;
    }
    throw new Error(`owlery serve did not start:\n${log}`);
  }

  async stop() {
    if (this.process.kill("SIGTERM")) await once(this.process, "exit");
  }

  async remove() {
    await this.stop();
    rmSync(this.data, { recursive: true, force: true });
  }

  createToken(owner) {
    return execFileSync(OWLERY, ["token", "create", owner, "--data", this.data], { encoding: "utf8" }).trim();
  }

  revokeToken(token) {
    execFileSync(OWLERY, ["token", "revoke", token.split("_")[1], "--data", this.data]);
  }

  /** The ids of the language servers that descend from this server. */
  languageServers() {
    const table = execFileSync("ps", ["-eo", "pid=,ppid=,args="], { encoding: "utf8" }).trim().split("\n");
    const rows = table.map((row) => row.trim().split(/\s+/));
    const below = (parent) => rows.filter(([, ppid]) => ppid === parent).flatMap((row) => [row, ...below(row[0])]);
    return below(String(this.process.pid))
      .filter(([, , program, command]) => program.endsWith("owl") && command === "lsp")
      .map(([pid]) => Number(pid));
  }
}
