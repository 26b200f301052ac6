/** Typed text that is not saved yet. It outlives a visit to another screen. */
import { create } from "zustand";

import type { Seen } from "../engine/conflicts";

interface Draft {
  text: string;
  /** What was there when the typing began. */
  over?: Seen;
}

export const useDrafts = create<Partial<Record<string, Draft>>>(() => ({}));

export const keepDraft = (name: string, draft: Draft | undefined) => useDrafts.setState({ [name]: draft });

/** Whether leaving the screen would lose what was typed into a dialog. */
export const dialogHasDraft = () => document.querySelector("[data-draft=true]") !== null;
