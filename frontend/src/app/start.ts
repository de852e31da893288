import { followAddress, followOpenProject } from "../projects/navigation";
import { followNote, openNotes } from "../projects/notes";
import { GUEST, refreshFromStorage, startSaving } from "../projects/saving";
import { adoptOldWork, countUnowned } from "../projects/unowned";
import { messageOf } from "../ui/failures";
import { notify, reportError } from "../ui/toasts";
import { followOwner, lastOwner, loadSession, signIn } from "./session";

function followOtherTabs(): void {
  addEventListener("pageshow", followOwner);
  addEventListener("storage", ({ key }) => {
    followOwner();
    if (key) followNote(key);
    refreshFromStorage();
  });
}

/** Nothing stored is shown until it is known whom the page works for. */
export async function startWorkspace(): Promise<void> {
  const last = lastOwner();
  // For the theme, while the server answers.
  openNotes(last ?? GUEST);
  const { owner, access } = await loadSession();
  openNotes(owner);
  startSaving(owner);
  followOtherTabs();
  followOpenProject();
  if (access) {
    await adoptOldWork(access, last === undefined).catch((error) =>
      reportError(`Some of this browser's projects could not be opened. ${messageOf(error)} Reload to try again.`),
    );
  }
  addEventListener("hashchange", followAddress);
  await followAddress();
  if (access === "none") signIn();
  if (access === "token" && countUnowned() > 0) {
    notify("This browser holds work that belongs to no account. If it is yours, add it under Projects.");
  }
}
