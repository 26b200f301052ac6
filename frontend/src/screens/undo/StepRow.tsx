import { memo } from "react";

import type { TimelineStep } from "../../bindings";
import { clock, day, moment } from "../../text/format";
import { visibleLine } from "../../text/visible";
import { Button } from "../../ui/Button";
import { Literal } from "../../ui/Literal";
import { ChangeList } from "./ChangeList";
import { baseName } from "./paths";
import { openUndo } from "./ways";

const MOST_TARGETS = 4;

function actionFor({ id, kind, undone_by }: TimelineStep) {
  if (undone_by) return { text: "Redo", run: () => openUndo(undone_by, "redo") };
  if (kind === "undo") return { text: "Reverse", run: () => openUndo(id, "reverse") };
  return { text: "Undo", run: () => openUndo(id, kind) };
}

export const StepRow = memo(function StepRow({ step, namesWorktree }: { step: TimelineStep; namesWorktree: boolean }) {
  const { id, at, kind, worktree, changes, is_running, undone_by } = step;
  const isOutside = kind === "outside";
  const summary = isOutside ? "Changed by you or another program" : step.summary;
  const { text, run } = actionFor(step);
  return (
    <li className="step" data-kind={kind}>
      <time dateTime={at} title={moment(at)}>
        <span className="block">{clock(at)}</span>
        {day(at)}
      </time>
      <div className="step-body">
        <div className="row wrap">
          {isOutside ? (
            summary
          ) : (
            <code className="two-lines" title={visibleLine(summary)}>
              <Literal text={summary} />
            </code>
          )}
          {is_running && <span className="verdict warn">Running</span>}
          {undone_by && <span className="verdict good">Undone</span>}
          {namesWorktree && (
            <small className="muted" title={visibleLine(worktree)}>
              in <Literal text={baseName(worktree)} />
            </small>
          )}
        </div>
        <ChangeList changes={changes} worktree={worktree} most={MOST_TARGETS} isUndone={undone_by !== null} />
      </div>
      <div className="row">
        <Button
          tone="quiet"
          aria-label={`Go back to before this: ${visibleLine(summary)}`}
          onClick={() => openUndo(id, "since")}
        >
          Go back to before this
        </Button>
        <Button tone={isOutside ? "quiet" : "plain"} aria-label={`${text}: ${visibleLine(summary)}`} onClick={run}>
          {text}
        </Button>
      </div>
    </li>
  );
});
