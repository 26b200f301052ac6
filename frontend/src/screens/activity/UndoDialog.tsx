import { useQuery } from "@tanstack/react-query";
import { toast } from "sonner";

import type { UndoReport } from "../../bindings";
import { call } from "../../engine/commands";
import { useChange } from "../../engine/queries";
import { count, label } from "../../text/format";
import { FormDialog } from "../../ui/FormDialog";
import { Pane } from "../../ui/Layout";
import { Literal } from "../../ui/Literal";
import { Loading } from "../../ui/States";

const MOST_LISTED = 300;

interface Props {
  project: string;
  /** `null` for the latest call that has something to undo. */
  receiptId: string | null;
  onClose: () => void;
}

export function UndoDialog({ project, receiptId, onClose }: Props) {
  // Fetched once, so that the call which is undone is the one that was previewed.
  const {
    data: preview,
    error,
    isPending,
  } = useQuery({
    queryKey: ["undo.preview", project, receiptId],
    queryFn: () => call("undo.run", { receipt_id: receiptId, apply: false }, project),
    staleTime: "static",
    gcTime: 0,
  });
  const undo = useChange("undo.run", project, {
    showsError: true,
    onSuccess: ({ changes, skipped }) => {
      toast(`Undone: ${count(changes.length, "change")}`, { description: skipped.join(" ") });
      onClose();
    },
  });

  return (
    <FormDialog
      title="Undo a call"
      description="Nothing changes until you confirm. An undo can itself be undone."
      action={error ? undefined : "Undo"}
      disabled={!preview?.changes.length || undo.isPending}
      error={error ?? undo.error}
      onSubmit={() => preview && undo.mutate({ receipt_id: preview.receipt_id, apply: true })}
      onClose={onClose}
    >
      {isPending && <Loading />}
      {preview && <Preview report={preview} />}
    </FormDialog>
  );
}

function Preview({ report: { summary, changes, skipped } }: { report: UndoReport }) {
  const listed = changes.toSorted((a, b) => Number(b.changed_since) - Number(a.changed_since)).slice(0, MOST_LISTED);
  return (
    <>
      <pre className="note">
        <span>
          <Literal text={summary} />
        </span>
      </pre>
      {changes.length === 0 ? (
        <p className="muted">Everything is already as it was before this call.</p>
      ) : (
        <Pane label="Changes" className="undo-changes">
          {listed.map(({ action, target, changed_since }) => (
            <div key={target} className="row">
              <span className={`verdict ${action === "remove" ? "bad" : "good"}`}>{label(action)}</span>
              <code className="grow">
                <Literal text={target} />
              </code>
              {changed_since && <small className="text-warn">Changed since; saved first</small>}
            </div>
          ))}
          {changes.length > MOST_LISTED && <p className="muted">And {count(changes.length - MOST_LISTED, "other")}.</p>}
        </Pane>
      )}
      {skipped.map((reason) => (
        <p key={reason} className="note warn">
          <span>
            <Literal text={reason} />
          </span>
        </p>
      ))}
    </>
  );
}
