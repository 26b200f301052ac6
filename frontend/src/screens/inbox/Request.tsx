import { useQuery } from "@tanstack/react-query";

import type { Approval, Finding } from "../../bindings";
import { callQuery, LIVE } from "../../engine/queries";
import { CallView } from "../../receipt/CallView";
import { IntentDocument } from "../../receipt/IntentDocument";
import { SeverityMark } from "../../receipt/SeverityMark";
import { Stakes } from "../../receipt/Stakes";
import { UserRequest } from "../../receipt/UserRequest";
import { headline } from "../../receipt/words";
import { useAgentName, useCaller } from "../../shell/agents";
import { Pane } from "../../ui/Layout";
import { Literal } from "../../ui/Literal";
import { Answers, type AnswersProps } from "./Answers";
import { Countdown } from "./Countdown";
import { gravestFirst, isLong } from "./danger";
import { sentSentence } from "./sent";

export function Request({ request, isOver, onAnswered }: AnswersProps) {
  const { receipt, project } = request;
  const agent = useAgentName(receipt.agent);
  const caller = useCaller(receipt);
  const origin = [project.name, receipt.place.branch, agent, receipt.agent_id && "subagent"]
    .filter(Boolean)
    .join(" · ");
  const action = receipt.parsed?.action;
  const reason = receipt.findings.find(({ severity }) => severity === receipt.severity)?.reason;
  const replaced = useQuery({
    ...callQuery("approvals.replaced", { id: request.id }, project.id),
    ...LIVE,
    enabled: action?.kind === "write",
  });
  return (
    <div className="screen">
      <Pane label="Request" className="sheet stack">
        <header>
          <div className="row wrap">
            <SeverityMark severity={receipt.severity} />
            <span className="muted grow">
              <Literal text={origin} />
            </span>
            <span className="muted">
              {isOver ? "No longer waiting" : <Standing request={request} caller={caller} />}
            </span>
          </div>
          <h2 className="headline">
            <Literal text={headline(receipt)} />
          </h2>
          <p className="muted">
            <Literal text={reason || request.question} />
          </p>
        </header>
        {request.is_deferred && !request.sent && (
          <p className="note">
            This call was refused for now, because {caller} could not ask you. Your answer counts when it makes the same
            call again, within an hour.
          </p>
        )}
        {isLong(request.subject) && receipt.findings.length > 0 && <Danger findings={receipt.findings} />}
        <CallView receipt={receipt} subject={request.subject} replaced={replaced.data?.text} />
        {(replaced.isError || replaced.data?.text === null) && (
          <small className="muted">
            Only the new text is shown: the file is new, or what it holds now cannot be shown.
          </small>
        )}
        {action?.kind === "patch" && action.changes.some(({ kind }) => kind === "write") && (
          <small className="muted">For a file that is written whole, only the new text is shown.</small>
        )}
        <Stakes receipt={receipt} />
        <UserRequest text={receipt.request} />
        {receipt.intent && <IntentDocument intent={receipt.intent} />}
      </Pane>
      {request.sent ? (
        <p className="answers muted" role="status">
          {sentSentence(request, request.sent, caller)}
        </p>
      ) : (
        <Answers request={request} isOver={isOver} onAnswered={onAnswered} />
      )}
    </div>
  );
}

/** Where else the question is, or goes. */
function Standing({ request, caller }: { request: Approval; caller: string }) {
  const { is_deferred, expires_at, asked_by, attended } = request;
  if (is_deferred) return "Refused for now";
  if (expires_at) {
    return (
      <>
        Goes back to {caller} in <Countdown until={expires_at} />
      </>
    );
  }
  if (asked_by === "host") return `Asked by ${caller}’s own permission prompt`;
  return attended && "Also asked in the terminal";
}

function Danger({ findings }: { findings: Finding[] }) {
  return (
    <section className="note warn" aria-label="What matters in this long call">
      <div className="grow">
        {gravestFirst(findings).map(({ severity, action, excerpt = "" }, index) => (
          <div key={index}>
            <p className="row">
              <SeverityMark severity={severity} bare />
              <strong>
                <Literal text={action} />
              </strong>
            </p>
            <pre>
              <Literal text={excerpt} />
            </pre>
          </div>
        ))}
        <small>The call is long. The rest of it is below.</small>
      </div>
    </section>
  );
}
