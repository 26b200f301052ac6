import { create } from "zustand";

import type { Approval } from "../../bindings";

/** The request whose answer is being typed. It stays on screen when it stops waiting, so that the text is not lost. */
export const useHeld = create<{ request?: Approval }>(() => ({}));

export const hold = (request: Approval) => useHeld.setState({ request });
export const letGo = () => useHeld.setState({ request: undefined });
