/** What became of a call, in a few words. */
import type { Receipt, Route } from "../bindings";
import { visibleLine } from "../text/visible";

export type Tone = "good" | "warn" | "bad" | "";

export const ROUTES: Record<Route, string> = {
  AUTO_APPROVE: "No objection",
  AI_REVIEW: "Goes to AI review",
  HUMAN_REVIEW: "Asks you",
};

const DECISIONS = {
  no_objection: ["No objection", ""],
  asked: ["Asked", "warn"],
  approved: ["Approved", "good"],
  edited: ["Edited", "good"],
  denied: ["Denied", "bad"],
} as const;

const DECIDERS = {
  policy: "by the rules",
  hook: "by the hook, without the engine",
  ai: "by AI review",
  person: "by you",
  away_mode: "by away mode",
  standing_order: "by a standing order",
  coach: "by a conduct guard",
};

const CHANNELS = {
  notification: "in a notification",
  tray: "in the tray",
  window: "in the window",
  terminal: "in the agent’s own prompt",
  cli: "on the command line",
};

export const OUTCOMES = { pending: "Not reported", succeeded: "Ran", failed: "Failed", not_run: "Not run" };

/** What a receipt may be about in place of a tool call, and the word for a guard's blocking it. */
const NOT_CALLS: Partial<Record<string, { name: string; blocked: string }>> = {
  Reply: { name: "The agent’s reply", blocked: "Sent back" },
  Prompt: { name: "Your prompt", blocked: "Edits held" },
  Verify: { name: "Verification", blocked: "Refused" },
};

export const toolName = ({ tool }: Pick<Receipt, "tool">) => NOT_CALLS[tool]?.name ?? tool;
export const isCall = ({ tool }: Pick<Receipt, "tool">) => NOT_CALLS[tool] === undefined;

export const hasRun = ({ outcome }: Pick<Receipt, "outcome">) => outcome === "succeeded" || outcome === "failed";

type Decided = Pick<Receipt, "tool" | "decision" | "findings">;

const isEmergency = ({ findings }: Decided) => findings.some(({ rule }) => rule === "coach.emergency");

/** What a conduct guard did, if one did anything. */
function conduct(receipt: Decided): readonly [string, Tone] | undefined {
  const { tool, decision, findings } = receipt;
  if (tool === "Prompt" && isEmergency(receipt)) return ["Stopped", "bad"];
  if (decision.result === "denied" && decision.by === "coach") return [NOT_CALLS[tool]?.blocked ?? "Held", "bad"];
  const isAdvised = decision.result === "no_objection" && findings.some(({ effect }) => effect === "misconduct");
  return isAdvised ? ["Advised", "warn"] : undefined;
}

export function verdict(receipt: Decided & Pick<Receipt, "outcome" | "undone_by">): { text: string; tone: Tone } {
  const { decision, outcome, undone_by } = receipt;
  const ran = isCall(receipt) && hasRun(receipt);
  if (undone_by) return { text: "Undone", tone: "" };
  if (decision.result === "denied" && ran) return { text: "Ran after a denial", tone: "bad" };
  if (outcome === "failed") return { text: "Failed", tone: "warn" };
  const [text, tone] =
    conduct(receipt) ??
    (decision.result === "no_objection" && ran ? (["Ran", ""] as const) : DECISIONS[decision.result]);
  return { text, tone };
}

export function decisionSentence(receipt: Decided): string {
  const { result, by, via, reason } = receipt.decision;
  if (result === "asked") return "Put to a person; no answer is recorded";
  const done = conduct(receipt);
  // Its reason is worded for the model, and the findings say the same.
  if (done && receipt.findings.length > 0)
    return `${done[0]} ${isEmergency(receipt) ? "by the emergency stop" : DECIDERS.coach}`;
  const who = result === "no_objection" && (by === "policy" || by === "coach") ? null : DECIDERS[by];
  return (
    [(done ?? DECISIONS[result])[0], who, via && CHANNELS[via]].filter(Boolean).join(" ") +
    (reason ? `: ${reason}` : "")
  );
}

/** What the strictest finding says that the call does. */
export function headline({ findings, severity, tool }: Receipt): string {
  return (findings.find((finding) => finding.severity === severity) ?? findings.at(0))?.action || `Uses ${tool}`;
}

/** The command or path on one line, with a path inside the checkout shortened. */
export function shortSummary({ summary, place: { worktree } }: Receipt): string {
  const inside = worktree !== "" && summary.startsWith(worktree) && /[/\\]/.test(summary.charAt(worktree.length));
  return visibleLine(inside ? summary.slice(worktree.length + 1) : summary);
}

export function canBeUndone({ changes, checkpoint, loss, undone_by, outcome }: Receipt): boolean {
  if (undone_by) return false;
  if (changes) return true;
  // An older receipt lists no changes. A checkpoint alone says little, as nearly every call that may write has one.
  return loss !== null && checkpoint !== null && checkpoint.coverage !== "none" && outcome !== "not_run";
}

export function criticalCalls(preset: string, isAway: boolean): string {
  const fate = isAway ? "is denied while away mode is on" : "comes to you";
  return preset === "relaxed"
    ? `A critical call ${fate}, unless all that it destroys is inside the project and saved for undo.`
    : `A critical call ${isAway ? fate : `always ${fate}`}.`;
}
