/** A session's records, gathered by the prompt that led to them. */
import type { Memory, Recall, Receipt, Story, TimelineStep } from "../../../bindings";
import type { Entry } from "../entries";

export interface Turn {
  /** When it began, which also names it. */
  at: string;
  time: number;
  request: string | null;
  /** These are all oldest first. */
  recalls: Recall[];
  calls: Receipt[];
  steps: TimelineStep[];
  kept: Memory[];
}

/** A transcript stamps a prompt a little apart from the hook that saw it. */
const SKEW_MILLISECONDS = 2000;

const turnAt = (at: string, request: string | null): Turn => ({
  at,
  time: Date.parse(at),
  request,
  recalls: [],
  calls: [],
  steps: [],
  kept: [],
});

/** The index of the last turn that had begun by then, or -1. `turns` are oldest first. */
function indexAt(turns: Turn[], time: number): number {
  let [low, high] = [0, turns.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if ((turns[middle]?.time ?? Infinity) <= time) low = middle + 1;
    else high = middle;
  }
  return low - 1;
}

/** The turn whose prompt was sent at about that time. */
export function promptedAt(turns: Turn[], time: number): Turn | undefined {
  const distance = (turn: Turn) => Math.abs(turn.time - time);
  return turns
    .filter((turn) => distance(turn) < SKEW_MILLISECONDS)
    .sort((a, b) => distance(a) - distance(b))
    .at(0);
}

/** Newest first, as are `entries` and `steps`. */
export function turnsOf({ prompts, kept }: Story, entries: Entry[], steps: TimelineStep[]): Turn[] {
  const turns = prompts.map(({ at, text }) => turnAt(at, text));
  const byUuid = new Map(prompts.map(({ uuid }, index) => [uuid, turns[index]]));

  // A prompt that was withheld from memory still began a turn, which its steps name.
  for (const [began, own] of stepsByTurn(steps)) {
    let turn = promptedAt(turns, Date.parse(began));
    if (!turn || turn.steps.length > 0) turns.push((turn = turnAt(began, own[0]?.request ?? null)));
    turn.steps = own;
  }
  turns.sort((a, b) => a.time - b.time);

  const opening = turnAt(entries.at(-1)?.at ?? "", null);
  const during = (time: number) => turns[indexAt(turns, time)];
  for (const entry of entries.toReversed()) {
    if ("receipt" in entry) {
      (during(entry.time) ?? opening).calls.push(entry.receipt);
    } else {
      const prompted = entry.recall.trigger === "prompt" ? promptedAt(turns, entry.time) : undefined;
      (prompted ?? during(entry.time) ?? opening).recalls.push(entry.recall);
    }
  }
  if (opening.calls.length > 0 || (turns.length === 0 && opening.recalls.length > 0)) turns.unshift(opening);
  else turns[0]?.recalls.unshift(...opening.recalls);

  for (const memory of kept) {
    const cited = memory.source.uuids.map((uuid) => byUuid.get(uuid)).findLast(Boolean);
    (cited ?? during(Date.parse(memory.created_at)) ?? turns[0])?.kept.push(memory);
  }
  return turns.reverse();
}

function stepsByTurn(steps: TimelineStep[]): Map<string, TimelineStep[]> {
  const groups = new Map<string, TimelineStep[]>();
  for (const step of steps.toReversed()) {
    if (step.kind !== "call" || !step.turn) continue;
    const group = groups.get(step.turn) ?? [];
    group.push(step);
    groups.set(step.turn, group);
  }
  return groups;
}
