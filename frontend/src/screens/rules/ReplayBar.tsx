import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { toast } from "sonner";
import { useDebounce } from "use-debounce";

import type { Project, ReplayReport, Rerouted } from "../../bindings";
import { useSaveConfig } from "../../engine/config";
import { Conflict } from "../../engine/conflicts";
import { callQuery } from "../../engine/queries";
import { SeverityMark } from "../../receipt/SeverityMark";
import { shortSummary } from "../../receipt/words";
import { count, day } from "../../text/format";
import { Button } from "../../ui/Button";
import { Pane } from "../../ui/Layout";
import { ErrorNote } from "../../ui/States";
import { replaceDraft, useDraft, useSeen } from "./draft";

const MOST_LISTED = 200;

function summary({ replayed, asked_more: more, asked_less: less }: ReplayReport): string {
  if (replayed === 0) return "There are no past calls to replay this on";
  const parts = [
    more.length > 0 && count(more.length, "more time"),
    less.length > 0 && count(less.length, "fewer time"),
  ];
  return `Would have asked ${parts.filter(Boolean).join(" and ") || "just as often"}, in ${count(replayed, "past call")}`;
}

/** What the unsaved changes would have done, and the way to save them. */
export function ReplayBar({ project }: { project: Project | undefined }) {
  const changes = useDraft();
  const seen = useSeen();
  const [settled] = useDebounce(changes, 250);
  const [listed, setListed] = useState(false);
  const replay = useQuery({
    ...callQuery("guard.replay", { changes: settled }, project?.id ?? null),
    enabled: project !== undefined,
  });
  const save = useSaveConfig({
    showsError: true,
    onError: (error) => error instanceof Conflict && useSeen.setState(error.current),
    onSuccess: () => {
      replaceDraft({});
      toast("Saved. It holds from the next call.");
    },
  });
  const report = settled === changes ? replay.data : undefined;
  const rerouted = report ? report.asked_more.length + report.asked_less.length : 0;

  return (
    <section className="replay stack" aria-label="Unsaved changes">
      {listed && report && rerouted > 0 && (
        <Pane label="Calls that would differ">
          <Calls calls={report.asked_more} verdict="Would ask" tone="warn" />
          <Calls calls={report.asked_less} verdict="Would not ask" tone="good" />
        </Pane>
      )}
      <ErrorNote error={save.error ?? replay.error} />
      <div className="row">
        <strong role="status">
          {report ? summary(report) : project && !replay.error ? "Replaying past calls…" : "Unsaved changes"}
        </strong>
        {rerouted > 0 && (
          <button type="button" className="link" aria-expanded={listed} onClick={() => setListed(!listed)}>
            {listed ? "Hide the list" : "Show the list"}
          </button>
        )}
        <span className="grow" />
        <Button tone="quiet" onClick={() => replaceDraft({})}>
          Discard
        </Button>
        <Button tone="primary" disabled={save.isPending} onClick={() => save.mutate({ changes, seen })}>
          Save changes
        </Button>
      </div>
    </section>
  );
}

function Calls({ calls, verdict, tone }: { calls: Rerouted[]; verdict: string; tone: string }) {
  return (
    <>
      {calls.slice(0, MOST_LISTED).map(({ receipt }) => (
        <div key={receipt.id} className="row">
          <SeverityMark severity={receipt.severity} bare />
          <code className="grow clip">{shortSummary(receipt)}</code>
          <small className="muted">{day(receipt.at)}</small>
          <span className={`verdict ${tone}`}>{verdict}</span>
        </div>
      ))}
      {calls.length > MOST_LISTED && <p className="muted">And {count(calls.length - MOST_LISTED, "other")}.</p>}
    </>
  );
}
