/** Forgetting and restoring several memories, or turns of a conversation, with a way back. */
import { toast } from "sonner";

import { call, messageOf } from "../../engine/commands";
import { queryClient } from "../../engine/queries";
import { number } from "../../text/format";

type Way = "memory.forget" | "memory.restore";

/** Goes on past one that fails. Returns the ids that were changed. */
async function each(way: Way, ids: string[], project: string): Promise<string[]> {
  const done: string[] = [];
  let failure: unknown;
  for (const id of ids) {
    try {
      await call(way, { id }, project);
      done.push(id);
    } catch (error) {
      failure = error;
    }
  }
  if (done.length < ids.length) {
    const verb = way === "memory.forget" ? "forgotten" : "restored";
    toast.error(`${number(ids.length - done.length)} of ${number(ids.length)} could not be ${verb}`, {
      description: messageOf(failure),
    });
  }
  return done;
}

type Naming = (amount: number) => string;

export async function restoreAll(ids: string[], project: string, named: Naming) {
  const done = await each("memory.restore", ids, project);
  if (done.length > 0) toast(`Restored ${named(done.length)}`);
  return done;
}

/** The notice stays, since it is the only way back for a turn. */
export async function forgetAll(ids: string[], project: string, named: Naming) {
  const done = await each("memory.forget", ids, project);
  let isTakenBack = false;
  function takeBack() {
    if (isTakenBack) return;
    isTakenBack = true;
    void restoreAll(done, project, named).then(() => queryClient.invalidateQueries());
  }
  if (done.length > 0) {
    toast(`Forgot ${named(done.length)}`, {
      duration: Infinity,
      closeButton: true,
      action: { label: "Bring back", onClick: takeBack },
    });
  }
  return done;
}
