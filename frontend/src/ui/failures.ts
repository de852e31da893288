import { TomlError } from "smol-toml";

/** A failure whose message is written for the user: a plain sentence that says what to do. */
export class Refusal extends Error {}

const UNEXPECTED =
  "Something went wrong in the page. Try again, and reload if it happens again. The browser's console has the cause.";

/** What the browser's own exceptions mean to a user, by their name. */
const FROM_THE_BROWSER = new Map([
  ["QuotaExceededError", "This browser's storage is full. Export and delete a project that you no longer need."],
  ["SecurityError", "This browser blocks storage for the page. Allow cookies and site data for it, and reload."],
  ["NotAllowedError", "The browser did not allow that. Check the permissions that it gives this site."],
  ["NotFoundError", "The file could not be read. Choose a file that is still there, and not a folder."],
  ["NotReadableError", "The file could not be read. Check that you may open it, and choose it again."],
  ["TimeoutError", "The server took too long to answer. Try again in a moment."],
]);

/** A sentence for the user. The text of any exception but a `Refusal` is for programmers, and goes to the console. */
export function messageOf(error: unknown): string {
  if (typeof error === "string") return error;
  if (error instanceof Refusal) return error.message;
  if (error instanceof TomlError) return `Mend Owl.toml in the editor first: line ${error.line} is not valid TOML.`;
  console.error(error);
  return (error instanceof DOMException && FROM_THE_BROWSER.get(error.name)) || UNEXPECTED;
}
