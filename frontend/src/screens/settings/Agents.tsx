import { toast } from "sonner";

import type { AgentStatus } from "../../bindings";
import { connectAgent } from "../../engine/commands";
import { useAction } from "../../engine/queries";
import { useAgents } from "../../shell/agents";
import { ago, moment } from "../../text/format";
import { Button } from "../../ui/Button";
import { ConfirmButton } from "../../ui/ConfirmButton";
import { ErrorNote } from "../../ui/States";
import { useNow } from "../../ui/useNow";

const isConnected = ({ connected_at }: AgentStatus) => connected_at !== null;

/** The first is offered even if it was not found, so that there is always one. */
const isOffered = (agent: AgentStatus, index: number) => index === 0 || agent.is_found || isConnected(agent);

/** On the first run, only those worth connecting, and no way back. */
export function Agents({ isFirstRun = false }: { isFirstRun?: boolean }) {
  const { data, error } = useAgents();
  if (!data) return error ? <ErrorNote error={error} /> : <p className="muted">Looking for agents…</p>;
  const connected = data.agents.filter(isConnected).length;
  return (
    <ul className="items agents" aria-label="Agents">
      {(isFirstRun ? data.agents.filter(isOffered) : data.agents).map((agent, index) => (
        <AgentRow
          key={agent.id}
          agent={agent}
          isSuggested={isFirstRun && index === 0 && connected === 0}
          canDisconnect={!isFirstRun}
          isLast={connected === 1}
        />
      ))}
    </ul>
  );
}

function state({ is_found, connected_at, last_event }: AgentStatus, now: number): string {
  if (!connected_at) return is_found ? "Found, and not connected." : "Not found on this machine.";
  return `Connected. ${last_event ? `Its hooks last fired ${ago(last_event, now)}.` : "None of its hooks has fired yet."}`;
}

interface RowProps {
  agent: AgentStatus;
  isSuggested: boolean;
  canDisconnect: boolean;
  /** No other is connected, if this one is. */
  isLast: boolean;
}

function AgentRow({ agent, isSuggested, canDisconnect, isLast }: RowProps) {
  const { id, name, last_event, last_step, tried } = agent;
  const now = useNow();
  const connect = useAction(() => connectAgent(id, true), { showsError: true, queue: "agents" });
  return (
    <li>
      <div className="row">
        <div className="grow">
          <strong>{name}</strong>
          <small className="muted block" title={last_event ? moment(last_event) : undefined}>
            {state(agent, now)}
          </small>
          <small className="muted block">
            {tried ? `Tried with version ${tried}.` : "Its support follows its documentation, and has not been run."}
          </small>
        </div>
        {isConnected(agent) ? (
          canDisconnect && <Disconnect agent={agent} isLast={isLast} />
        ) : (
          <Button
            tone={isSuggested ? "primary" : "plain"}
            disabled={connect.isPending}
            onClick={() => connect.mutate()}
          >
            {connect.isPending ? "Connecting…" : `Connect ${name}`}
          </Button>
        )}
      </div>
      {isConnected(agent) && !last_event && last_step && (
        <p className="note warn" role="status">
          {last_step}
        </p>
      )}
      {isConnected(agent) && connect.data && <pre className="note">{connect.data}</pre>}
      <ErrorNote error={connect.error} />
    </li>
  );
}

function Disconnect({ agent: { id, name }, isLast }: Pick<RowProps, "agent" | "isLast">) {
  return (
    <ConfirmButton
      aria-label={`Disconnect ${name}`}
      question={{
        title: `Disconnect ${name}?`,
        description: "Your memory, receipts and checkpoints stay, and you can connect it again.",
        action: "Disconnect",
        subject: `Taffrail will no longer check or remember what ${name} does.${
          isLast ? " No other agent is connected, so the engine stops too." : ""
        }`,
        run: async () => toast(await connectAgent(id, false)),
      }}
    >
      Disconnect
    </ConfirmButton>
  );
}
