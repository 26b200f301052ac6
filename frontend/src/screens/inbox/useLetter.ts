import { useHotkeys } from "react-hotkeys-hook";

import { useIsConnected } from "../../engine/link";

/** Binds a letter, unless it is held down or belongs to an open dialog or menu. */
export function useLetter(letter: string, action: () => void, enabled = true) {
  const visible = useIsConnected();
  useHotkeys(letter, action, {
    enabled: enabled && visible,
    // By letter, not by position: on a French keyboard, Q lies where A would.
    useKey: true,
    preventDefault: true,
    ignoreEventWhen: (event) => event.repeat || document.querySelector("[role=dialog], [role=menu]") !== null,
  });
}
