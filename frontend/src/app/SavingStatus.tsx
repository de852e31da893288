import { CloudCheck, CloudOff, HardDrive, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { useStanding } from "../projects/saving";
import { keepOnServer } from "../projects/store";
import { signIn, useSession } from "./session";

function Trouble({ text, action, act }: { text: string; action?: string; act?: () => void }): ReactNode {
  return (
    <>
      <TriangleAlert className="bad" />
      <span className="clip bad" title={text}>
        {text}
      </span>
      {action && (
        <button type="button" className="link" onClick={act}>
          {action}
        </button>
      )}
    </>
  );
}

/** Where the open project's text is, and why it is not on the server. */
export function SavingStatus(): ReactNode {
  const place = useStanding((standing) => standing.place);
  const failure = useStanding((standing) => standing.failure?.message);
  const lapsed = useSession((session) => session.lapsed);
  const local = place === "memory" ? "Not saved yet: this browser's storage is full" : "Saved in this browser";
  if (place === "deleted") return <Trouble text="Deleted elsewhere." action="Keep it" act={keepOnServer} />;
  if (lapsed) return <Trouble text={`${local}. You are no longer signed in.`} action="Sign in again" act={signIn} />;
  if (place === "server")
    return (
      <>
        <CloudCheck /> Saved
      </>
    );
  const text = failure ? `${local}. ${failure}` : local;
  if (place === "memory") return <Trouble text={text} />;
  return (
    <>
      {failure ? <CloudOff className="warn" /> : <HardDrive />}
      <span className="clip" title={failure}>
        {text}
      </span>
    </>
  );
}
