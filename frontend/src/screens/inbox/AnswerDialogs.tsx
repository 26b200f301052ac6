import { useQuery } from "@tanstack/react-query";
import { useState } from "react";

import type { Answer, Approval } from "../../bindings";
import { callQuery } from "../../engine/queries";
import { Button } from "../../ui/Button";
import { Field } from "../../ui/Fields";
import { FormDialog } from "../../ui/FormDialog";
import { Fact } from "../../ui/Layout";
import { Literal } from "../../ui/Literal";

export interface AnswerDialogProps {
  request: Approval;
  disabled: boolean;
  error?: string;
  onAnswer: (answer: Answer) => void;
  onClose: () => void;
}

export function DenyDialog({ request, onAnswer, ...rest }: AnswerDialogProps) {
  const [reason, setReason] = useState("");
  const safer = request.receipt.findings.find((finding) => finding.safer)?.safer;
  return (
    <FormDialog
      {...rest}
      title="Deny with a reason"
      description="The agent reads your reason and carries on from there."
      action="Deny the call"
      onSubmit={() => onAnswer({ kind: "deny", reason: reason.trim() })}
    >
      <Field label="Reason">
        {(id) => <input id={id} value={reason} onChange={(event) => setReason(event.target.value)} />}
      </Field>
      {safer && (
        <div className="row">
          <p className="grow muted">
            Safer: <Literal text={safer} />
          </p>
          <Button onClick={() => setReason(safer)}>Use as the reason</Button>
        </div>
      )}
    </FormDialog>
  );
}

export function AlwaysDialog({ request: { always, project }, onAnswer, ...rest }: AnswerDialogProps) {
  if (!always) return null;
  return (
    <FormDialog
      {...rest}
      title="Always allow this?"
      description="Approves this call and stops asking within this scope. You can revoke it under Rules."
      action="Approve and always allow"
      onSubmit={() => onAnswer({ kind: "always" })}
    >
      <p className="note">
        <span>
          <Literal text={always.description} />
        </span>
      </p>
      <dl className="facts">
        <Fact name="Project">{project.name}</Fact>
        <Fact name="Rule">
          <code>{always.rule}</code>
        </Fact>
        {always.targets.length > 0 && (
          <Fact name="Targets">
            <pre>
              <Literal text={always.targets.join("\n")} />
            </pre>
          </Fact>
        )}
      </dl>
    </FormDialog>
  );
}

export function DropOrderDialog({ request, disabled, onAnswer, onClose }: AnswerDialogProps) {
  const orders = useQuery(callQuery("orders.list", {}, request.project.id)).data?.orders;
  const order = orders?.find(({ id }) => id === request.order_id);
  return (
    <FormDialog
      title="Drop this order?"
      description={`The call runs, and agents are no longer held to the order in ${request.project.name}.`}
      action="Approve and drop"
      danger
      disabled={disabled}
      onSubmit={() => onAnswer({ kind: "drop_order" })}
      onClose={onClose}
    >
      {order && <q className="note">{order.words}</q>}
    </FormDialog>
  );
}
