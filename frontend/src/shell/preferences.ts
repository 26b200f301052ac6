/** What only the window needs to remember. */
import { create } from "zustand";
import { persist } from "zustand/middleware";

export type Theme = "system" | "light" | "dark";

interface Preferences {
  theme: Theme;
  project: string | null;
  firstRunDismissed: boolean;
  /** The time of the newest alert that was dismissed. */
  alertsSeenUntil: number;
}

export const usePreferences = create<Preferences>()(
  persist((): Preferences => ({ theme: "system", project: null, firstRunDismissed: false, alertsSeenUntil: 0 }), {
    name: "preferences",
  }),
);

export function prefer(changes: Partial<Preferences>) {
  usePreferences.setState(changes);
}
