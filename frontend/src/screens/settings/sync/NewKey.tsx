import { Copy } from "lucide-react";
import { useEffect, useRef, useState } from "react";

import { Button } from "../../../ui/Button";
import { Checkbox, Field } from "../../../ui/Fields";
import { Section } from "../../../ui/Layout";
import { useNewKey } from "./starting";

const OUTCOMES = { copied: "Copied.", failed: "It could not be copied. It is selected, so copy it with the keyboard." };

export function NewKey({ text }: { text: string }) {
  const field = useRef<HTMLInputElement>(null);
  const [outcome, setOutcome] = useState<keyof typeof OUTCOMES>();
  const [isKept, setKept] = useState(false);
  useEffect(() => field.current?.focus(), []);

  async function copy() {
    try {
      await navigator.clipboard.writeText(text);
      setOutcome("copied");
    } catch {
      field.current?.focus();
      field.current?.select();
      setOutcome("failed");
    }
  }

  return (
    <Section
      title="Keep this key"
      hint="Each other machine needs it to join. It is not shown again, so put it in your password manager before you close this window."
    >
      <Field label="Sync key">
        {(id) => (
          <div className="row">
            <input ref={field} id={id} className="mono grow" readOnly spellCheck={false} value={text} />
            <Button icon={Copy} onClick={() => void copy()}>
              Copy key
            </Button>
          </div>
        )}
      </Field>
      <small className={outcome === "failed" ? "text-bad block" : "text-good block"} role="status">
        {outcome && OUTCOMES[outcome]}
      </small>
      <div className="row">
        <Checkbox checked={isKept} onChange={setKept}>
          I have kept the key somewhere safe
        </Checkbox>
        <Button tone="primary" disabled={!isKept} onClick={() => useNewKey.setState({ key: null })}>
          Hide the key for good
        </Button>
      </div>
    </Section>
  );
}
