import { useEffect, useState } from "react";

import { useUpdate } from "../../engine/link";
import { setQuery, useQueryValue } from "../../shell/route";
import { inArrivalOrder, inView } from "./queue";

const choose = (id: string | null) => setQuery({ id });

export function useQueue() {
  const { approvals } = useUpdate();
  const chosen = useQueryValue("id");
  const [known, setKnown] = useState<string[]>([]);
  const [answeredHere, setAnsweredHere] = useState<string | null>(null);

  const requests = inArrivalOrder(approvals, known);
  if (requests.some(({ id }) => !known.includes(id))) setKnown(requests.map(({ id }) => id));

  // After an answer given here, the next request is expected. It may still have to be picked from a stale list.
  const others = requests.filter(({ id }) => id !== answeredHere);
  const movesOn = chosen === answeredHere && (others.length === requests.length || others.some(({ sent }) => !sent));
  const shown = movesOn ? inView(others, null) : inView(requests, chosen);
  const shownId = shown === "gone" ? chosen : (shown?.id ?? null);
  useEffect(() => {
    if (shownId !== chosen) choose(shownId);
  }, [shownId, chosen]);

  function pick(id: string | null) {
    setAnsweredHere(null);
    choose(id);
  }

  function step(by: number) {
    const next = shown === "gone" ? requests[0] : requests[requests.findIndex((request) => request === shown) + by];
    if (next) pick(next.id);
  }

  return { requests, shown, choose: pick, step, answered: setAnsweredHere };
}
