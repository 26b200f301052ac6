import { keepPreviousData, useInfiniteQuery, useQuery } from "@tanstack/react-query";
import { useMemo } from "react";

import type { ListReceipts } from "../../bindings";
import { call } from "../../engine/commands";
import { callQuery, LIVE } from "../../engine/queries";
import { interleave } from "./entries";

const PAGE = 150;
/** A refresh fetches every page again, so it stops once a person has scrolled far into the past. */
const MOST_LIVE_PAGES = 3;

export function useEntries(project: string, filter: ListReceipts) {
  const receipts = useInfiniteQuery({
    queryKey: ["receipts.list", project, filter],
    queryFn: ({ pageParam }) => call("receipts.list", { ...filter, limit: PAGE, before: pageParam }, project),
    initialPageParam: undefined as string | undefined,
    getNextPageParam: ({ receipts }) => (receipts.length < PAGE ? undefined : receipts.at(-1)?.id),
    refetchInterval: ({ state }) => (state.data?.pages.length ?? 0) <= MOST_LIVE_PAGES && LIVE.refetchInterval,
    refetchOnWindowFocus: false,
  });
  const pages = receipts.data?.pages;
  const live = (pages?.length ?? 0) <= MOST_LIVE_PAGES;

  // Recalls have neither a severity nor a command, so those filters leave them out.
  const withRecalls = !filter.min_severity && !filter.text;
  const limit = PAGE * ((pages?.length ?? 1) + 1);
  const recalls = useQuery({
    ...callQuery("memory.recalls", { session_id: filter.session_id, limit }, project),
    refetchInterval: live && LIVE.refetchInterval,
    enabled: withRecalls,
    placeholderData: keepPreviousData,
  }).data?.recalls;

  const entries = useMemo(() => {
    const shown = withRecalls ? recalls?.filter((it) => !filter.session_id || it.session_id === filter.session_id) : [];
    return (
      pages &&
      interleave(
        pages.flatMap((page) => page.receipts),
        shown ?? [],
        receipts.hasNextPage,
      )
    );
  }, [pages, recalls, withRecalls, filter.session_id, receipts.hasNextPage]);

  return { entries, query: receipts };
}
