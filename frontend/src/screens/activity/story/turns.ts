/** A session's records, gathered by the prompt that led to them. */
import type { Memory, Recall, Receipt, TimelineStep } from "../../../bindings";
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

/** A recall and a transcript's row are stamped a little apart from their prompt. */
const SAME_PROMPT_MILLISECONDS = 10_000;
/** Requests are cut to different lengths. */
const COMPARED_CHARACTERS = 40;

const gist = (request: string) => request.replace(/\s+/g, "").slice(0, COMPARED_CHARACTERS);

const turnAt = (at: string, request: string | null): Turn => ({
  at,
  time: Date.parse(at),
  request,
  recalls: [],
  calls: [],
  steps: [],
  kept: [],
});

function beginsTurn(entry: Entry, turn: Turn): boolean {
  if ("recall" in entry) {
    const isItsOwn =
      turn.calls.length === 0 &&
      entry.time - turn.time < SAME_PROMPT_MILLISECONDS &&
      !turn.recalls.some(({ trigger }) => trigger === "prompt");
    return entry.recall.trigger === "prompt" && !isItsOwn;
  }
  const { request } = entry.receipt;
  return request !== null && turn.request !== null && gist(request) !== gist(turn.request);
}

/** Only a step knows its turn. Other turns show by a recall for a prompt, or by a call that cites another request. */
export function turnsOf(entries: Entry[], steps: TimelineStep[], memories: Memory[]): Turn[] {
  const certain = new Map<string, Turn>();
  for (const step of steps.toReversed()) {
    if (!step.turn) continue;
    const turn = certain.get(step.turn) ?? turnAt(step.turn, null);
    turn.request ??= step.request;
    turn.steps.push(step);
    certain.set(step.turn, turn);
  }
  const ahead = [...certain.values()].sort((a, b) => b.time - a.time);
  const withStep = new Set(steps.map(({ id }) => id));

  const turns: Turn[] = [];
  for (const entry of entries.toReversed()) {
    for (let next = ahead.at(-1); next && next.time <= entry.time; next = ahead.at(-1)) turns.push(...ahead.splice(-1));
    let turn = turns.at(-1);
    if (!turn || (!withStep.has(entry.id) && beginsTurn(entry, turn))) turns.push((turn = turnAt(entry.at, null)));
    if ("recall" in entry) {
      turn.recalls.push(entry.recall);
    } else {
      turn.request ??= entry.receipt.request;
      turn.calls.push(entry.receipt);
    }
  }
  const newestFirst = [...ahead, ...turns.toReversed()];

  for (const memory of memories.toReversed()) {
    const time = Date.parse(memory.created_at) + (memory.source.speaker === "user" ? SAME_PROMPT_MILLISECONDS : 0);
    (newestFirst.find((turn) => turn.time <= time) ?? newestFirst.at(-1))?.kept.push(memory);
  }
  return newestFirst;
}
