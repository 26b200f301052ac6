import { useHotkeys } from "react-hotkeys-hook";

import { useLink } from "../../engine/link";

/** Binds a letter, unless it is held down or belongs to an open dialog or menu. */
export function useLetter(letter: string, action: () => void, enabled = true) {
  // Without the engine the screen is mounted but hidden.
  const visible = useLink(({ state }) => state === "connected");
  useHotkeys(letter, action, {
    enabled: enabled && visible,
    // By letter, not by position: on a French keyboard, Q lies where A would.
    useKey: true,
    preventDefault: true,
    ignoreEventWhen: (event) => event.repeat || document.querySelector("[role=dialog], [role=menu]") !== null,
  });
}
