/** Receipts and recalls as one line of time. */
import type { Recall, Receipt } from "../../bindings";

export type Entry = { id: string; at: string; session: string } & ({ receipt: Receipt } | { recall: Recall });

export const TRIGGERS: Record<Recall["trigger"], string> = {
  start: "as the session started",
  prompt: "for a prompt",
  failure: "after a failure",
  compaction: "after compaction",
  subagent: "for a subagent",
};

/** Newest first. While older receipts remain unfetched, older recalls wait for them, so that no gap shows. */
export function interleave(receipts: Receipt[], recalls: Recall[], moreReceipts: boolean): Entry[] {
  const oldest = receipts.at(-1);
  const horizon = moreReceipts && oldest ? Date.parse(oldest.at) : -Infinity;
  const entries: Entry[] = [
    ...receipts.map((receipt) => ({ id: receipt.id, at: receipt.at, session: receipt.session_id, receipt })),
    ...recalls
      .filter(({ at }) => Date.parse(at) >= horizon)
      .map((recall) => ({
        id: `${recall.session_id}@${recall.at}`,
        at: recall.at,
        session: recall.session_id,
        recall,
      })),
  ];
  return entries
    .map((entry) => ({ entry, time: Date.parse(entry.at) }))
    .sort((a, b) => b.time - a.time)
    .map(({ entry }) => entry);
}
