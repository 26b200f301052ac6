import type { Run, RunEnd } from "../../bindings";
import { useCheckoutChange } from "../../shell/checkout";
import { ago, label } from "../../text/format";
import { Button } from "../../ui/Button";
import { useNow } from "../../ui/useNow";
import { DocumentLinks } from "./Marks";
import { TextDialog } from "./TextDialog";

const ENDINGS: Record<RunEnd, string> = {
  converged: "converged",
  cap_reached: "reached its last cycle",
  completed: "completed",
  stopped: "stopped",
};

export function RunProgress({ run, onStop }: { run: Run; onStop: () => void }) {
  const { kind, goal, phases, phase, cycle, max_cycles, ended } = run;
  const now = useNow();
  const present = phases.indexOf(phase);
  const progress =
    kind === "regressing"
      ? `Regressing, cycle ${cycle} of ${max_cycles}`
      : `${label(kind)} workflow, phase ${present + 1} of ${phases.length}`;

  return (
    <section className="run" aria-label="Run">
      <div className="row">
        <div className="grow">
          <small className="muted">
            {progress} · {ended ? ENDINGS[ended] : "last moved"} {ago(run.updated_at, now)}
          </small>
          <h2 className="clip" title={goal}>
            {goal}
          </h2>
        </div>
        {ended ? <DocumentLinks ids={[run.discussion]} /> : <Button onClick={onStop}>Stop the run</Button>}
      </div>
      {!ended && (
        <>
          <ol className="phases" aria-label="Phases">
            {phases.map((name, index) => (
              <li
                key={index}
                className="clip"
                title={label(name)}
                data-past={index < present}
                aria-current={index === present && "step"}
              >
                {label(name)}
              </li>
            ))}
          </ol>
          <div className="row run-next">
            <p className="grow two-lines" title={run.next}>
              <span className="muted">Next:</span> {run.next}
            </p>
            <DocumentLinks ids={[run.discussion, ...(run.plan ? [run.plan] : []), ...run.tickets]} />
          </div>
        </>
      )}
    </section>
  );
}

export function StopDialog({ project, run, onClose }: { project: string; run: Run; onClose: () => void }) {
  const stop = useCheckoutChange("runs.stop", project, { showsError: true, onSuccess: onClose });
  return (
    <TextDialog
      title="Stop this run?"
      description={`“${run.goal}” cannot be taken up again. Its documents stay.`}
      field="Reason"
      action="Stop the run"
      danger
      change={stop}
      onSubmit={(reason) => stop.mutate({ reason: reason || "Stopped in the window.", discussion: run.discussion })}
      onClose={onClose}
    />
  );
}
