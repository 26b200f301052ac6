import { toast } from "sonner";

import type { SyncStatus } from "../../../bindings";
import { call } from "../../../engine/commands";
import { count } from "../../../text/format";
import { ConfirmButton } from "../../../ui/ConfirmButton";
import { Section } from "../../../ui/Layout";
import { Literal } from "../../../ui/Literal";

async function leave() {
  const { unsent } = await call("sync.leave", {}, null);
  if (unsent === 0) toast("Sync is off. Your memory stays here.");
  else
    toast(`Sync is off. Your memory stays here, with ${count(unsent, "change")} never sent.`, {
      duration: Infinity,
      closeButton: true,
    });
}

export function Leave({ status: { target } }: { status: SyncStatus }) {
  return (
    <Section title="Leave" hint="This machine stops syncing. The others go on.">
      <ConfirmButton
        question={{
          title: "Stop syncing on this machine?",
          description:
            "Your memory stays, here and in the target. This machine tries a last round and forgets the key, which you will need to join again.",
          action: "Leave and forget the key",
          subject: (
            <code>
              <Literal text={target ?? ""} />
            </code>
          ),
          run: leave,
        }}
      >
        Leave sync
      </ConfirmButton>
    </Section>
  );
}
