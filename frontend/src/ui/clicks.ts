import type { MouseEvent } from "react";

/** The second click of a double click may land on whatever took the place of the first one's target. */
export function ignoreRepeat(event: MouseEvent) {
  if (event.detail < 2) return;
  event.preventDefault();
  event.stopPropagation();
}
