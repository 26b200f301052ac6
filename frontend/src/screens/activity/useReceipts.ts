import { useQuery } from "@tanstack/react-query";
import { useRef, useState } from "react";

import type { ListReceipts, Receipt } from "../../bindings";
import { call } from "../../engine/commands";
import { LIVE, queryClient, SLOW } from "../../engine/queries";
import { type Feed, type FetchPage, head, LONG_PAGE, PAGE, pageAfter, withPage } from "./feed";

const NONE: Feed<Receipt> = { rows: [], hasMore: false };

/** Stays live however much of it is loaded. With `whole`, rows that are out of view are refreshed too, more slowly. */
export function useReceipts(project: string, filter: ListReceipts, { whole = false } = {}) {
  const queryKey = ["receipts.feed", project, filter];
  const known = () => queryClient.getQueryData<Feed<Receipt>>(queryKey) ?? NONE;
  const fetch: FetchPage<Receipt> = async (limit, before) =>
    (await call("receipts.list", { ...filter, limit, before }, project)).receipts;
  const aboveView = useRef<string>(undefined);

  const query = useQuery({
    queryKey,
    queryFn: async () => {
      const above = aboveView.current;
      const fresh = await head(fetch, known().rows);
      const isFarDown = known().rows.findIndex(({ id }) => id === above) >= PAGE / 2;
      const inView = isFarDown && (await pageAfter(fetch, PAGE, above));
      // Read last, since older rows may have been added meanwhile.
      const feed = withPage(known(), fresh);
      return inView ? withPage(feed, inView, above) : feed;
    },
    ...LIVE,
    structuralSharing: false,
    gcTime: 0,
  });

  useQuery({
    queryKey: ["receipts.rest", project, filter],
    queryFn: async () => {
      const { rows } = known();
      for (let start = PAGE; start < rows.length; start += LONG_PAGE) {
        const above = rows[start - 1]?.id;
        // No further than what is loaded, or the list would grow with each refresh.
        const page = await pageAfter(fetch, Math.min(LONG_PAGE, rows.length - start), above);
        queryClient.setQueryData<Feed<Receipt>>(queryKey, (feed) => feed && withPage(feed, page, above));
      }
      return null;
    },
    enabled: whole,
    ...SLOW,
    gcTime: 0,
  });

  const last = query.data?.hasMore ? query.data.rows.at(-1)?.id : undefined;
  const [wanted, setWanted] = useState<string>();
  const older = useQuery({
    queryKey: ["receipts.older", project, filter, last],
    queryFn: async () => {
      const page = await pageAfter(fetch, LONG_PAGE, last);
      queryClient.setQueryData(queryKey, withPage(known(), page, last));
      return null;
    },
    enabled: last !== undefined && wanted === last,
    ...LIVE,
    gcTime: 0,
  });

  return {
    query,
    olderError: older.error,
    loadOlder: () => setWanted(last),
    /** Names the receipt just above those in view, which are then refreshed too. */
    watchBelow: (id: string | undefined) => void (aboveView.current = id),
  };
}
