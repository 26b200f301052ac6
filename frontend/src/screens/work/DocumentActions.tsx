import { Pencil, Terminal, Wrench } from "lucide-react";
import { useState } from "react";
import { toast } from "sonner";

import type { Document, DocumentStatus } from "../../bindings";
import { call } from "../../engine/commands";
import { useCheckedSave } from "../../engine/useCheckedSave";
import { useCheckout, useCheckoutChange } from "../../shell/checkout";
import { Button } from "../../ui/Button";
import { ChangedElsewhere } from "../../ui/ChangedElsewhere";
import { ChecksDialog } from "./ChecksDialog";
import { STATUSES, statusName } from "./statuses";
import { TextDialog } from "./TextDialog";

export function DocumentActions({ project, document }: { project: string; document: Document }) {
  const { id, kind, status, next, checks } = document;
  const [dialog, setDialog] = useState<DocumentStatus | "note" | "checks">();
  const onClose = () => setDialog(undefined);
  return (
    <>
      <div className="row wrap">
        {next
          .filter((target) => target !== "verified")
          .map((target) => (
            <Button key={target} onClick={() => setDialog(target)}>
              {STATUSES[target].move}
            </Button>
          ))}
        <Button tone="quiet" icon={Pencil} onClick={() => setDialog("note")}>
          Add a note
        </Button>
        {(kind === "ticket" || checks.length > 0) && (
          <Button tone="quiet" icon={Wrench} onClick={() => setDialog("checks")}>
            Mend the checks
          </Button>
        )}
      </div>
      {next.includes("verified") && (
        <p className="note">
          <Terminal aria-hidden size={15} />
          <span>
            To verify it, run its checks from your own terminal:
            <code className="block select-all">taffrail doc set {id} verified</code>
          </span>
        </p>
      )}
      {dialog === "note" ? (
        <NoteDialog project={project} id={id} onClose={onClose} />
      ) : dialog === "checks" ? (
        <ChecksDialog project={project} document={document} onClose={onClose} />
      ) : (
        dialog && <MoveDialog project={project} id={id} from={status} to={dialog} onClose={onClose} />
      )}
    </>
  );
}

interface DialogProps {
  project: string;
  id: string;
  onClose: () => void;
}

function MoveDialog({ project, id, from, to, onClose }: DialogProps & Record<"from" | "to", DocumentStatus>) {
  const checkout = useCheckout();
  const move = useCheckedSave({
    opened: from,
    read: async () => (await call("documents.get", { id }, project, checkout)).status,
    save: (reason: string) =>
      call("documents.move", { id, status: to, reason: reason || undefined, author: "person" }, project, checkout),
    onSaved: ({ notes }) => {
      if (notes.length > 0) toast(`Moved ${id}`, { description: notes.join(" ") });
      onClose();
    },
  });
  return (
    <TextDialog
      title={`Move ${id}`}
      description={`From “${statusName(move.value)}” to “${statusName(to)}”. The move is written in its log.`}
      field="Reason"
      action={STATUSES[to].move}
      danger={to === "abandoned"}
      change={move}
      disabled={move.disabled}
      onSubmit={move.mutate}
      onClose={onClose}
    >
      <ChangedElsewhere save={move} consent="Move it anyway">
        <p>{statusName(move.value)}</p>
      </ChangedElsewhere>
    </TextDialog>
  );
}

function NoteDialog({ project, id, onClose }: DialogProps) {
  const append = useCheckoutChange("documents.append", project, { showsError: true, onSuccess: onClose });
  return (
    <TextDialog
      title={`Add a note to ${id}`}
      description="It goes at the end of the log, where the agent reads it."
      field="Note"
      required
      action="Add to the log"
      change={append}
      onSubmit={(text) => append.mutate({ id, text })}
      onClose={onClose}
    />
  );
}
