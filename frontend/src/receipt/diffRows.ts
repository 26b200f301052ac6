/** A change as the lines that a person needs to see. */
import { diffLines } from "diff";

import type { Replacement } from "../bindings";

export interface DiffRow {
  kind: "added" | "removed" | "same" | "gap";
  text: string;
}

const CONTEXT = 3;

function folded(rows: DiffRow[], isFirst: boolean, isLast: boolean): DiffRow[] {
  const [head, tail] = [isFirst ? 0 : CONTEXT, isLast ? 0 : CONTEXT];
  const hidden = rows.length - head - tail;
  if (hidden <= CONTEXT) return rows;
  return rows.toSpliced(head, hidden, { kind: "gap", text: `${hidden} unchanged lines` });
}

export interface Comparison extends Replacement {
  /** `after` was cut short, so what `before` has beyond that point is not known to be removed. */
  isCut?: boolean;
}

export function diffRows({ before, after, isCut }: Comparison): DiffRow[] {
  const parts = diffLines(before, after, { ignoreNewlineAtEof: true, timeout: 200 }) ?? [
    { value: before, added: false, removed: true },
    { value: after, added: true, removed: false },
  ];
  const shown = isCut && parts.at(-2)?.removed ? parts.toSpliced(-2, 1) : parts;
  const rows = shown.flatMap(({ value, added, removed }, index) => {
    const kind = added ? "added" : removed ? "removed" : "same";
    const lines = value
      .replace(/\n$/, "")
      .split("\n")
      .map((text): DiffRow => ({ kind, text }));
    return kind === "same" ? folded(lines, index === 0, index === shown.length - 1) : lines;
  });
  if (!isCut) return rows;
  return [...rows, { kind: "gap", text: "The new text is cut short here. Any of the old lines that follow may go." }];
}
