import { useState } from "react";
import { toast } from "sonner";

import type { Version } from "../../bindings";
import { useChange } from "../../engine/queries";
import { moment } from "../../text/format";
import { visibleLine } from "../../text/visible";
import { Field } from "../../ui/Fields";
import { FormDialog } from "../../ui/FormDialog";
import { copyPath, isAbsolute } from "./paths";

interface Props {
  project: string;
  path: string;
  version: Version;
  onClose: () => void;
}

export function CopyDialog({ project, path, version: { step_id, written_at }, onClose }: Props) {
  const [output, setOutput] = useState(() => copyPath(path, written_at));
  const copy = useChange("undo.copy", project, {
    showsError: true,
    onSuccess: () => {
      toast(`Saved as ${visibleLine(output)}`);
      onClose();
    },
  });
  return (
    <FormDialog
      title="Save a copy"
      description={`The version of ${moment(written_at)} goes into a new file. Nothing is overwritten.`}
      action="Save file"
      disabled={!isAbsolute(output) || copy.isPending}
      error={copy.error}
      onSubmit={() => copy.mutate({ path, step_id, output })}
      onClose={onClose}
    >
      <Field label="Absolute path of the copy">
        {(id) => (
          <input
            id={id}
            className="mono"
            spellCheck={false}
            readOnly={copy.isPending}
            value={output}
            onChange={(event) => setOutput(event.target.value)}
          />
        )}
      </Field>
    </FormDialog>
  );
}
