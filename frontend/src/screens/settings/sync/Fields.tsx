import { Field } from "../../../ui/Fields";
import { isFull } from "../../undo/paths";

interface Props {
  value: string;
  onChange: (value: string) => void;
}

/** As the engine tells a git URL from a path. */
const isRemote = (target: string) => /^[^:/\\]{2,}:/.test(target);
export const isTarget = (typed: string) => isRemote(typed.trim()) || isFull(typed.trim());

export function TargetField({ value, onChange }: Props) {
  const isPartial = value.trim() !== "" && !isTarget(value);
  return (
    <Field label="Git remote or shared folder">
      {(id) => (
        <>
          <input
            id={id}
            className="mono"
            spellCheck={false}
            autoComplete="off"
            aria-invalid={isPartial}
            aria-describedby={`${id}-hint`}
            value={value}
            onChange={(event) => onChange(event.target.value)}
          />
          <small id={`${id}-hint`} className={isPartial ? "text-bad" : "muted"}>
            {isPartial
              ? "Give a git URL, or a folder’s whole path, from the top of the disk or from ~/."
              : "A private repository that your own git can reach, or a folder that Dropbox, Syncthing or the like carries."}
          </small>
        </>
      )}
    </Field>
  );
}

export function KeyField({ value, onChange }: Props) {
  return (
    <Field label="Key">
      {(id) => (
        <>
          <input
            id={id}
            type="password"
            autoComplete="off"
            aria-describedby={`${id}-hint`}
            value={value}
            onChange={(event) => onChange(event.target.value)}
          />
          <small id={`${id}-hint`} className="muted">
            It was shown when sync was started on the first machine.
          </small>
        </>
      )}
    </Field>
  );
}
