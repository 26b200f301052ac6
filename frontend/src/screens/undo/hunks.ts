/** The engine's unified diff as lines to show. */
import type { DiffRow } from "../../receipt/diffRows";
import { count } from "../../text/format";

const MOST_LINES = 1000;
const KINDS: Partial<Record<string, DiffRow["kind"]>> = { "+": "added", "-": "removed", " ": "same" };

function rowOf(line: string): DiffRow {
  const kind = KINDS[line.charAt(0) || " "];
  if (kind) return { kind, text: line.slice(1) };
  const start = /^@@ -\S+ \+(\d+)/.exec(line)?.[1];
  if (start) return { kind: "gap", text: `From line ${Math.max(Number(start), 1)}` };
  return { kind: "gap", text: line.replace(/^\\ |^\[(.*)\]$/, "$1") };
}

export function hunkRows(diff: string): DiffRow[] {
  const lines = diff.replace(/\n$/, "").split("\n");
  const rows = lines.slice(0, MOST_LINES).map(rowOf);
  const hidden = lines.length - rows.length;
  return hidden > 0 ? [...rows, { kind: "gap", text: `And ${count(hidden, "more line")}` }] : rows;
}
