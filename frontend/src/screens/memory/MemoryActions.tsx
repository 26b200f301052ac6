import { ArchiveRestore, ArchiveX, Combine, Pencil, Pin, PinOff, Trash2 } from "lucide-react";
import { useState } from "react";

import type { Memory } from "../../bindings";
import { useChange } from "../../engine/queries";
import { setQuery } from "../../shell/route";
import { Button } from "../../ui/Button";
import { EraseMemoryDialog } from "./EraseDialogs";
import { MemoryForm } from "./MemoryForm";

interface Props {
  project: string;
  memory: Memory;
  marked?: boolean;
  onMark?: (memory: Memory) => void;
}

export function MemoryActions({ project, memory, marked, onMark }: Props) {
  const { id, pinned, superseded_by } = memory;
  const [dialog, setDialog] = useState<"edit" | "erase">();
  const onClose = () => setDialog(undefined);
  const update = useChange("memory.update", project);
  const forget = useChange("memory.forget", project);
  const restore = useChange("memory.restore", project);

  return (
    <div className="row wrap">
      {memory.forgotten_at ? (
        <>
          <Button icon={ArchiveRestore} onClick={() => restore.mutate({ id })}>
            Restore
          </Button>
          <Button icon={Trash2} tone="quiet" onClick={() => setDialog("erase")}>
            Erase for good
          </Button>
        </>
      ) : superseded_by ? (
        <Button onClick={() => setQuery({ id: superseded_by })}>Show the newer version</Button>
      ) : (
        <>
          <Button icon={Pencil} onClick={() => setDialog("edit")}>
            Edit
          </Button>
          <Button icon={pinned ? PinOff : Pin} onClick={() => update.mutate({ id, pinned: !pinned })}>
            {pinned ? "Unpin" : "Pin"}
          </Button>
          {onMark && (
            <Button icon={Combine} onClick={() => onMark(memory)}>
              {marked ? "Unmark" : "Merge or relate"}
            </Button>
          )}
          <Button icon={ArchiveX} onClick={() => forget.mutate({ id })}>
            Forget
          </Button>
        </>
      )}
      {dialog === "edit" && <MemoryForm project={project} memory={memory} onClose={onClose} />}
      {dialog === "erase" && <EraseMemoryDialog project={project} memory={memory} onClose={onClose} />}
    </div>
  );
}
