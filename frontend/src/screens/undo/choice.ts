/** Which of a preview's changes are ticked, and how the engine is told. */
import type { Undo, UndoChange, UndoReport } from "../../bindings";
import { foldersAbove, isAbsolute, withoutEndSlash } from "./paths";

export type Ticked = ReadonlySet<string>;

const targetsOf = (changes: UndoChange[]) => changes.map(({ target }) => target);

/** The worktree itself is the target ".". */
function holdersOf(target: string): string[] {
  return isAbsolute(target) || target === "." ? foldersAbove(target) : [".", ...foldersAbove(target)];
}

export function tickedAtFirst(changes: UndoChange[]): Ticked {
  return new Set(targetsOf(changes.filter(({ changed_since }) => !changed_since)));
}

/** Someone else's change is never ticked along with others, only by itself. */
export function withAll(ticked: Ticked, changes: UndoChange[], on: boolean): Ticked {
  const next = new Set(ticked);
  for (const { target, changed_since } of changes) {
    if (!on) next.delete(target);
    else if (!changed_since) next.add(target);
  }
  return next;
}

/** A folder takes what is inside it along. */
export function withOne(ticked: Ticked, changes: UndoChange[], target: string, on: boolean): Ticked {
  const folder = withoutEndSlash(target);
  const inside = changes.filter((it) => holdersOf(it.target).includes(folder));
  const next = new Set(withAll(ticked, inside, on));
  if (on) next.add(target);
  else next.delete(target);
  return next;
}

/** `null` if there is nothing to ask for, because an empty `only` would ask for everything. */
export function scopeOf(
  changes: UndoChange[],
  ticked: Ticked,
  previewed: string[],
): Pick<Undo, "only" | "overwrite"> | null {
  const unticked = changes.filter(({ target }) => !ticked.has(target));
  // To the engine, a folder stands for all that is inside it.
  const partial = new Set(targetsOf(unticked).flatMap(holdersOf));
  const chosen = changes.filter(({ target }) => ticked.has(target) && !partial.has(withoutEndSlash(target)));
  if (chosen.length === 0) return null;
  return {
    only: unticked.every(({ changed_since }) => changed_since) ? previewed : targetsOf(chosen),
    overwrite: targetsOf(chosen.filter(({ changed_since }) => changed_since)),
  };
}

export interface Outcome extends Pick<UndoReport, "changes" | "kept" | "skipped" | "failures"> {
  /** How many changes were unticked by hand, and so left. */
  left: number;
}

/** The engine does not report on what it was not asked for, so that is taken from the preview. */
export function outcomeOf(previewed: UndoChange[], ticked: Ticked, report: UndoReport): Outcome {
  const reported = new Set([...targetsOf(report.changes), ...report.kept]);
  const unasked = previewed.filter(({ target }) => !ticked.has(target) && !reported.has(target));
  const kept = targetsOf(unasked.filter(({ changed_since }) => changed_since));
  return { ...report, kept: [...report.kept, ...kept], left: unasked.length - kept.length };
}
