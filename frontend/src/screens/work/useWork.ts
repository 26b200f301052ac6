import { useState } from "react";

import type { Work } from "../../bindings";
import { call, type Method, type Params } from "../../engine/commands";
import { callQuery, type ChangeOptions, queryClient, useAction } from "../../engine/queries";

export const workQuery = (project: string) => callQuery("work.get", {}, project);

function staleness(method: Method, shown: Work, now: Work): string | undefined {
  if (now.folder !== shown.folder) {
    return `Nothing was changed. This was meant for ${shown.folder}, but the project is now active in ${now.folder}.`;
  }
  if (method === "runs.stop" && now.run?.started_at !== shown.run?.started_at) {
    return "Nothing was stopped. That run is over, and another has begun.";
  }
  return undefined;
}

/** The engine acts in the checkout that was last active, so a change is refused unless that is the one shown. */
export async function changeWork<M extends Method>(
  method: M,
  params: Params<M>,
  project: string,
  shown: Work | undefined,
) {
  const problem = shown && staleness(method, shown, await call("work.get", {}, project));
  if (problem) throw new Error(problem);
  return call(method, params, project);
}

/** For a dialog, whose target is what was on screen as it opened. */
export function useWorkChange<M extends Method>(method: M, project: string, options: ChangeOptions<M>) {
  const [shown] = useState(() => queryClient.getQueryData(workQuery(project).queryKey));
  return useAction((params: Params<M>) => changeWork(method, params, project, shown), options);
}
