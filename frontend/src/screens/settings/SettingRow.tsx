import { useState } from "react";

import { type Setting, shownSetting, useSaveConfig } from "../../engine/config";
import { Conflict, isSame } from "../../engine/conflicts";
import { keepDraft, useDrafts } from "../../ui/drafts";
import { Select, Toggle } from "../../ui/Fields";
import type { SettingInfo } from "./catalog";
import { KeyRow } from "./KeyRow";
import { errorIdOf, LabelledRow } from "./LabelledRow";
import { parsed, refusal, textOf, type TypedControl } from "./typed";

interface Props {
  setting: SettingInfo;
  value: unknown;
}

export function SettingRow({ setting, value }: Props) {
  const { key, name, hint, control } = setting;
  const change = useSaveConfig({ showsError: true });
  const save = (next: Setting) => change.mutate({ changes: { [key]: next } });

  if (control === "secret") return <KeyRow key={textOf(value)} name={name} embedder={key === "memory.embedder"} />;
  if (control === "text" || control === "list" || (control !== "switch" && "unit" in control)) {
    return <TypedRow setting={setting} control={control} value={value} />;
  }
  return (
    <LabelledRow name={name} hint={hint} error={change.isError && refusal(change.error, key)}>
      {(id) =>
        control === "switch" ? (
          <Toggle id={id} checked={value === true} onCheckedChange={save} />
        ) : (
          <Select id={id} value={textOf(value)} options={control.options} onChange={save} />
        )
      }
    </LabelledRow>
  );
}

/** Saves on Enter or on leaving, so that a half-typed retention period removes nothing. What is refused stays typed. */
function TypedRow({ setting: { key, name, hint }, control, value }: Props & { control: TypedControl }) {
  const draft = useDrafts((drafts) => drafts[key]);
  const [problem, setProblem] = useState(draft && "Press Enter to save it, or Escape to drop it.");
  const change = useSaveConfig({
    showsError: true,
    onSuccess: (_, { changes }) => {
      const typed = useDrafts.getState()[key];
      const isTypedOn = typed && !isSame(parsed(control, typed.text), { value: changes[key] });
      keepDraft(key, isTypedOn ? { ...typed, over: shownSetting(key) } : undefined);
    },
    onError: (error) => {
      const typed = useDrafts.getState()[key];
      if (error instanceof Conflict && typed) keepDraft(key, { ...typed, over: error.current[key] });
      setProblem(refusal(error, key));
    },
  });

  function drop() {
    keepDraft(key, undefined);
    setProblem(undefined);
  }

  function commit() {
    if (!draft || draft.text === textOf(value)) {
      drop();
      return;
    }
    const result = parsed(control, draft.text);
    setProblem("problem" in result ? result.problem : undefined);
    if ("value" in result) change.mutate({ changes: { [key]: result.value }, seen: { [key]: draft.over } });
  }

  const input = (id: string) => (
    <input
      id={id}
      inputMode={typeof control === "object" ? "numeric" : undefined}
      spellCheck={false}
      aria-invalid={problem !== undefined}
      aria-describedby={problem && errorIdOf(id)}
      value={draft?.text ?? textOf(value)}
      onChange={(event) => {
        keepDraft(key, { text: event.target.value, over: draft ? draft.over : shownSetting(key) });
        setProblem(undefined);
      }}
      // Only Enter insists on what was refused.
      onBlur={problem ? undefined : commit}
      onKeyDown={(event) => {
        if (event.key === "Enter") commit();
        if (event.key === "Escape") drop();
      }}
    />
  );
  return (
    <LabelledRow name={name} hint={hint} error={problem}>
      {(id) =>
        typeof control === "object" ? (
          <span className="with-unit">
            {input(id)}
            <small className="muted">{control.unit}</small>
          </span>
        ) : (
          input(id)
        )
      }
    </LabelledRow>
  );
}
