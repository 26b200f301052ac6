/** The agents that Taffrail serves. The window knows them only by what the engine lists. */
import { useQuery } from "@tanstack/react-query";

import type { Receipt } from "../bindings";
import { callQuery, LIVE } from "../engine/queries";

const AGENTS = callQuery("agents.list", {}, null);

export const useAgents = () => useQuery({ ...AGENTS, ...LIVE });

/** An empty id means the first agent. One that the engine does not list stands for itself. */
export function useAgentName(id: string | null): string | undefined {
  // Names do not change, so a row that scrolls into view need not ask again.
  const { data, isPending } = useQuery({ ...AGENTS, staleTime: Infinity });
  if (id === null || isPending) return undefined;
  const agent = id === "" ? data?.agents[0] : data?.agents.find((it) => it.id === id);
  return agent?.name ?? (id || undefined);
}

/** Who made a call, for the middle of a sentence. */
export const useCaller = ({ agent }: Pick<Receipt, "agent">) => useAgentName(agent) ?? "the agent";
