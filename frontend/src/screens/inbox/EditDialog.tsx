import { useState } from "react";

import { asText, fieldsOf, subjectField } from "../../receipt/input";
import { label } from "../../text/format";
import { visiblePieces } from "../../text/visible";
import { Field } from "../../ui/Fields";
import { FormDialog } from "../../ui/FormDialog";
import { Literal } from "../../ui/Literal";
import type { AnswerDialogProps } from "./AnswerDialogs";
import { editedFields, isAbridged } from "./edits";

export function EditDialog({ request, disabled, error, onAnswer, onClose }: AnswerDialogProps) {
  const subject = subjectField(request.receipt);
  const input = fieldsOf(request.receipt.input);
  // The subject comes first, and whole.
  const original = subject ? Object.assign({ [subject]: "" }, input, { [subject]: request.subject }) : input;
  const [texts, setTexts] = useState<Record<string, string>>({});
  const { fields, problem } = editedFields(original, texts, subject);

  return (
    <FormDialog
      title="Edit the call"
      description="Your version is approved in place of the agent’s."
      action="Approve as edited"
      disabled={disabled || problem !== undefined || Object.keys(fields).length === 0}
      error={error ?? problem}
      onSubmit={() => onAnswer({ kind: "edit", fields })}
      onClose={onClose}
    >
      {Object.entries(original).map(([name, value]) => {
        const text = texts[name] ?? asText(value);
        return (
          <Field key={name} label={label(name)}>
            {(id) => (
              <>
                <textarea
                  id={id}
                  className="mono"
                  spellCheck={false}
                  readOnly={isAbridged(value)}
                  rows={Math.min(text.split("\n").length + Math.floor(text.length / 70) + Number(name === subject), 10)}
                  value={text}
                  onChange={(event) => setTexts({ ...texts, [name]: event.target.value })}
                />
                {isAbridged(value) && (
                  <p className="note warn">
                    This is too long to show whole, so it cannot be edited. […] marks what is left out.
                  </p>
                )}
                {visiblePieces(text).some(({ escaped }) => escaped) && (
                  <pre>
                    <Literal text={text} />
                  </pre>
                )}
              </>
            )}
          </Field>
        );
      })}
    </FormDialog>
  );
}
