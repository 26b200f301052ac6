import { Pencil, Plus, Trash2 } from "lucide-react";
import { useState } from "react";

import type { ConfigView, Severity } from "../../bindings";
import { valueAt } from "../../engine/config";
import { SEVERITIES, SeverityMark } from "../../receipt/SeverityMark";
import { label } from "../../text/format";
import { Button } from "../../ui/Button";
import { Field, Select } from "../../ui/Fields";
import { FormDialog } from "../../ui/FormDialog";
import { Section } from "../../ui/Layout";
import { replaceDraft, useDraft, withValue } from "./draft";

type Rule = Record<"pattern" | "condition" | "reason", string> & { severity: Severity };

const KEY = "severity.userRules";
const NEW_RULE: Rule = { pattern: "Bash", condition: "", severity: "HIGH", reason: "" };

export function UserRules({ config }: { config: ConfigView }) {
  const draft = useDraft();
  const rules = (draft[KEY] ?? valueAt(config.effective, KEY) ?? []) as Rule[];
  const setRules = (next: Rule[]) => replaceDraft(withValue(draft, config.effective, KEY, next));
  const [editing, setEditing] = useState<number | null>(null);

  return (
    <Section title="Your rules" hint="A rule sets the severity of the calls that it matches, in every project.">
      <ul className="items">
        {rules.map(({ pattern, condition, severity, reason }, index) => (
          <li key={index}>
            <div className="grow">
              <div className="row">
                <SeverityMark severity={severity} />
                <strong>{pattern}</strong>
              </div>
              <code className="block">{condition || "every call"}</code>
              <small className="muted">{reason}</small>
            </div>
            <Button
              tone="quiet"
              icon={Pencil}
              aria-label={`Edit rule ${index + 1}`}
              onClick={() => setEditing(index)}
            />
            <Button
              tone="quiet"
              icon={Trash2}
              aria-label={`Remove rule ${index + 1}`}
              onClick={() => setRules(rules.toSpliced(index, 1))}
            />
          </li>
        ))}
        {rules.length === 0 && <li className="muted">None yet. Add one for what only your team knows to be risky.</li>}
      </ul>
      <Button icon={Plus} onClick={() => setEditing(rules.length)}>
        Add rule
      </Button>
      {editing !== null && (
        <RuleForm
          initial={rules[editing] ?? NEW_RULE}
          onClose={() => setEditing(null)}
          onDone={(rule) => {
            setRules(rules.toSpliced(editing, 1, rule));
            setEditing(null);
          }}
        />
      )}
    </Section>
  );
}

function RuleForm({ initial, onDone, onClose }: { initial: Rule; onDone: (rule: Rule) => void; onClose: () => void }) {
  const [rule, setRule] = useState(initial);
  const text = (field: "pattern" | "condition" | "reason") => ({
    value: rule[field],
    onChange: (event: { target: { value: string } }) => setRule({ ...rule, [field]: event.target.value }),
  });
  return (
    <FormDialog
      title="Rule"
      description="It is replayed on past calls before you save it."
      action="Replay rule"
      disabled={!rule.pattern.trim()}
      onSubmit={() => onDone(rule)}
      onClose={onClose}
    >
      <div className="columns">
        <Field label="Tool (* is a wildcard)">{(id) => <input id={id} className="mono" {...text("pattern")} />}</Field>
        <Field label="Severity">
          {(id) => (
            <Select
              id={id}
              value={rule.severity}
              options={SEVERITIES.map((severity) => [severity, label(severity)] as const)}
              onChange={(severity) => setRule({ ...rule, severity })}
            />
          )}
        </Field>
      </div>
      <Field label="Condition">
        {(id) => (
          <input id={id} className="mono" placeholder="args.command.includes('deploy')" {...text("condition")} />
        )}
      </Field>
      <small className="muted">
        Use <code>===</code>, <code>includes</code>, <code>startsWith</code> and <code>endsWith</code>, joined by{" "}
        <code>&&</code> and <code>||</code>. An empty condition matches every call.
      </small>
      <Field label="Reason, shown when you are asked">{(id) => <input id={id} {...text("reason")} />}</Field>
    </FormDialog>
  );
}
