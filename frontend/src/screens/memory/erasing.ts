/** The engine's report of a purge, in the window's words. */
import type { Purged } from "../../bindings";
import { count, list } from "../../text/format";

export const ALL_PROJECTS = "In every project";
export const CHECKPOINTS = "In saved versions of files too";

export function erasedSentence({ memories, turns, receipts, versions }: Purged, isDone: boolean): string {
  const parts = [
    memories > 0 && count(memories, "memory", "memories"),
    turns > 0 && `words in ${count(turns, "conversation turn")}`,
    receipts > 0 && `words in ${count(receipts, "receipt")}`,
    versions > 0 && count(versions, "saved version of a file", "saved versions of files"),
  ].filter((part) => part !== false);
  if (parts.length === 0) return `${isDone ? "Done. " : ""}It was found in no memory, conversation turn or receipt.`;
  return `${isDone ? "Erased" : "Would erase"} ${list(parts)}.`;
}

/** The engine names the command line's options, which are checkboxes here. */
export function withoutOptions(sentence: string): string {
  return sentence
    .replace(/--all-projects does that\.$/, `“${ALL_PROJECTS}” does that.`)
    .replace(/--checkpoints does that\.$/, `“${CHECKPOINTS}” does that.`);
}
