import { type ComponentProps, useState } from "react";

import { type Setting, useSaveConfig } from "../../engine/config";
import { commaList } from "../../text/format";
import { Select, Toggle } from "../../ui/Fields";
import type { SettingInfo } from "./catalog";
import { KeyRow } from "./KeyRow";
import { LabelledRow } from "./LabelledRow";

export function SettingRow({ setting: { key, name, hint, control }, value }: { setting: SettingInfo; value: unknown }) {
  const change = useSaveConfig({ showsError: true });
  const save = (next: Setting) => change.mutate({ changes: { [key]: next } });
  const text = Array.isArray(value) ? value.join(", ") : String((value as string | number | null) ?? "");

  if (control === "secret") return <KeyRow key={text} name={name} embedder={key === "memory.embedder"} />;

  const input = (id: string) => {
    if (control === "switch") return <Toggle id={id} checked={value === true} onCheckedChange={save} />;
    // An emptied field goes back to its default.
    if (control === "text") return <SavedInput id={id} saved={text} onSave={(next) => save(next.trim() || null)} />;
    if (control === "list") return <SavedInput id={id} saved={text} onSave={(next) => save(commaList(next))} />;
    if ("options" in control) return <Select id={id} value={text} options={control.options} onChange={save} />;
    return (
      <span className="with-unit">
        <SavedInput id={id} type="number" min={0} saved={text} onSave={(next) => save(next ? Number(next) : null)} />
        <small className="muted">{control.unit}</small>
      </span>
    );
  };

  return (
    <LabelledRow name={name} hint={hint} error={change.error}>
      {input}
    </LabelledRow>
  );
}

/** Saves on Enter or on leaving, so that a half-typed retention period removes nothing. */
function SavedInput({
  saved,
  onSave,
  ...rest
}: ComponentProps<"input"> & { saved: string; onSave: (text: string) => void }) {
  const [draft, setDraft] = useState<string | null>(null);
  function commit() {
    if (draft !== null && draft !== saved) onSave(draft);
    setDraft(null);
  }
  return (
    <input
      {...rest}
      spellCheck={false}
      value={draft ?? saved}
      onChange={(event) => setDraft(event.target.value)}
      onBlur={commit}
      onKeyDown={({ key }) => {
        if (key === "Enter") commit();
        if (key === "Escape") setDraft(null);
      }}
    />
  );
}
