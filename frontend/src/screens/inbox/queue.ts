/** Which request the inbox shows. */

interface Request {
  id: string;
  sent: unknown;
}

/**
 * The request in view never changes by itself while a person may be aiming at it: an arrival waits its turn, and
 * a request that was settled elsewhere leaves a gap ("gone") instead of handing its buttons to the next.
 */
export function inView<T extends Request>(requests: T[], chosen: string | null): T | "gone" | undefined {
  if (requests.length === 0) return undefined;
  if (chosen !== null) return requests.find(({ id }) => id === chosen) ?? "gone";
  return requests.find(({ sent }) => !sent) ?? requests[0];
}

/** Keeps the places of known requests and puts arrivals last, so that no row moves down under the cursor. */
export function inArrivalOrder<T extends Request>(requests: T[], known: string[]): T[] {
  const place = ({ id }: T) => (known.includes(id) ? known.indexOf(id) : known.length);
  return requests.toSorted((a, b) => place(a) - place(b));
}
