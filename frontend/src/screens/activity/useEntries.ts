import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useMemo } from "react";

import type { ListReceipts } from "../../bindings";
import { callQuery, LIVE, SLOW } from "../../engine/queries";
import { interleave } from "./entries";
import { useReceipts } from "./useReceipts";

const FEW_RECALLS = 256;
const MOST_LIVE_RECALLS = 1024;

export function useEntries(project: string, filter: ListReceipts, options?: { whole: boolean }) {
  const receipts = useReceipts(project, filter, options);
  const feed = receipts.query.data;

  // Recalls have neither a severity nor a command, so those filters leave them out.
  const withRecalls = !filter.min_severity && !filter.text;
  // They have no cursor either. Doubling the limit keeps a long scroll from fetching them for every page.
  const limit = 2 ** Math.ceil(Math.log2(Math.max(feed?.rows.length ?? 0, FEW_RECALLS)));
  const recalls = useQuery({
    ...callQuery("memory.recalls", { session_id: filter.session_id, limit }, project),
    ...(limit > MOST_LIVE_RECALLS ? SLOW : LIVE),
    enabled: withRecalls,
    placeholderData: keepPreviousData,
  }).data?.recalls;

  const entries = useMemo(() => {
    const shown = withRecalls ? recalls?.filter((it) => !filter.session_id || it.session_id === filter.session_id) : [];
    return feed && interleave(feed.rows, shown ?? [], feed.hasMore);
  }, [feed, recalls, withRecalls, filter.session_id]);

  return { ...receipts, entries, hasMore: feed?.hasMore ?? false };
}
