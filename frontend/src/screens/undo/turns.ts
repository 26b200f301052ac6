/** The timeline's steps, gathered by the prompt that led to them. */
import type { TimelineStep } from "../../bindings";

export interface Stretch {
  /** The oldest step's id, which stays the same while a turn goes on. */
  id: string;
  /** When the prompt was sent. `null` for a step that belongs to no turn. */
  turn: string | null;
  request: string | null;
  steps: TimelineStep[];
}

const turnOf = ({ kind, turn }: TimelineStep) => (kind === "call" ? turn : null);

export function byTurn(steps: TimelineStep[]): Stretch[] {
  const stretches: Stretch[] = [];
  for (const step of steps) {
    const [last, turn] = [stretches.at(-1), turnOf(step)];
    if (turn !== null && last?.turn === turn && last.steps[0]?.session_id === step.session_id) {
      last.id = step.id;
      last.request ??= step.request;
      last.steps.push(step);
    } else {
      stretches.push({ id: step.id, turn, request: step.request, steps: [step] });
    }
  }
  return stretches;
}
