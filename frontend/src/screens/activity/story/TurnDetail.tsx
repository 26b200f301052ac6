import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { Undo2 } from "lucide-react";

import type { TimelineStep } from "../../../bindings";
import { call } from "../../../engine/commands";
import { DiffLines } from "../../../receipt/DiffLines";
import { count, label, moment } from "../../../text/format";
import { Button } from "../../../ui/Button";
import { Literal } from "../../../ui/Literal";
import { PageText } from "../../../ui/PageText";
import { ErrorNote, Loading } from "../../../ui/States";
import { hunkRows } from "../../undo/hunks";
import { openUndo } from "../../undo/ways";
import { CallLine } from "./CallLine";
import { Paged } from "./Paged";
import type { Turn } from "./turns";

export const turnTitle = ({ request, calls }: Turn) =>
  request ?? (calls.length > 0 ? "A request that was not recorded" : "Before any call");

export function TurnDetail({ project, turn }: { project: string; turn: Turn }) {
  const { at, recalls, calls, steps, kept } = turn;
  const standing = steps.filter(({ undone_by }) => !undone_by);
  const latest = standing.at(-1);
  const recalled = [...new Map(recalls.flatMap(({ items }) => items).map((item) => [item.id + item.text, item]))];
  return (
    <>
      <header>
        <div className="row">
          <span className="muted grow">{moment(at)}</span>
          {latest && (
            <Button icon={Undo2} onClick={() => openUndo(latest.id, "turn")}>
              Undo turn
            </Button>
          )}
        </div>
        <h2 className="headline two-lines" title={turnTitle(turn)}>
          <Literal text={turnTitle(turn)} />
        </h2>
      </header>
      {recalled.length > 0 && (
        <section>
          <h3>What was recalled</h3>
          <Paged items={recalled} first={3}>
            {([key, { text, why }]) => (
              <div key={key} className="entry">
                <PageText markdown={text} />
                <small className="muted">{why}</small>
              </div>
            )}
          </Paged>
        </section>
      )}
      {calls.length > 0 && (
        <section>
          <h3>
            What ran <span>{count(calls.length, "call")}</span>
          </h3>
          <Paged items={calls.toReversed()} first={10}>
            {(receipt) => <CallLine key={receipt.id} receipt={receipt} />}
          </Paged>
        </section>
      )}
      {steps.length > 0 && (
        <section>
          <h3>What changed</h3>
          {standing.length < steps.length && <p className="muted">{latest ? "Some" : "All"} of it was undone.</p>}
          <TurnDiff project={project} steps={steps} />
        </section>
      )}
      {kept.length > 0 && (
        <section>
          <h3>What was kept</h3>
          <Paged items={kept} first={5}>
            {({ id, text, superseded_by, forgotten_at, set_aside }) => (
              <div key={id} className="entry">
                <PageText markdown={text} />
                <a href={`#/memory?${new URLSearchParams({ id, project }).toString()}`}>Open in Memory</a>
                {(superseded_by ?? forgotten_at ?? set_aside) && <small className="muted"> · No longer in use</small>}
              </div>
            )}
          </Paged>
        </section>
      )}
    </>
  );
}

function TurnDiff({ project, steps }: { project: string; steps: TimelineStep[] }) {
  const step_ids = steps.map(({ id }) => id);
  const { data, error } = useQuery({
    // A step that is still running goes on changing.
    queryKey: ["undo.diff", project, step_ids, steps.map(({ changes, is_running }) => is_running && changes)],
    queryFn: () => call("undo.diff", { step_ids }, project),
    placeholderData: keepPreviousData,
  });
  if (!data) return error ? <ErrorNote error={error} /> : <Loading />;
  return (
    <div className="stack">
      <p className="muted">
        In{" "}
        <code>
          <Literal text={steps[0]?.worktree ?? ""} />
        </code>
        {data.files.length === 0 && ", its changes cancel out."}
      </p>
      <Paged items={data.files} first={5}>
        {({ target, diff, kind }) => (
          <div key={target} className="call">
            <div className="call-subject">
              <pre>
                <Literal text={target} />
              </pre>
              <span className={kind === "removed" ? "verdict bad" : "verdict"}>{label(kind)}</span>
            </div>
            {diff && <DiffLines rows={hunkRows(diff)} />}
          </div>
        )}
      </Paged>
    </div>
  );
}
