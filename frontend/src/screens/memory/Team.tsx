/** Memories that are shared through the repository. */
import { useQuery } from "@tanstack/react-query";
import { Users } from "lucide-react";
import { toast } from "sonner";

import { callQuery, SLOW } from "../../engine/queries";
import { useCheckout, useCheckoutChange } from "../../shell/checkout";
import { count } from "../../text/format";
import { Fact } from "../../ui/Layout";
import { Unreadable } from "../../ui/States";

function useTeam(project: string) {
  return useQuery({ ...callQuery("memory.team", {}, project, useCheckout()), ...SLOW }).data;
}

export function Sharing({ project, id }: { project: string; id: string }) {
  const team = useTeam(project);
  const shared = team?.shared.includes(id) ?? false;
  const share = useCheckoutChange("memory.share", project, {
    onSuccess: (next) =>
      toast(next.shared.includes(id) ? "Shared with the team" : "No longer shared", {
        description: `Commit the change in ${next.folder} for it to reach your teammates.`,
      }),
  });
  return (
    <Fact name="Team">
      <span className="row">
        {shared && "Shared."}
        <button type="button" className="link" onClick={() => share.mutate({ id, shared: !shared })}>
          {shared ? "Stop sharing" : "Share with the team"}
        </button>
      </span>
    </Fact>
  );
}

export function TeamNotes({ project }: { project: string }) {
  const { waiting = 0, problems = [] } = useTeam(project) ?? {};
  return (
    <>
      {waiting > 0 && (
        <p className="banner" role="status">
          <Users aria-hidden size={15} />
          <span>
            Your team has shared {count(waiting, "memory", "memories")}. If you trust this repository, run{" "}
            <code>taffrail config trust-repo</code> in it.
          </span>
        </p>
      )}
      <Unreadable noun="shared file" problems={problems} />
    </>
  );
}
