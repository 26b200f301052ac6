import { useMemo, useState } from "react";

import type { Undo, UndoChange } from "../../bindings";
import { count, number } from "../../text/format";
import { Button } from "../../ui/Button";
import { ChangeRow } from "./ChangeRow";
import { type Ticked, withAll, withOne } from "./choice";

const PAGE = 100;
const FEW = 10;

interface Props {
  project: string;
  checkout: string | undefined;
  previewed: Undo;
  changes: UndoChange[];
  ticked: Ticked;
  disabled: boolean;
  onChange: (ticked: Ticked) => void;
}

/** A preview's changes, to tick one by one. Those that need a decision come first. */
export function ChangeChoice({ project, checkout, previewed, changes, ticked, disabled, onChange }: Props) {
  const [filter, setFilter] = useState("");
  const [shown, setShown] = useState(PAGE);
  const matching = useMemo(
    () =>
      changes
        .filter(({ target }) => target.toLowerCase().includes(filter.toLowerCase()))
        .sort((a, b) => Number(b.changed_since) - Number(a.changed_since)),
    [changes, filter],
  );

  return (
    <fieldset className="undo-choice" aria-label="Changes" disabled={disabled}>
      <div className="row">
        <span className="muted grow" role="status">
          {number(ticked.size)} of {count(changes.length, "change")} ticked
        </span>
        {changes.length > FEW && (
          <input
            type="search"
            aria-label="Filter by path"
            placeholder="Filter by path"
            spellCheck={false}
            value={filter}
            onChange={(event) => setFilter(event.target.value)}
            // Enter would submit the undo.
            onKeyDown={(event) => event.key === "Enter" && event.preventDefault()}
          />
        )}
        {changes.length > 1 && (
          <>
            <Button tone="quiet" onClick={() => onChange(withAll(ticked, matching, true))}>
              {filter ? "Tick these" : "Tick all"}
            </Button>
            <Button tone="quiet" onClick={() => onChange(withAll(ticked, matching, false))}>
              {filter ? "Untick these" : "Untick all"}
            </Button>
          </>
        )}
      </div>
      <ul>
        {matching.slice(0, shown).map((change) => (
          <ChangeRow
            key={change.target}
            project={project}
            checkout={checkout}
            previewed={previewed}
            change={change}
            isTicked={ticked.has(change.target)}
            onTick={(on) => onChange(withOne(ticked, changes, change.target, on))}
          />
        ))}
      </ul>
      {matching.length === 0 && <p className="muted">No path matches.</p>}
      {matching.length > shown && (
        <div className="row">
          <span className="muted grow">And {count(matching.length - shown, "other")}.</span>
          <Button onClick={() => setShown(shown + PAGE)}>Show more</Button>
        </div>
      )}
    </fieldset>
  );
}
