import { History, Undo2 } from "lucide-react";

import type { Project } from "../../bindings";
import { moment } from "../../text/format";
import { visibleLine } from "../../text/visible";
import { Button } from "../../ui/Button";
import { Pane } from "../../ui/Layout";
import { Literal } from "../../ui/Literal";
import { Empty, ErrorNote, Failed, Loading } from "../../ui/States";
import { StepRow } from "./StepRow";
import { byTurn, type Stretch } from "./turns";
import { useSteps } from "./useSteps";
import { openUndo } from "./ways";

export function Steps({ project }: { project: Project }) {
  const { query, loadOlder } = useSteps(project.id);
  const steps = query.data?.steps;
  if (!steps) return query.isError ? <Failed error={query.error} retry={query.refetch} /> : <Loading />;
  if (steps.length === 0) {
    return (
      <Empty icon={History} title="Nothing has changed yet">
        When a call changes files or git’s state, it appears here, and you can take it back.
      </Empty>
    );
  }

  const hasWorktrees = steps.some(({ worktree }) => worktree !== project.folder);
  return (
    <Pane label="Timeline" className="sheet stack">
      {byTurn(steps).map((stretch) => (
        <div key={stretch.id} className="stretch">
          <TurnHead stretch={stretch} />
          <ol>
            {stretch.steps.map((step) => (
              <StepRow key={step.id} step={step} namesWorktree={hasWorktrees} />
            ))}
          </ol>
        </div>
      ))}
      <ErrorNote error={query.error} />
      {query.data?.has_more && (
        <div className="row">
          <Button onClick={query.isPlaceholderData ? undefined : loadOlder}>Show older changes</Button>
        </div>
      )}
    </Pane>
  );
}

function TurnHead({ stretch: { turn, request, steps } }: { stretch: Stretch }) {
  if (!turn) return null;
  const heading = request || moment(turn);
  const standing = steps.find(({ undone_by }) => !undone_by);
  return (
    <div className="row turn-head">
      <h2 className="grow two-lines">
        <Literal text={heading} />
      </h2>
      {standing && (
        <Button
          icon={Undo2}
          aria-label={`Undo turn: ${visibleLine(heading)}`}
          onClick={() => openUndo(standing.id, "turn")}
        >
          Undo turn
        </Button>
      )}
    </div>
  );
}
