import type { ReactNode } from "react";
import { api, call } from "../api/client";
import { Dialog } from "../ui/Dialog";
import { Pending } from "../ui/Empty";
import { Snippet } from "../ui/Snippet";
import { useLoaded } from "../ui/useLoaded";
import { currentProject } from "./store";

export function ShareDialog(): ReactNode {
  const { id, name, files } = currentProject();
  const share = useLoaded(id, () => call(api.POST("/api/v1/shares", { body: { name, files } })));
  return (
    <Dialog title="Share a snapshot" width={560}>
      <p>Anyone with this link gets their own copy of the project as it is now. Later edits do not change it.</p>
      {share.value ? (
        <Snippet label="link" text={`${location.origin}/#/s/${share.value.id}`} />
      ) : (
        <Pending loaded={share} />
      )}
    </Dialog>
  );
}
