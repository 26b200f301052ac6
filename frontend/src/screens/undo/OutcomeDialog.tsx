import { count, number } from "../../text/format";
import { FormDialog } from "../../ui/FormDialog";
import { splitSkipped } from "./beyondFiles";
import type { Outcome } from "./choice";
import { Pushes } from "./Pushes";
import { Skipped } from "./Skipped";

export function outcomeTitle({ changes, kept, skipped }: Outcome): string {
  if (changes.length === 0) return "Nothing was undone";
  return `${kept.length + skipped.length > 0 ? "Partly undone" : "Undone"}: ${count(changes.length, "change")}`;
}

export function leftSentence({ left }: Outcome): string | undefined {
  return left > 0 ? `Left alone: ${count(left, "change")} that you unticked.` : undefined;
}

/** What an undo did not do. */
export function OutcomeDialog({ outcome, onClose }: { outcome: Outcome; onClose: () => void }) {
  const { kept, skipped, failures } = outcome;
  const { pushes, others } = splitSkipped(skipped);
  return (
    <FormDialog title={outcomeTitle(outcome)} description="These are not as they were before." onClose={onClose}>
      <Skipped title="Kept, because someone else has changed them since" lines={kept} />
      <Skipped
        title={failures > 0 ? `Not put back, of which ${number(failures)} failed while restoring` : "Not put back"}
        tone={failures > 0 ? "bad" : "warn"}
        lines={others}
      />
      <Pushes pushes={pushes} />
      {outcome.left > 0 && <p className="muted">{leftSentence(outcome)}</p>}
    </FormDialog>
  );
}
