import { Refusal } from "../ui/failures";

interface Incoming {
  id?: number | string;
  method?: string;
  params?: unknown;
  result?: unknown;
  error?: { code: number; message: string };
}

/** The codes with which a server drops a request that an edit has overtaken. */
const OVERTAKEN = [-32800, -32801, -32802];
/** The code of a refusal in words for the user. The other errors are faults of the page or the server. */
const REFUSED = -32803;

/** JSON-RPC on one WebSocket, one message to a frame. A request that can no longer be answered gives `null`. */
export class Connection {
  readonly #socket: WebSocket;
  readonly #waiting = new Map<Incoming["id"], PromiseWithResolvers<unknown>>();
  #nextId = 1;

  constructor(socket: WebSocket, onNotification: (method: string, params: unknown) => void) {
    this.#socket = socket;
    socket.addEventListener("message", (event: MessageEvent<string>) => {
      const { id, method, params, result, error }: Incoming = JSON.parse(event.data);
      if (method !== undefined) {
        onNotification(method, params);
        if (id !== undefined) this.#send({ id, result: null });
        return;
      }
      const waiting = this.#waiting.get(id);
      this.#waiting.delete(id);
      if (error?.code === REFUSED) waiting?.reject(new Refusal(error.message));
      else if (error && !OVERTAKEN.includes(error.code)) waiting?.reject(new Error(error.message));
      else waiting?.resolve(result ?? null);
    });
    socket.addEventListener("close", () => {
      for (const waiting of this.#waiting.values()) waiting.resolve(null);
    });
  }

  notify(method: string, params: unknown): void {
    this.#send({ method, params });
  }

  async request<Result>(method: string, params: unknown): Promise<Result | null> {
    const id = this.#nextId++;
    if (!this.#send({ id, method, params })) return null;
    const waiting = Promise.withResolvers<unknown>();
    this.#waiting.set(id, waiting);
    return (await waiting.promise) as Result | null;
  }

  #send(message: Incoming): boolean {
    if (this.#socket.readyState !== WebSocket.OPEN) return false;
    this.#socket.send(JSON.stringify({ jsonrpc: "2.0", ...message }));
    return true;
  }
}
