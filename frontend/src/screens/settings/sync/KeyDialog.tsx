import { useState } from "react";

import { call, expandHome } from "../../../engine/commands";
import { useAction } from "../../../engine/queries";
import { FormDialog } from "../../../ui/FormDialog";
import { isTarget, KeyField, TargetField } from "./Fields";

/** Joining the present target again only gives this machine the key. */
export function KeyDialog({ shown, onClose }: { shown: string; onClose: () => void }) {
  const [target, setTarget] = useState(shown);
  const [key, setKey] = useState("");
  const join = useAction(
    async () => {
      const request = {
        target: await expandHome(target.trim()),
        key: key.trim(),
        projects: null,
        conversations: false,
      };
      return call("sync.start", request, null);
    },
    { showsError: true, onSuccess: onClose },
  );
  return (
    <FormDialog
      title="Enter the sync key"
      description="What travels stays as you chose it. If a password in the target is masked, write it out."
      action={join.isPending ? "Syncing…" : "Use this key"}
      disabled={!key.trim() || !isTarget(target) || join.isPending}
      error={join.error}
      onSubmit={join.mutate}
      onClose={onClose}
    >
      <KeyField value={key} onChange={setKey} />
      <TargetField value={target} onChange={setTarget} />
    </FormDialog>
  );
}
