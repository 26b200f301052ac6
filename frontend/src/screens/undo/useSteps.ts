import { useInfiniteQuery } from "@tanstack/react-query";

import { call } from "../../engine/commands";
import { LIVE } from "../../engine/queries";

const PAGE = 50;
/** A refresh fetches every page again, so it stops once a person has gone far into the past. */
const MOST_LIVE_PAGES = 3;

export function useSteps(project: string) {
  return useInfiniteQuery({
    queryKey: ["undo.timeline", project],
    queryFn: ({ pageParam }) => call("undo.timeline", { limit: PAGE, before: pageParam, everywhere: true }, project),
    initialPageParam: undefined as string | undefined,
    getNextPageParam: ({ steps, has_more }) => (has_more ? steps.at(-1)?.id : undefined),
    select: ({ pages }) => pages.flatMap(({ steps }) => steps),
    refetchInterval: ({ state }) => (state.data?.pages.length ?? 0) <= MOST_LIVE_PAGES && LIVE.refetchInterval,
    refetchOnWindowFocus: false,
  });
}
