import { type ComponentProps, useEffect, useState } from "react";
import { toast } from "sonner";

import type { Answer, Approval } from "../../bindings";
import { call } from "../../engine/commands";
import { useAction } from "../../engine/queries";
import { Reasons } from "../../receipt/Reasons";
import { useCaller } from "../../shell/agents";
import { Button } from "../../ui/Button";
import { FormDialog } from "../../ui/FormDialog";
import { Literal } from "../../ui/Literal";
import { AlwaysDialog, DenyDialog, DropOrderDialog } from "./AnswerDialogs";
import { EditDialog } from "./EditDialog";
import { hold, letGo } from "./held";
import { sentSentence } from "./sent";
import { useArmed } from "./useArmed";
import { useLetter } from "./useLetter";

interface KeyedProps extends ComponentProps<typeof Button> {
  shortcut: string;
  ready: boolean;
  onClick: () => void;
}

/** `aria-disabled`, because a disabled button would hide its clicks from `useArmed`. */
function Keyed({ ready, onClick, ...rest }: KeyedProps) {
  useLetter(rest.shortcut, onClick, ready);
  return <Button {...rest} aria-disabled={!ready} onClick={ready ? onClick : undefined} />;
}

const TOO_LATE =
  "This request was answered elsewhere, or its time ran out. What you typed cannot be sent, but you can still copy it.";

export interface AnswersProps {
  request: Approval;
  /** It stopped waiting while its answer was being typed. */
  isOver: boolean;
  onAnswered: () => void;
}

export function Answers({ request, isOver, onAnswered }: AnswersProps) {
  const [dialog, setDialog] = useState<"deny" | "edit" | "always" | "drop" | "explain">();
  function onClose() {
    setDialog(undefined);
    letGo();
  }
  useEffect(() => letGo, []);
  const caller = useCaller(request.receipt);
  const answer = useAction(
    (answer: Answer) => call("approvals.answer", { id: request.id, answer, via: "window" }, request.project.id),
    {
      onSuccess: (_, given) => {
        // The inbox may move on to the next request, and nothing runs until the person has done this.
        if (request.is_deferred && given.kind !== "deny")
          toast(sentSentence(request, given, caller), { duration: 15_000 });
        onClose();
        onAnswered();
      },
    },
  );
  const ready = useArmed() && !isOver && !answer.isPending && !answer.isSuccess;
  // An answer given here also ends the wait, a moment before its reply comes.
  const error = isOver && !answer.isPending ? TOO_LATE : undefined;
  const dialogProps = { request, onClose, onAnswer: answer.mutate, disabled: !ready, error };

  return (
    <div className="answers" role="group" aria-label="Answers" onChange={() => hold(request)}>
      <Keyed ready={ready} shortcut="X" tone="quiet" onClick={() => setDialog("explain")}>
        Explain
      </Keyed>
      <Keyed ready={ready} shortcut="E" tone="quiet" onClick={() => setDialog("edit")}>
        Edit
      </Keyed>
      {request.always && (
        <Keyed ready={ready} shortcut="W" tone="quiet" onClick={() => setDialog("always")}>
          Always allow
        </Keyed>
      )}
      {request.order_id && (
        <Keyed ready={ready} shortcut="O" tone="quiet" onClick={() => setDialog("drop")}>
          Approve and drop this order
        </Keyed>
      )}
      <div className="row end grow">
        <Keyed ready={ready} shortcut="R" onClick={() => setDialog("deny")}>
          Deny with reason
        </Keyed>
        <Keyed ready={ready} shortcut="D" onClick={() => answer.mutate({ kind: "deny", reason: "" })}>
          Deny
        </Keyed>
        <Keyed ready={ready} shortcut="A" tone="primary" onClick={() => answer.mutate({ kind: "approve" })}>
          {request.order_id ? "Approve once" : "Approve"}
        </Keyed>
      </div>
      {dialog === "deny" && <DenyDialog {...dialogProps} />}
      {dialog === "edit" && <EditDialog {...dialogProps} />}
      {dialog === "always" && <AlwaysDialog {...dialogProps} />}
      {dialog === "drop" && <DropOrderDialog {...dialogProps} />}
      {dialog === "explain" && (
        <FormDialog title="Why you are asked" description="The question, and what led to it." onClose={onClose}>
          <p className="note prose">
            <span>
              <Literal text={request.question} />
            </span>
          </p>
          <Reasons receipt={request.receipt} />
        </FormDialog>
      )}
    </div>
  );
}
