import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { Undo2 } from "lucide-react";

import type { TimelineStep, Undo } from "../../../bindings";
import { call } from "../../../engine/commands";
import { DiffLines } from "../../../receipt/DiffLines";
import { count, moment } from "../../../text/format";
import { Button } from "../../../ui/Button";
import { Literal } from "../../../ui/Literal";
import { PageText } from "../../../ui/PageText";
import { ErrorNote, Loading } from "../../../ui/States";
import { hunkRows, reversed } from "../../undo/hunks";
import { Skipped } from "../../undo/Skipped";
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
          {latest ? <TurnDiff project={project} latest={latest} /> : <p className="muted">All of it was undone.</p>}
        </section>
      )}
      {kept.length > 0 && (
        <section>
          <h3>What was kept</h3>
          <Paged items={kept} first={5}>
            {({ id, text }) => (
              <div key={id} className="entry">
                <PageText markdown={text} />
                <a href={`#/memory?${new URLSearchParams({ id, project }).toString()}`}>Open in Memory</a>
              </div>
            )}
          </Paged>
        </section>
      )}
    </>
  );
}

/** The preview of the turn's undo, read the other way round. */
function TurnDiff({ project, latest }: { project: string; latest: TimelineStep }) {
  const asked: Undo = {
    receipt_id: latest.id,
    span: "turn",
    moment: null,
    only: [],
    overwrite: [],
    diffs: true,
    apply: false,
  };
  const { data, error } = useQuery({
    queryKey: ["undo.turn", project, asked, latest.changes],
    queryFn: () => call("undo.run", asked, project),
    placeholderData: keepPreviousData,
  });
  if (!data) return error ? <ErrorNote error={error} /> : <Loading />;
  return (
    <div className="stack">
      <p className="muted">
        From before this turn to now, in{" "}
        <code>
          <Literal text={latest.worktree} />
        </code>
        {data.changes.length === 0 && ": nothing differs."}
      </p>
      <Paged items={data.changes} first={5}>
        {({ target, diff, changed_since }) => (
          <div key={target} className="call">
            <div className="call-subject">
              <pre>
                <Literal text={target} />
              </pre>
              {changed_since && <span className="verdict warn">Also changed since</span>}
            </div>
            {diff && <DiffLines rows={hunkRows(reversed(diff))} />}
          </div>
        )}
      </Paged>
      <Skipped title="An undo could not put back" lines={data.skipped} />
    </div>
  );
}
