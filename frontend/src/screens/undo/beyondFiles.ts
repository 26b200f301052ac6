/** Telling databases and pushed refs from files in an undo's report, which has only words for them. */
import type { UndoChange } from "../../bindings";

const DATABASE = /^database .+ at \S/;
const PUSH = /^(.+ on .+): run `(taffrail undo [^`]*)` in a terminal/;

/** What a database would go back to, as a sentence. It has no lines to compare. */
export function databaseRemark({ target, diff }: UndoChange): string | undefined {
  const remark = DATABASE.test(target) ? /^\[(.+)\]$/.exec(diff ?? "")?.[1] : undefined;
  return remark && `${remark.charAt(0).toUpperCase()}${remark.slice(1)}.`;
}

export interface Push {
  target: string;
  command: string;
}

/** Pushed refs are skipped only because the window does not push. */
export function splitSkipped(skipped: string[]): { pushes: Push[]; others: string[] } {
  const pushes = skipped.flatMap((line) => {
    const [, target, command] = PUSH.exec(line) ?? [];
    return target && command ? [{ target, command }] : [];
  });
  return { pushes, others: skipped.filter((line) => !PUSH.test(line)) };
}
