import { useQuery } from "@tanstack/react-query";
import { ChevronDown, ChevronRight } from "lucide-react";
import { useId, useState } from "react";

import type { Undo, UndoChange } from "../../bindings";
import { call } from "../../engine/commands";
import { DiffLines } from "../../receipt/DiffLines";
import { label } from "../../text/format";
import { visibleLine } from "../../text/visible";
import { Button } from "../../ui/Button";
import { Literal } from "../../ui/Literal";
import { ErrorNote, Loading } from "../../ui/States";
import { databaseRemark } from "./beyondFiles";
import { hunkRows } from "./hunks";

interface DiffProps {
  project: string;
  checkout: string | undefined;
  previewed: Undo;
  change: UndoChange;
}

interface Props extends DiffProps {
  isTicked: boolean;
  onTick: (on: boolean) => void;
}

export function ChangeRow({ isTicked, onTick, ...diff }: Props) {
  const { action, target, changed_since } = diff.change;
  const remark = databaseRemark(diff.change);
  const id = useId();
  const [isOpen, setOpen] = useState(false);
  return (
    <li>
      <div className="row">
        <input
          id={id}
          type="checkbox"
          aria-describedby={changed_since ? `${id}-action ${id}-since` : `${id}-action`}
          checked={isTicked}
          onChange={(event) => onTick(event.target.checked)}
        />
        <span id={`${id}-action`} className={`verdict ${action === "remove" ? "bad" : "good"}`}>
          {label(action)}
        </span>
        <div className="grow">
          <label htmlFor={id}>
            <code>
              <Literal text={target} />
            </code>
          </label>
          {remark && (
            <small className="muted block">
              <Literal text={remark} />
            </small>
          )}
          {changed_since && (
            <small id={`${id}-since`} className="text-warn block">
              Changed since by someone else. {isTicked ? "Their change will be overwritten." : "Kept unless ticked."}
            </small>
          )}
        </div>
        {!remark && (
          <Button
            tone="quiet"
            icon={isOpen ? ChevronDown : ChevronRight}
            aria-label={`Diff of ${visibleLine(target)}`}
            aria-expanded={isOpen}
            onClick={() => setOpen(!isOpen)}
          >
            Diff
          </Button>
        )}
      </div>
      {isOpen && <ChangeDiff {...diff} />}
    </li>
  );
}

function ChangeDiff({ project, checkout, previewed, change: { target, diff } }: DiffProps) {
  // A preview has the diffs of its first files only.
  const asked = { ...previewed, only: [target] };
  const fetched = useQuery({
    queryKey: ["undo.file", project, asked, checkout],
    queryFn: () => call("undo.run", asked, project, checkout),
    enabled: diff === null,
    staleTime: "static",
    gcTime: 0,
  });
  if (fetched.isLoading) return <Loading />;
  if (fetched.isError) return <ErrorNote error={fetched.error} />;
  const text = diff ?? fetched.data?.changes.find((it) => it.target === target)?.diff;
  return <DiffLines rows={text ? hunkRows(text) : [{ kind: "gap", text: "There are no lines to compare." }]} />;
}
