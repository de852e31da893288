import createClient from "openapi-fetch";
import { Refusal } from "../ui/failures";
import { messageIn } from "./problems";
import type { components as toolchain } from "./reports";
import type { components, paths } from "./schema";

export type Schemas = components["schemas"];
/** What the toolchain prints: in artifacts, and as the language server's own messages. */
export type Reports = toolchain["schemas"];
export type Job = Schemas["Job"];
export type Diagnostic = Schemas["Diagnostic"];
export type Assumption = Reports["Assumption"];
/** A job's assumptions may stand in for the report's own, though they do not say where they end. */
export type CheckReport = Omit<Reports["CheckReport"], "assumptions"> & { assumptions: Assumption[] };

export const api = createClient<paths>();

/** Names the owner in each request, so that the server refuses it if the cookie has become another's. */
export function actFor(owner: string, onReply: (request: Request, response: Response) => unknown): void {
  api.use({
    onRequest: ({ request }) => void request.headers.set("Owlery-Owner", owner),
    onResponse({ request, response, schemaPath }) {
      if (schemaPath !== "/api/v1/session") onReply(request, response);
    },
  });
}

export class ApiError extends Refusal {
  /** The HTTP status, or 0 if the server did not answer. */
  readonly status: number;

  constructor(status: number, message: string) {
    super(message);
    this.status = status;
  }

  get transient(): boolean {
    return this.status === 0 || this.status === 429 || this.status >= 500;
  }
}

export const hasStatus = (error: unknown, status: number): boolean =>
  error instanceof ApiError && error.status === status;

/** The body of a good reply. Any other outcome is thrown, as a sentence for the user. */
export async function call<Body>(
  request: Promise<{ data?: Body; error?: unknown; response: Response }>,
): Promise<Body> {
  const { data, error, response } = await request.catch(() => {
    throw new ApiError(0, "The server cannot be reached. Check your connection.");
  });
  if (response.ok) return data as Body;
  throw new ApiError(response.status, messageIn(response, error));
}

export const artifactUrl = (job: string, name: string): string => `/api/v1/jobs/${job}/artifacts/${name}`;
