import { type ComponentProps, useState } from "react";

import { Field } from "../../ui/Fields";
import { FormDialog } from "../../ui/FormDialog";

interface Props extends Omit<ComponentProps<typeof FormDialog>, "onSubmit" | "error"> {
  field: string;
  required?: boolean;
  change: { isPending: boolean; error: unknown };
  onSubmit: (text: string) => void;
}

/** Asks for the words that go into a document's log. */
export function TextDialog({ field, required = false, disabled = false, change, onSubmit, children, ...rest }: Props) {
  const [text, setText] = useState("");
  return (
    <FormDialog
      {...rest}
      disabled={disabled || change.isPending || (required && !text.trim())}
      error={change.error}
      onSubmit={() => onSubmit(text.trim())}
    >
      <Field label={required ? field : `${field} (optional)`}>
        {(id) => <textarea id={id} rows={3} value={text} onChange={(event) => setText(event.target.value)} />}
      </Field>
      {children}
    </FormDialog>
  );
}
