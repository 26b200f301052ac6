import { Undo2 } from "lucide-react";

import type { Recall, Receipt } from "../../bindings";
import { CallView } from "../../receipt/CallView";
import { IntentDocument } from "../../receipt/IntentDocument";
import { Reasons } from "../../receipt/Reasons";
import { SeverityMark } from "../../receipt/SeverityMark";
import { Stakes } from "../../receipt/Stakes";
import { UserRequest } from "../../receipt/UserRequest";
import { canBeUndone, decisionSentence, headline, isCall, OUTCOMES } from "../../receipt/words";
import { useAgentName } from "../../shell/agents";
import { navigate, setQuery } from "../../shell/route";
import { count, moment } from "../../text/format";
import { Button } from "../../ui/Button";
import { Fact } from "../../ui/Layout";
import { Literal } from "../../ui/Literal";
import { PageText } from "../../ui/PageText";
import { ChangeList } from "../undo/ChangeList";
import { baseName } from "../undo/paths";
import { openUndo } from "../undo/ways";
import { TRIGGERS } from "./entries";
import { openStory } from "./story/address";

function SessionLink({ session, name }: { session: string; name: string }) {
  return (
    <button type="button" className="link" title="Show its story" onClick={() => openStory(session)}>
      {name}
    </button>
  );
}

export function ReceiptDetail({ receipt, sessionName }: { receipt: Receipt; sessionName: string }) {
  const { place, changes, undone_by } = receipt;
  const agent = useAgentName(receipt.agent);
  const checkout = baseName(place.worktree);
  return (
    <>
      <header>
        <div className="row">
          <SeverityMark severity={receipt.severity} />
          <span className="muted grow">{moment(receipt.at)}</span>
          {canBeUndone(receipt) && (
            <Button icon={Undo2} onClick={() => openUndo(receipt.id)}>
              Undo this call
            </Button>
          )}
        </div>
        <h2 className="headline">
          <Literal text={headline(receipt)} />
        </h2>
      </header>
      <CallView receipt={receipt} />
      <Stakes receipt={receipt} />
      {changes && (
        <section>
          <h3>What it changed</h3>
          <ChangeList changes={changes} worktree={place.worktree} isUndone={undone_by !== null} />
        </section>
      )}
      <UserRequest text={receipt.request} />
      <section>
        <h3>Receipt</h3>
        <dl className="facts">
          <Fact name="Decision">
            <Literal text={decisionSentence(receipt)} />
          </Fact>
          {isCall(receipt) && (
            <Fact name="Outcome">
              {OUTCOMES[receipt.outcome]}
              {undone_by && (
                <>
                  , then{" "}
                  <button type="button" className="link" onClick={() => setQuery({ id: undone_by, session: null })}>
                    undone
                  </button>
                </>
              )}
            </Fact>
          )}
          {agent && <Fact name="Agent">{agent}</Fact>}
          {receipt.session_id && (
            <Fact name="Session">
              <SessionLink session={receipt.session_id} name={sessionName} />
              {receipt.agent_id && ", by a subagent"}
            </Fact>
          )}
          <Fact name="Place">
            <span title={place.worktree}>
              <Literal text={place.branch ? `${checkout}, on ${place.branch}` : checkout} />
            </span>
          </Fact>
          <Fact name="Id">
            <code>{receipt.id}</code>
          </Fact>
        </dl>
      </section>
      {(receipt.routed_because || receipt.findings.length > 0) && (
        <section>
          <h3>Why</h3>
          <Reasons receipt={receipt} />
        </section>
      )}
      {receipt.intent && <IntentDocument intent={receipt.intent} />}
    </>
  );
}

export function RecallDetail({ recall, sessionName }: { recall: Recall; sessionName: string }) {
  return (
    <>
      <header>
        <span className="muted">{moment(recall.at)}</span>
        <h2 className="headline">What the agent was told {TRIGGERS[recall.trigger]}</h2>
        <p className="muted">
          {count(recall.characters, "character")}, in <SessionLink session={recall.session_id} name={sessionName} />
        </p>
      </header>
      <div>
        {recall.items.map(({ text, why }, index) => (
          <div key={index} className="entry">
            <PageText markdown={text} />
            <small className="row muted">
              <span className="grow">{why}</span>
              <button
                type="button"
                className="link"
                onClick={() => navigate(`/memory?${new URLSearchParams({ q: text.slice(0, 120) }).toString()}`)}
              >
                Find in memory
              </button>
            </small>
          </div>
        ))}
      </div>
    </>
  );
}
