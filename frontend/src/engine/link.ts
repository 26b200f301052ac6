/** The app's connection to the engine, and what the engine last pushed through it. */
import { listen } from "@tauri-apps/api/event";
import { createContext, use } from "react";
import { create } from "zustand";

import type { Update } from "../bindings";
import { currentLink, type Link, messageOf } from "./commands";
import { queryClient } from "./queries";

export const useLink = create<Link>(() => ({ state: "connecting" }));

/** Without the engine, the screens are mounted but hidden. */
export const useIsConnected = () => useLink(({ state }) => state === "connected");

export const UpdateContext = createContext<Update | null>(null);

/** The latest update, for screens, which are mounted only once there has been one. */
export function useUpdate(): Update {
  const update = use(UpdateContext);
  if (!update) throw new Error("The engine has not reported yet.");
  return update;
}

/** Leaves out progress, which arrives many times a second. */
function dataStamp(link: Link): string {
  if (link.state !== "connected") return link.state;
  const { status, approvals, preset } = link.update;
  return JSON.stringify([
    status.pid,
    status.models.state,
    status.backfill?.running,
    preset,
    approvals.map(({ id }) => id),
  ]);
}

function accept(link: Link) {
  const changed = dataStamp(link) !== dataStamp(useLink.getState());
  useLink.setState(link, true);
  if (changed && link.state === "connected") void queryClient.invalidateQueries();
}

export async function followLink() {
  const initial = useLink.getState();
  try {
    await listen<Link>("link", ({ payload }) => accept(payload));
    const link = await currentLink();
    // An event that came in the meantime is newer than this reply.
    if (useLink.getState() === initial) accept(link);
  } catch (error) {
    accept({ state: "failed", error: messageOf(error) });
  }
}
