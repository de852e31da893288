// Whom this tab works for. That never changes: when another user signs in, every tab loads afresh.
import { create } from "zustand";
import { ApiError, actFor, api, call, type Schemas } from "../api/client";
import { browserStorage } from "../projects/browserStorage";
import { unreachedAddress } from "../projects/navigation";
import { GUEST, stopSaving } from "../projects/saving";
import { takeAlong } from "../projects/unowned";
import { ask } from "../ui/ask";
import { reportError } from "../ui/toasts";

/** Who was last known to be signed in. Tabs learn from it of a change. */
const OWNER = "owlery.owner";
const PATIENCE_MS = 3000;
const NEEDS_A_TOKEN = "This server needs a token. Its operator makes one with: owlery token create NAME";

interface Session {
  owner: string;
  /** Unknown until the server has answered. */
  access?: Schemas["Session"]["access"];
  /** The server no longer takes this tab for its owner's, since the token was revoked or the cookie has gone. */
  lapsed: boolean;
}

export const useSession = create<Session>(() => ({ owner: GUEST, lapsed: false }));

export const lastOwner = (): string | undefined => browserStorage.get(OWNER);

const fetchSession = (signal?: AbortSignal): Promise<Schemas["Session"]> =>
  call(api.GET("/api/v1/session", { signal }));

function reloadAt(hash: string): void {
  history.replaceState(null, "", `/${hash}`);
  location.reload();
}

function becomeOwner(owner: string, hash = ""): void {
  if (owner !== useSession.getState().owner) stopSaving();
  browserStorage.set(OWNER, owner);
  reloadAt(hash);
}

/** Leaves, if another tab has signed in or out. */
export function followOwner(): void {
  const owner = lastOwner();
  if (owner !== undefined && owner !== useSession.getState().owner) becomeOwner(owner);
}

async function checkSession(): Promise<void> {
  const { access, owner } = await fetchSession();
  const isOurs = (owner ?? GUEST) === useSession.getState().owner;
  if (owner && !isOurs) return becomeOwner(owner);
  if (!isOurs && !useSession.getState().lapsed) {
    reportError("You are no longer signed in. Your changes wait in this browser until you sign in again.");
  }
  useSession.setState({ access, lapsed: !isOurs });
}

/** A dialog would take the keyboard from someone who is typing, so only what the user asked for opens one. */
async function onReply({ method }: Request, { status }: Response): Promise<void> {
  const isRefused = status === 401;
  const { access, lapsed } = useSession.getState();
  if (!isRefused && !lapsed && access) return;
  await Promise.allSettled([checkSession()]);
  if (isRefused && (method === "POST" || method === "DELETE")) {
    askForToken(`That was not done, because you are not signed in. ${NEEDS_A_TOKEN}`);
  }
}

/** With the server away, the last owner goes on. Requests name the owner, so the server refuses a wrong guess. */
export async function loadSession(): Promise<Session> {
  const last = lastOwner();
  try {
    const { access, owner } = await fetchSession(last === undefined ? undefined : AbortSignal.timeout(PATIENCE_MS));
    useSession.setState({ access, owner: owner ?? GUEST });
  } catch (error) {
    if (last === undefined || !(error instanceof ApiError && error.transient)) throw error;
    useSession.setState({ owner: last });
  }
  const session = useSession.getState();
  if (!browserStorage.set(OWNER, session.owner)) browserStorage.remove(OWNER);
  actFor(session.owner, onReply);
  return session;
}

/** Where the page goes on for someone who has just signed in. */
function addressFor(owner: string): string {
  const before = useSession.getState().owner;
  if (before !== GUEST) return owner === before ? location.hash : "";
  return takeAlong(owner) ? location.hash : unreachedAddress();
}

function askForToken(warning: string): void {
  ask({
    title: "Sign in",
    warning,
    field: { label: "Token", initial: "", type: "password" },
    action: "Sign in",
    async submit(token) {
      const { owner } = await call(api.POST("/api/v1/session", { body: { token } }));
      if (owner) becomeOwner(owner, addressFor(owner));
    },
  });
}

export const signIn = (): void => askForToken(NEEDS_A_TOKEN);

export async function signOut(): Promise<void> {
  await call(api.DELETE("/api/v1/session"));
  becomeOwner(GUEST);
}
