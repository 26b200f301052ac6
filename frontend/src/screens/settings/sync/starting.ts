/** Starting sync. All of it outlives a visit to another screen, and none of it is written anywhere. */
import { create } from "zustand";

import { call, expandHome } from "../../../engine/commands";
import { queryClient } from "../../../engine/queries";
import { useCloseWarning } from "../../../ui/useCloseWarning";

interface Start {
  way: "start" | "join";
  target: string;
  scope: "all" | "chosen";
  chosen: string[];
  conversations: boolean;
  isUnderWay: boolean;
  error: unknown;
}

export const useStart = create<Start>(() => ({
  way: "start",
  target: "",
  scope: "all",
  chosen: [],
  conversations: false,
  isUnderWay: false,
  error: null,
}));

/** A new target's key, until the user has confirmed keeping it. The engine never gives it again. */
export const useNewKey = create<{ key: string | null }>(() => ({ key: null }));

export function useKeyWarning() {
  const isComing = useStart(({ way, isUnderWay }) => way === "start" && isUnderWay);
  const isWaiting = useNewKey(({ key }) => key !== null);
  useCloseWarning((isComing || isWaiting) && "Keep your new sync key first: it is never shown again");
}

/** `key` joins a target that exists. Without `projects`, all of them travel. */
export async function startSync(key: string | null, projects: string[] | null) {
  const { target, conversations, isUnderWay } = useStart.getState();
  if (isUnderWay) return;
  useStart.setState({ isUnderWay: true, error: null });
  try {
    const request = { target: await expandHome(target.trim()), key, projects, conversations };
    const started = await call("sync.start", request, null);
    useNewKey.setState({ key: started.key });
    await queryClient.invalidateQueries({ queryKey: ["sync.status"] });
    useStart.setState(useStart.getInitialState());
  } catch (error) {
    useStart.setState({ isUnderWay: false, error });
  }
}
