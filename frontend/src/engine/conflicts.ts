/** Saving over settings that may have changed elsewhere since a person saw them. */
import type { JsonValue } from "../bindings";

export const isSame = (a: unknown, b: unknown) => JSON.stringify(a ?? null) === JSON.stringify(b ?? null);

/** Both sides' additions and removals. */
export function mergeLists<T>(seen: unknown[], mine: T[], theirs: T[]): T[] {
  const has = (list: unknown[], item: T) => list.some((it) => isSame(it, item));
  return [
    ...mine.filter((item) => !has(seen, item) || has(theirs, item)),
    ...theirs.filter((item) => !has(seen, item) && !has(mine, item)),
  ];
}

/** A setting as it was shown: the value in force, and the one in the user's own file. */
export interface Seen {
  value: unknown;
  own: JsonValue;
}

export class Conflict extends Error {
  /** What the disputed settings hold now, by key. */
  readonly current: Record<string, Seen>;

  constructor(current: Record<string, Seen>) {
    const changes = Object.entries(current).map(([key, { value }]) =>
      typeof value === "object" ? key : `${key} is now ${JSON.stringify(value)}`,
    );
    super(`Changed elsewhere while you were editing: ${changes.join(", ")}. Save again to replace that with yours.`);
    this.current = current;
  }
}
