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
};

const CHANNELS = {
  notification: "in a notification",
  tray: "in the tray",
  window: "in the window",
  terminal: "in Claude Code",
  cli: "on the command line",
};

export const OUTCOMES = { pending: "Not reported", succeeded: "Ran", failed: "Failed", not_run: "Not run" };

export function verdict({ decision, outcome, undone_by }: Pick<Receipt, "decision" | "outcome" | "undone_by">): {
  text: string;
  tone: Tone;
} {
  const ran = outcome === "succeeded" || outcome === "failed";
  if (undone_by) return { text: "Undone", tone: "" };
  if (decision.result === "denied" && ran) return { text: "Ran after a denial", tone: "bad" };
  if (outcome === "failed") return { text: "Failed", tone: "warn" };
  if (decision.result === "no_objection" && ran) return { text: "Ran", tone: "" };
  const [text, tone] = DECISIONS[decision.result];
  return { text, tone };
}

export function decisionSentence({ result, by, via, reason }: Receipt["decision"]): string {
  if (result === "asked") return "Put to a person; no answer is recorded";
  const who = result === "no_objection" && by === "policy" ? null : DECIDERS[by];
  return [DECISIONS[result][0], who, via && CHANNELS[via]].filter(Boolean).join(" ") + (reason ? `: ${reason}` : "");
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

export function canBeUndone({ checkpoint, undone_by, outcome }: Receipt): boolean {
  return checkpoint !== null && checkpoint.coverage !== "none" && !undone_by && outcome !== "not_run";
}
