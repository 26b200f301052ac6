import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useState } from "react";

import { callQuery, LIVE, SLOW } from "../../engine/queries";

const PAGE = 50;
const MOST_LIVE_STEPS = 400;

export function useSteps(project: string, session_id?: string) {
  const [limit, setLimit] = useState(PAGE);
  const query = useQuery({
    ...callQuery("undo.timeline", { limit, everywhere: true, session_id }, project),
    ...(limit > MOST_LIVE_STEPS ? SLOW : LIVE),
    placeholderData: keepPreviousData,
  });
  return { query, loadOlder: () => setLimit(limit * 2) };
}
