/** What a person who was away should look at. */
import type { Receipt } from "../../../bindings";
import { hasRun, isCall } from "../../../receipt/words";

/** The gravest first. */
const CONCERNS: [text: string, holds: (receipt: Receipt) => boolean][] = [
  ["Destroyed something with no copy", ({ changes }) => changes?.lost.some(({ is_saved }) => !is_saved) ?? false],
  ["Ran after a denial", (it) => it.decision.result === "denied" && hasRun(it) && isCall(it)],
  ["Destroyed something that Undo can bring back", (it) => !it.undone_by && Boolean(it.changes?.lost.length)],
  [
    "Risky, and ran without your word",
    (it) =>
      !it.undone_by &&
      hasRun(it) &&
      it.decision.by !== "person" &&
      it.decision.result !== "asked" &&
      ["HIGH", "CRITICAL"].includes(it.severity),
  ],
  ["Refused without asking you", ({ decision }) => decision.result === "denied" && decision.by !== "person"],
];

export function concernsIn(receipts: Receipt[]): { receipt: Receipt; text: string }[] {
  const found = new Map<string, { receipt: Receipt; text: string }>();
  for (const [text, holds] of CONCERNS) {
    for (const receipt of receipts)
      if (holds(receipt) && !found.has(receipt.id)) found.set(receipt.id, { receipt, text });
  }
  return [...found.values()];
}
