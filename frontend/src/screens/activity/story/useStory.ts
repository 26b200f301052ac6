import { useQuery } from "@tanstack/react-query";
import { useEffect, useMemo, useState } from "react";

import { callQuery, LIVE } from "../../../engine/queries";
import { useSteps } from "../../undo/useSteps";
import { useEntries } from "../useEntries";
import { concernsIn } from "./concerns";
import { turnsOf } from "./turns";

const ENTRIES_AT_A_TIME = 2000;
const UNTOLD = { prompts: [], kept: [] };

export function useStory(project: string, session: string) {
  // Concerns come from every call that is loaded, and an old one can still be undone.
  const { entries, hasMore, query, loadOlder, olderError } = useEntries(
    project,
    { session_id: session },
    { whole: true },
  );
  const [wanted, setWanted] = useState(ENTRIES_AT_A_TIME);
  const needsEntries = hasMore && (entries?.length ?? 0) < wanted;
  useEffect(() => {
    if (needsEntries) loadOlder();
  });

  // Steps are read as far back as the entries go.
  const oldest = entries?.at(-1)?.time;
  const { query: timeline, loadOlder: loadSteps } = useSteps(project, session);
  const steps = timeline.data?.steps;
  const lastStep = timeline.data?.has_more && !timeline.isPlaceholderData ? steps?.at(-1) : undefined;
  const needsSteps = lastStep && oldest && Date.parse(lastStep.at) > oldest;
  useEffect(() => {
    if (needsSteps) loadSteps();
  });

  const told = useQuery({ ...callQuery("sessions.story", { session_id: session }, project), ...LIVE });
  const story = told.isError ? (told.data ?? UNTOLD) : told.data;
  const turns = useMemo(() => {
    if (!entries || !story) return undefined;
    const all = turnsOf(story, entries, steps ?? []);
    // A turn from before the entries that were read would seem to have had no calls.
    return hasMore ? all.slice(0, all.findLastIndex(({ calls }) => calls.length > 0) + 1) : all;
  }, [story, entries, steps, hasMore]);
  const receipts = query.data?.rows;
  const concerns = useMemo(() => concernsIn(receipts ?? []), [receipts]);

  return {
    query,
    turns,
    concerns,
    calls: receipts?.length ?? 0,
    hasMore,
    error: olderError ?? timeline.error ?? told.error,
    showEarlier: () => setWanted((entries?.length ?? 0) * 2),
  };
}
