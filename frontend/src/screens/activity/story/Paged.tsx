import { type ReactNode, useState } from "react";

import { number } from "../../../text/format";
import { Button } from "../../../ui/Button";

const MORE = 100;

/** The first few of a list that may be very long. */
export function Paged<T>({ items, first, children }: { items: T[]; first: number; children: (item: T) => ReactNode }) {
  const [shown, setShown] = useState(first);
  return (
    <>
      {items.slice(0, shown).map((item) => children(item))}
      {items.length > shown && (
        <Button tone="quiet" onClick={() => setShown(shown + MORE)}>
          Show more of the other {number(items.length - shown)}
        </Button>
      )}
    </>
  );
}
