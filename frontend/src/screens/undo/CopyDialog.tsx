import { useState } from "react";
import { toast } from "sonner";

import type { Version } from "../../bindings";
import { call, expandHome } from "../../engine/commands";
import { useAction } from "../../engine/queries";
import { useCheckout } from "../../shell/checkout";
import { moment } from "../../text/format";
import { visibleLine } from "../../text/visible";
import { FormDialog } from "../../ui/FormDialog";
import { PathField } from "./PathField";
import { copyPath, isFull } from "./paths";

interface Props {
  project: string;
  path: string;
  version: Version;
  onClose: () => void;
}

export function CopyDialog({ project, path, version: { step_id, written_at }, onClose }: Props) {
  const [output, setOutput] = useState(() => copyPath(path, written_at));
  const checkout = useCheckout();
  const copy = useAction(
    async () => call("undo.copy", { path, step_id, output: await expandHome(output.trim()) }, project, checkout),
    {
      showsError: true,
      onSuccess: () => {
        toast(`Saved as ${visibleLine(output)}`);
        onClose();
      },
    },
  );
  return (
    <FormDialog
      title="Save a copy"
      description={`The version of ${moment(written_at)} goes into a new file. Nothing is overwritten.`}
      action="Save file"
      disabled={!isFull(output.trim()) || copy.isPending}
      error={copy.error}
      onSubmit={copy.mutate}
      onClose={onClose}
    >
      <PathField label="Absolute path of the copy" value={output} readOnly={copy.isPending} onChange={setOutput} />
    </FormDialog>
  );
}
