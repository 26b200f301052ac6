import type { ReactNode } from "react";

import { Checkbox } from "./Fields";

interface Props {
  save: { hasChanged: boolean; isConfirmed: boolean; confirm: (isConfirmed: boolean) => void };
  /** The label of the tick that lets the save go ahead. */
  consent: string;
  /** What is there now. */
  children: ReactNode;
}

/** Asks for a tick, since a double click would pass for a second save. */
export function ChangedElsewhere({ save, consent, children }: Props) {
  if (!save.hasChanged) return null;
  return (
    <div className="note warn" ref={reveal}>
      <div className="grow stack">
        <strong role="alert">Changed elsewhere while you were editing, so nothing was saved. It is now:</strong>
        {children}
        <Checkbox checked={save.isConfirmed} onChange={save.confirm}>
          {consent}
        </Checkbox>
      </div>
    </div>
  );
}

/** A long dialog scrolls. */
function reveal(note: HTMLElement | null) {
  note?.scrollIntoView({ block: "nearest" });
}
