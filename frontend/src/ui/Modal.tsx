import { Dialog } from "radix-ui";
import { useState } from "react";

import { useIsConnected } from "../engine/link";
import { focusFirstOf, placesNear } from "./focus";

/** Steps aside while the engine is away, and gives the focus back when it closes. */
export function Modal({ onDismiss, ...content }: Dialog.DialogContentProps & { onDismiss: () => void }) {
  const [opener] = useState(() => placesNear(document.activeElement));
  return (
    <Dialog.Root open={useIsConnected()} onOpenChange={onDismiss}>
      <Dialog.Portal>
        <Dialog.Overlay className="overlay" />
        <Dialog.Content {...content} onCloseAutoFocus={() => focusFirstOf(opener)} />
      </Dialog.Portal>
    </Dialog.Root>
  );
}
