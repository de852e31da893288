import type { Schemas } from "./client";

/** A sentence for the user about a failed request. A reply that is not Owlery's comes from a proxy in front of it. */
export function messageIn({ status, headers }: Response, body: unknown): string {
  const isOurs = headers.get("Content-Type") === "application/problem+json";
  const message = isOurs && (body as Partial<Schemas["Problem"]> | undefined)?.message;
  if (message) return message;
  if (status === 413) return "That is too large for this server. Remove some files, and try again.";
  if (status === 429 || status >= 500) return "The server is not answering. Try again in a moment.";
  return "The request did not get through to Owlery. Reload the page, and tell the server's operator if it lasts.";
}
