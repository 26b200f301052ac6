/** A long list, newest first, of which a refresh fetches only the head and the part in view. */
import { replaceEqualDeep } from "@tanstack/react-query";

interface Row {
  id: string;
}

export interface Feed<T> {
  rows: T[];
  hasMore: boolean;
}

/** `before` is the id of the row that the page follows. */
export type FetchPage<T> = (limit: number, before?: string) => Promise<T[]>;

export const PAGE = 150;
export const LONG_PAGE = 500;
/** If more than this arrived at once, the list begins anew. */
const MOST_TO_CATCH_UP = 10_000;

export async function pageAfter<T>(fetch: FetchPage<T>, limit: number, before?: string): Promise<Feed<T>> {
  const rows = await fetch(limit, before);
  return { rows, hasMore: rows.length === limit };
}

/** The newest rows, as far down as one that is known already. */
export async function head<T extends Row>(fetch: FetchPage<T>, known: T[]): Promise<Feed<T>> {
  let fresh = await pageAfter(fetch, PAGE);
  const meetsKnown = () => known.length === 0 || fresh.rows.some(({ id }) => id === known[0]?.id);
  while (fresh.hasMore && !meetsKnown() && fresh.rows.length < MOST_TO_CATCH_UP) {
    const next = await pageAfter(fetch, LONG_PAGE, fresh.rows.at(-1)?.id);
    fresh = { rows: [...fresh.rows, ...next.rows], hasMore: next.hasMore };
  }
  return fresh;
}

/** Puts a page in its place. What has not changed stays the same object, so that it is not drawn again. */
export function withPage<T extends Row>(feed: Feed<T>, page: Feed<T>, before?: string): Feed<T> {
  const placeAfter = (id: string | undefined) => feed.rows.findIndex((row) => row.id === id) + 1;
  const start = before === undefined ? 0 : placeAfter(before);
  if (before !== undefined && start === 0) return feed;
  const overlapEnd = page.hasMore ? placeAfter(page.rows.at(-1)?.id) : 0;
  const end = overlapEnd || feed.rows.length;
  const hasMore = overlapEnd ? feed.hasMore : page.hasMore;

  const replaced = feed.rows.slice(start, end);
  const byId = new Map(replaced.map((row) => [row.id, row]));
  const rows = page.rows.map((row) => replaceEqualDeep(byId.get(row.id), row));
  const isSame = rows.length === replaced.length && rows.every((row, index) => row === replaced[index]);
  if (isSame && hasMore === feed.hasMore) return feed;
  return { rows: feed.rows.slice(0, start).concat(rows, feed.rows.slice(end)), hasMore };
}
