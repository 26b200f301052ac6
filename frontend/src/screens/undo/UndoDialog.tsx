import "./undo.css";

import { useQuery } from "@tanstack/react-query";
import { useMemo, useState } from "react";
import { toast } from "sonner";

import type { Undo } from "../../bindings";
import { call } from "../../engine/commands";
import { callQuery, useAction } from "../../engine/queries";
import { checkoutOfStep, CheckoutPicker, useCheckout } from "../../shell/checkout";
import { useQueryValue } from "../../shell/route";
import { FormDialog } from "../../ui/FormDialog";
import { Literal } from "../../ui/Literal";
import { Loading } from "../../ui/States";
import { splitSkipped } from "./beyondFiles";
import { ChangeChoice } from "./ChangeChoice";
import { type Outcome, outcomeOf, scopeOf, type Ticked, tickedAtFirst } from "./choice";
import { leftSentence, OutcomeDialog, outcomeTitle } from "./OutcomeDialog";
import { Pushes } from "./Pushes";
import { Skipped } from "./Skipped";
import { closeUndo, type Way, wayNamed } from "./ways";

/** Open while the address names something to undo. */
export function UndoDialog({ project }: { project: string }) {
  const id = useQueryValue("undo");
  const way = useQueryValue("way");
  const only = useQueryValue("only");
  const checkout = useCheckout();
  if (!id) return null;
  return (
    <Preview
      key={JSON.stringify([id, way, only, checkout])}
      project={project}
      receiptId={id === "latest" ? null : id}
      way={wayNamed(way)}
      only={only ? [only] : []}
    />
  );
}

interface Props {
  project: string;
  /** `null` for the latest call that has something to undo. */
  receiptId: string | null;
  way: Way;
  only: string[];
}

function Preview({ project, receiptId, way: { span, title, action }, only }: Props) {
  const shown = useCheckout();
  const asked: Undo = { receipt_id: receiptId, span, moment: null, only, overwrite: [], diffs: true, apply: false };
  // Fetched once, so that the call which is undone is the one that was previewed.
  const { data, error, isPending } = useQuery({
    queryKey: ["undo.preview", project, asked, shown],
    queryFn: async () => {
      // A named step is undone where it was taken, whatever has become of the checkout on screen.
      const checkout = receiptId === null ? shown : await checkoutOfStep(project, receiptId);
      return { checkout, preview: await call("undo.run", asked, project, checkout) };
    },
    staleTime: "static",
    gcTime: 0,
  });
  const { checkout, preview } = data ?? {};
  const previewed = { ...asked, receipt_id: preview?.receipt_id ?? null };
  // Changes that were made outside an agent have no receipt.
  const place = useQuery({
    ...callQuery("receipts.get", { id: previewed.receipt_id }, project),
    enabled: preview !== undefined,
    staleTime: "static",
  }).data?.place;
  const changes = useMemo(() => preview?.changes ?? [], [preview]);
  const [picked, setPicked] = useState<Ticked>();
  const ticked = useMemo(() => picked ?? tickedAtFirst(changes), [picked, changes]);
  const scope = scopeOf(changes, ticked, only);
  const skipped = splitSkipped(preview?.skipped ?? []);

  const [outcome, setOutcome] = useState<Outcome>();
  const undo = useAction((params: Undo) => call("undo.run", params, project, checkout), {
    showsError: true,
    onSuccess: (report) => {
      const done = outcomeOf(changes, ticked, report);
      // A toast fades, so it tells only of an undo that did all that was expected.
      if (done.kept.length > 0 || done.skipped.length > 0) {
        setOutcome(done);
      } else {
        toast(outcomeTitle(done), { description: leftSentence(done) });
        closeUndo();
      }
    },
  });

  if (outcome) return <OutcomeDialog outcome={outcome} onClose={closeUndo} />;
  return (
    <FormDialog
      wide
      title={title}
      description="Nothing changes until you confirm. An undo can itself be undone."
      action={error ? undefined : action}
      disabled={!scope || undo.isPending}
      busy={undo.isPending}
      error={error ?? undo.error}
      onSubmit={() => scope && undo.mutate({ ...previewed, ...scope, diffs: false, apply: true })}
      onClose={closeUndo}
    >
      {receiptId === null && <CheckoutPicker />}
      {isPending && <Loading />}
      {preview && (
        <>
          <pre className="note">
            <span>
              <Literal text={preview.summary} />
            </span>
          </pre>
          {place && (
            <p className="muted">
              In{" "}
              <code>
                <Literal text={place.worktree} />
              </code>
            </p>
          )}
          <Pushes pushes={skipped.pushes} />
          <Skipped title="Cannot be put back" lines={skipped.others} />
          {changes.length > 0 ? (
            <ChangeChoice
              project={project}
              checkout={checkout}
              previewed={previewed}
              changes={changes}
              ticked={ticked}
              disabled={undo.isPending}
              onChange={setPicked}
            />
          ) : (
            <p className="muted">
              {preview.skipped.length > 0 ? "There is nothing else to put back." : "Everything is already as it was."}
            </p>
          )}
        </>
      )}
    </FormDialog>
  );
}
