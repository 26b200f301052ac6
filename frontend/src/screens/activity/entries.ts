/** Receipts and recalls as one line of time. */
import type { Recall, Receipt } from "../../bindings";

export type Entry = { id: string; at: string; time: number; session: string } & (
  { receipt: Receipt } | { recall: Recall }
);

export const TRIGGERS: Record<Recall["trigger"], string> = {
  start: "as the session started",
  prompt: "for a prompt",
  failure: "after a failure",
  file: "for a file",
  compaction: "after compaction",
  subagent: "for a subagent",
};

/** A refresh leaves nearly every record as it was, and then its entry too. */
const made = new WeakMap<Receipt | Recall, Entry>();

function entryOf(record: Receipt | Recall): Entry {
  let entry = made.get(record);
  if (!entry) {
    const { at, session_id: session } = record;
    const time = Date.parse(at);
    entry =
      "id" in record
        ? { id: record.id, at, time, session, receipt: record }
        : { id: `${session}@${at}`, at, time, session, recall: record };
    made.set(record, entry);
  }
  return entry;
}

/** Newest first. While older receipts remain unfetched, older recalls wait for them, so that no gap shows. */
export function interleave(receipts: Receipt[], recalls: Recall[], moreReceipts: boolean): Entry[] {
  const entries = receipts.map(entryOf);
  const horizon = (moreReceipts ? entries.at(-1)?.time : undefined) ?? -Infinity;
  return entries.concat(recalls.map(entryOf).filter(({ time }) => time >= horizon)).sort((a, b) => b.time - a.time);
}
