import { ArchiveRestore, ArchiveX, Combine, History, Pencil, Pin, PinOff, Trash2 } from "lucide-react";
import { useState } from "react";

import type { Memory } from "../../bindings";
import { useChange } from "../../engine/queries";
import { setQuery } from "../../shell/route";
import { Button } from "../../ui/Button";
import { EraseMemoryDialog } from "./EraseDialogs";
import { isRestorable } from "./kinds";
import { MemoryForm } from "./MemoryForm";

export interface Marking {
  marked?: boolean;
  onMark?: (memory: Memory) => void;
  /** It has a new version, or has left its list. */
  onChanged?: (id: string, now?: Memory) => void;
}

interface Props extends Marking {
  project: string;
  memory: Memory;
}

export function MemoryActions({ project, memory, marked, onMark, onChanged }: Props) {
  const { id, pinned, superseded_by } = memory;
  const [dialog, setDialog] = useState<"edit" | "erase">();
  const onClose = () => setDialog(undefined);
  const update = useChange("memory.update", project);
  const forget = useChange("memory.forget", project, { onSuccess: () => onChanged?.(id) });
  const restore = useChange("memory.restore", project, { onSuccess: () => onChanged?.(id) });
  const revert = useChange("memory.revert", project, { onSuccess: (current) => setQuery({ id: current.id }) });
  const erase = (
    <Button icon={Trash2} tone="quiet" onClick={() => setDialog("erase")}>
      Erase for good
    </Button>
  );

  return (
    <div className="row wrap">
      {superseded_by ? (
        <>
          <Button onClick={() => setQuery({ id: superseded_by })}>Show the newer version</Button>
          <Button icon={History} onClick={() => revert.mutate({ id })}>
            Make this version current
          </Button>
          {memory.forgotten_at && erase}
        </>
      ) : isRestorable(memory) ? (
        <>
          <Button icon={ArchiveRestore} onClick={() => restore.mutate({ id })}>
            Restore
          </Button>
          {onMark && <Button onClick={() => onMark(memory)}>{marked ? "Unmark" : "Mark"}</Button>}
          {erase}
        </>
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
      {dialog === "edit" && (
        <MemoryForm project={project} memory={memory} onSaved={(now) => onChanged?.(id, now)} onClose={onClose} />
      )}
      {dialog === "erase" && <EraseMemoryDialog project={project} memory={memory} onClose={onClose} />}
    </div>
  );
}
