import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useEffect, useMemo, useState } from "react";

import { callQuery, SLOW } from "../../../engine/queries";
import { useSteps } from "../../undo/useSteps";
import { useEntries } from "../useEntries";
import { concernsIn } from "./concerns";
import { turnsOf } from "./turns";

const ENTRIES_AT_A_TIME = 2000;
const MOST_MEMORIES = 500;
const MOST_STEPS = 3200;
const HOUR = 3_600_000;

export function useStory(project: string, session: string) {
  const { entries, hasMore, query, loadOlder, olderError } = useEntries(project, { session_id: session });
  const [wanted, setWanted] = useState(ENTRIES_AT_A_TIME);
  const needsEntries = hasMore && (entries?.length ?? 0) < wanted;
  useEffect(() => {
    if (needsEntries) loadOlder();
  });

  // Steps and memories are listed for the whole project, so they are read as far back as the entries go.
  const [newest, oldest] = [entries?.at(0)?.time, entries?.at(-1)?.time];
  const { query: timeline, loadOlder: loadSteps } = useSteps(project);
  const steps = timeline.data?.steps;
  const lastStep = timeline.data?.has_more && !timeline.isPlaceholderData ? steps?.at(-1) : undefined;
  const needsSteps = lastStep && oldest && Date.parse(lastStep.at) > oldest && (steps?.length ?? 0) < MOST_STEPS;
  useEffect(() => {
    if (needsSteps) loadSteps();
  });

  const hour = (time = 0, shift: number) => new Date((Math.floor(time / HOUR) + shift) * HOUR).toISOString();
  const filter = { after: hour(oldest, -1), before: hour(newest, 2) };
  const memories = useQuery({
    ...callQuery("memory.list", { filter, limit: MOST_MEMORIES }, project),
    ...SLOW,
    enabled: oldest !== undefined,
    placeholderData: keepPreviousData,
  });

  const kept = memories.data?.memories;
  const turns = useMemo(
    () =>
      entries &&
      turnsOf(
        entries,
        steps?.filter((it) => it.kind === "call" && it.session_id === session) ?? [],
        kept?.filter((it) => it.source.session_id === session) ?? [],
      ),
    [entries, steps, kept, session],
  );
  const receipts = query.data?.rows;
  const concerns = useMemo(() => concernsIn(receipts ?? []), [receipts]);

  return {
    query,
    turns,
    concerns,
    calls: receipts?.length ?? 0,
    hasMore,
    error: olderError ?? timeline.error ?? memories.error,
    showEarlier: () => setWanted((entries?.length ?? 0) * 2),
  };
}
