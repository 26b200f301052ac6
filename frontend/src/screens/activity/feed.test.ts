import { expect, test, vi } from "vitest";

import { head, PAGE, withPage } from "./feed";

const rowsFrom = (newest: number, length: number) =>
  Array.from({ length }, (_, index) => ({ id: String(newest - index) }));
const known = { rows: rowsFrom(100_000, 100_000), hasMore: false };

async function refreshed(arrived: number) {
  const all = rowsFrom(100_000 + arrived, 100_000 + arrived);
  const fetch = vi.fn((limit: number, before?: string) => {
    const start = all.findIndex(({ id }) => id === before) + 1;
    return Promise.resolve(all.slice(start, start + limit));
  });
  const feed = withPage(known, await head(fetch, known.rows));
  return {
    feed,
    fetches: fetch.mock.calls.length,
    isInOrder: feed.rows.every(({ id }, index) => id === all[index]?.id),
  };
}

test("with nothing new, 100,000 rows cost one page and stay the same list", async () => {
  const { feed, fetches } = await refreshed(0);
  expect([feed === known, fetches]).toEqual([true, 1]);
});

test.each([1, PAGE - 1, PAGE, 2000])("%i new rows leave no gap", async (arrived) => {
  const { feed, isInOrder } = await refreshed(arrived);
  expect([feed.rows.length, isInOrder, feed.hasMore]).toEqual([100_000 + arrived, true, false]);
});

test("after a flood, the list begins anew", async () => {
  const { feed, isInOrder } = await refreshed(50_000);
  expect([isInOrder, feed.hasMore]).toEqual([true, true]);
});
