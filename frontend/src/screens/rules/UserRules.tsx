import { Pencil, Plus, Trash2 } from "lucide-react";
import { useState } from "react";

import type { ConfigView } from "../../bindings";
import { valueAt } from "../../engine/config";
import { SEVERITIES, SeverityMark } from "../../receipt/SeverityMark";
import { label } from "../../text/format";
import { Button } from "../../ui/Button";
import { Checkbox, Field, Select } from "../../ui/Fields";
import { FormDialog } from "../../ui/FormDialog";
import { Section } from "../../ui/Layout";
import { replaceDraft, useDraft, withValue } from "./draft";
import { lowers, type Rule } from "./overrides";

const KEY = "severity.userRules";
const ruleFor = (pattern: string): Rule => ({ pattern, condition: "", severity: "HIGH", reason: "" });

export function UserRules({ config }: { config: ConfigView }) {
  const draft = useDraft();
  const rules = (draft[KEY] ?? valueAt(config.effective, KEY) ?? []) as Rule[];
  const setRules = (next: Rule[]) => replaceDraft(withValue(draft, config.effective, KEY, next));
  const [editing, setEditing] = useState<Rule | "new" | null>(null);
  // By content, since the list may change elsewhere while the form is open.
  const keys = rules.map((rule) => JSON.stringify(rule));
  const placeOf = (rule: Rule) => (rules.includes(rule) ? rules.indexOf(rule) : keys.indexOf(JSON.stringify(rule)));

  return (
    <Section
      title="Your rules"
      hint="A rule raises the severity of the calls that it matches, in every project. It lowers one only if you let it."
    >
      <ul className="items">
        {rules.map((rule, index) => (
          <li key={keys.indexOf(JSON.stringify(rule)) === index ? keys[index] : index}>
            <div className="grow">
              <div className="row">
                <SeverityMark severity={rule.severity} />
                <strong>{rule.pattern}</strong>
                {lowers(rule) && <span className="verdict warn">May lower</span>}
              </div>
              <code className="block">{rule.condition || "every call"}</code>
              <small className="muted">{rule.reason}</small>
            </div>
            <Button tone="quiet" icon={Pencil} aria-label={`Edit rule ${index + 1}`} onClick={() => setEditing(rule)} />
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
      <Button icon={Plus} onClick={() => setEditing("new")}>
        Add rule
      </Button>
      {editing !== null && (
        <RuleForm
          initial={editing === "new" ? ruleFor(config.shell_tool) : editing}
          onClose={() => setEditing(null)}
          onDone={(rule) => {
            const place = editing === "new" ? -1 : placeOf(editing);
            setRules(place < 0 ? [...rules, rule] : rules.with(place, rule));
            setEditing(null);
          }}
        />
      )}
    </Section>
  );
}

function reach(rule: Rule): string {
  if (lowers(rule)) return "A call that the guard rates higher gets this severity, unless it is critical.";
  if (rule.severity === "LOW") return "A low rule that may not lower changes no severity.";
  return "A call that the guard rates higher keeps the guard’s severity.";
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
      <div>
        <Checkbox checked={lowers(rule)} onChange={(mayLower) => setRule({ ...rule, raiseOnly: !mayLower })}>
          May also lower a severity
        </Checkbox>
        <small className="muted">{reach(rule)}</small>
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
