import { Plus, Trash2 } from "lucide-react";
import { useState } from "react";

import type { Check, Document } from "../../bindings";
import { call } from "../../engine/commands";
import { useCheckedSave } from "../../engine/useCheckedSave";
import { useCheckout } from "../../shell/checkout";
import { Button } from "../../ui/Button";
import { ChangedElsewhere } from "../../ui/ChangedElsewhere";
import { Field } from "../../ui/Fields";
import { FormDialog } from "../../ui/FormDialog";
import { Literal } from "../../ui/Literal";

interface Props {
  project: string;
  document: Document;
  onClose: () => void;
}

const BLANK: Check = { command: "" };

const inWords = ({ command, prediction, expect, timeout_seconds }: Check) =>
  [
    command,
    prediction && `Will show: ${prediction}`,
    expect && `Must print: ${expect}`,
    timeout_seconds && `Time limit: ${timeout_seconds} s`,
  ]
    .filter(Boolean)
    .join("\n");

export function ChecksDialog({ project, document: { id, status, checks: present }, onClose }: Props) {
  const [rows, setRows] = useState(() =>
    (present.length > 0 ? present : [BLANK]).map((check, key) => ({ key, check })),
  );
  const checkout = useCheckout();
  const replace = useCheckedSave({
    opened: present,
    read: async () => (await call("documents.get", { id }, project, checkout)).checks,
    save: (checks: Check[]) => call("documents.replace_checks", { id, checks }, project, checkout),
    onSaved: onClose,
  });
  const checks = rows.map(({ check }) => check);
  const change = (key: number, fields: Partial<Check>) =>
    setRows(rows.map((row) => (row.key === key ? { key, check: { ...row.check, ...fields } } : row)));

  return (
    <FormDialog
      wide
      title={`Mend the checks of ${id}`}
      description={`These replace its checks, and the old commands go into its log.${
        status === "verified" ? " It will need verifying again." : ""
      }`}
      action="Save checks"
      disabled={replace.disabled || checks.some(({ command }) => !command.trim())}
      error={replace.error}
      onSubmit={() => replace.mutate(checks)}
      onClose={onClose}
    >
      <ol className="stack">
        {rows.map(({ key, check }, index) => (
          <li key={key}>
            <CheckFields
              name={`Check ${index + 1}`}
              check={check}
              onChange={(fields) => change(key, fields)}
              onRemove={rows.length > 1 ? () => setRows(rows.filter((row) => row.key !== key)) : undefined}
            />
          </li>
        ))}
      </ol>
      <ChangedElsewhere save={replace} consent="Replace those with mine">
        {replace.value.length === 0 && <p>No checks.</p>}
        {replace.value.map((check, index) => (
          <pre key={index}>
            <Literal text={inWords(check)} />
          </pre>
        ))}
      </ChangedElsewhere>
      <div className="row">
        <Button icon={Plus} onClick={() => setRows([...rows, { key: (rows.at(-1)?.key ?? 0) + 1, check: BLANK }])}>
          Add a check
        </Button>
      </div>
    </FormDialog>
  );
}

interface FieldsProps {
  name: string;
  check: Check;
  onChange: (fields: Partial<Check>) => void;
  onRemove?: () => void;
}

function CheckFields({ name, check, onChange, onRemove }: FieldsProps) {
  const optional = (label: string, field: "prediction" | "expect") => (
    <Field label={`${label} (optional)`}>
      {(id) => (
        <input
          id={id}
          value={check[field] ?? ""}
          onChange={(event) => onChange({ [field]: event.target.value || undefined })}
        />
      )}
    </Field>
  );
  return (
    <div className="stack" role="group" aria-label={name}>
      <Field label={`${name}: command`}>
        {(id) => (
          <textarea
            id={id}
            className="mono"
            rows={2}
            spellCheck={false}
            value={check.command}
            onChange={(event) => onChange({ command: event.target.value })}
          />
        )}
      </Field>
      <div className="columns">
        {optional("What it will show", "prediction")}
        {optional("Must print", "expect")}
      </div>
      {onRemove && (
        <div className="row end">
          <Button tone="quiet" icon={Trash2} onClick={onRemove}>
            Remove {name.toLowerCase()}
          </Button>
        </div>
      )}
    </div>
  );
}
