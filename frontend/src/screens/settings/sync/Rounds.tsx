import { RefreshCw } from "lucide-react";
import { useState } from "react";

import type { SyncState, SyncStatus } from "../../../bindings";
import { useChange } from "../../../engine/queries";
import { count, moment, number } from "../../../text/format";
import { Button } from "../../../ui/Button";
import { Fact, Section } from "../../../ui/Layout";
import { Literal } from "../../../ui/Literal";
import { ErrorNote } from "../../../ui/States";
import { KeyDialog } from "./KeyDialog";

const STATES: Record<SyncState, string> = {
  off: "Sync is off",
  ok: "Sync is on",
  unreachable: "The target cannot be reached",
  wrong_key: "The key does not fit the target",
  no_key: "This machine does not have the key",
  newer_format: "Sync needs a newer Taffrail",
  failed: "Sync has stopped",
};

/** How sync stands, and how its last round went. */
export function Rounds({ status }: { status: SyncStatus }) {
  const { state, problem, remarks, synced_at, sent, received, unsent } = status;
  const target = status.target ?? "";
  const now = useChange("sync.now", null, { showsError: true });
  const [isAskingKey, setAskingKey] = useState(false);
  return (
    <Section title={STATES[state]} hint="A round of sending and receiving runs in the background every few minutes.">
      <dl className="facts">
        <Fact name="Target">
          <code>
            <Literal text={target} />
          </code>
        </Fact>
        <Fact name="Last synced">
          {synced_at ? `${moment(synced_at)}: ${number(sent)} sent, ${number(received)} received` : "Not yet"}
        </Fact>
        <Fact name="To be sent">{unsent > 0 ? count(unsent, "change") : "Nothing"}</Fact>
      </dl>
      {problem && (
        <p className="note bad" role="alert">
          <span className="prose">
            The last round failed, and nothing is lost: <Literal text={problem} />
          </span>
        </p>
      )}
      {remarks.length > 0 && (
        <p className="note warn">
          <span className="prose">
            <Literal text={remarks.join("\n")} />
          </span>
        </p>
      )}
      <div className="row">
        <Button icon={RefreshCw} aria-disabled={now.isPending} onClick={() => now.mutate({})}>
          {now.isPending ? "Syncing…" : "Sync now"}
        </Button>
        {(state === "no_key" || state === "wrong_key") && (
          <Button tone="primary" onClick={() => setAskingKey(true)}>
            Enter the key
          </Button>
        )}
      </div>
      <ErrorNote error={now.error} />
      {isAskingKey && <KeyDialog shown={target} onClose={() => setAskingKey(false)} />}
    </Section>
  );
}
