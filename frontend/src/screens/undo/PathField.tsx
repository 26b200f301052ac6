import { Field } from "../../ui/Fields";
import { isFull } from "./paths";

interface Props {
  label: string;
  value: string;
  readOnly?: boolean;
  onChange: (value: string) => void;
}

export function PathField({ label, value, readOnly, onChange }: Props) {
  const isPartial = value.trim() !== "" && !isFull(value.trim());
  return (
    <Field label={label}>
      {(id) => (
        <>
          <input
            id={id}
            className="mono"
            spellCheck={false}
            readOnly={readOnly}
            aria-invalid={isPartial}
            aria-describedby={isPartial ? `${id}-problem` : undefined}
            value={value}
            onChange={(event) => onChange(event.target.value)}
          />
          {isPartial && (
            <small id={`${id}-problem`} className="text-bad">
              Give the whole path, from the top of the disk or from ~/.
            </small>
          )}
        </>
      )}
    </Field>
  );
}
