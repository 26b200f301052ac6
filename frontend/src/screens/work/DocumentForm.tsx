import { useState } from "react";

import type { Document, DocumentKind } from "../../bindings";
import { useCheckoutChange } from "../../shell/checkout";
import { setQuery } from "../../shell/route";
import { Field, Select } from "../../ui/Fields";
import { FormDialog } from "../../ui/FormDialog";
import { KINDS } from "./statuses";

interface Props {
  project: string;
  documents: Document[];
  onClose: () => void;
}

export function DocumentForm({ project, documents, onClose }: Props) {
  const plans = documents
    .filter(({ kind, status }) => kind === "plan" && status !== "done" && status !== "abandoned")
    .map(({ id, title }) => [id, `${id} · ${title}`] as const);
  const [kind, setKind] = useState<DocumentKind>("discussion");
  const [plan, setPlan] = useState(plans.at(-1)?.[0] ?? "");
  const [texts, setTexts] = useState({ title: "", intent: "", command: "", prediction: "" });
  const text = (field: keyof typeof texts) => ({
    value: texts[field],
    onChange: (event: { target: { value: string } }) => setTexts({ ...texts, [field]: event.target.value }),
  });
  const add = useCheckoutChange("documents.new", project, {
    showsError: true,
    onSuccess: ({ id }) => setQuery({ id, add: null }),
  });
  const { title, intent, command, prediction } = texts;
  const ticket = kind === "ticket" && { plan, checks: [{ command, prediction: prediction || undefined }] };

  return (
    <FormDialog
      title="Add a document"
      description="It is saved as Markdown in the project’s .taffrail folder."
      action="Save document"
      disabled={!title.trim() || (kind === "ticket" && !command.trim()) || add.isPending}
      error={add.error}
      onSubmit={() => add.mutate({ kind, title, intent: intent || undefined, ...ticket })}
      onClose={onClose}
    >
      <Field label="Title">{(id) => <input id={id} {...text("title")} />}</Field>
      <div className="columns">
        <Field label="Kind">
          {(id) => (
            <Select
              id={id}
              value={kind}
              options={KINDS.filter(([name]) => name !== "ticket" || plans.length > 0)}
              onChange={setKind}
            />
          )}
        </Field>
        {ticket && (
          <Field label="Plan">{(id) => <Select id={id} value={plan} options={plans} onChange={setPlan} />}</Field>
        )}
      </div>
      <Field label="Why it exists (optional)">{(id) => <textarea id={id} rows={3} {...text("intent")} />}</Field>
      {ticket && (
        <div className="columns">
          <Field label="Command that checks it">
            {(id) => <input id={id} className="mono" spellCheck={false} {...text("command")} />}
          </Field>
          <Field label="What it will show (optional)">{(id) => <input id={id} {...text("prediction")} />}</Field>
        </div>
      )}
    </FormDialog>
  );
}
