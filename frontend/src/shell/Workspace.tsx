import { Suspense, useState } from "react";
import { ErrorBoundary } from "react-error-boundary";
import { useHotkeys } from "react-hotkeys-hook";

import { useUpdate } from "../engine/link";
import { FirstRun } from "../screens/first-run/FirstRun";
import { useHeld } from "../screens/inbox/held";
import { useHasDraft } from "../screens/rules/draft";
import { useKeyWarning } from "../screens/settings/sync/starting";
import { dialogHasDraft } from "../ui/drafts";
import { Failed, Loading } from "../ui/States";
import { useCloseWarning } from "../ui/useCloseWarning";
import { Banners } from "./Banners";
import { Palette } from "./Palette";
import { usePreferences } from "./preferences";
import { usePinnedProject } from "./project";
import { navigate, useRoute } from "./route";
import { SCREENS } from "./screens";
import { Sidebar } from "./Sidebar";

/** First run takes the place of an empty inbox, so it never hides a request. */
function useScreen(): string {
  const { status, approvals } = useUpdate();
  const named = useRoute((route) => route.screen);
  const dismissed = usePreferences((preferences) => preferences.firstRunDismissed);
  // Connecting is only the first step, so the others stay in view after it.
  const [startedUnconnected] = useState(!status.connected);
  const isEmpty = useHeld(({ request }) => !request) && approvals.length === 0;
  if (named === "welcome") return named;
  const screen = SCREENS.find(({ name }) => name === named)?.name ?? "inbox";
  return screen === "inbox" && startedUnconnected && !dismissed && isEmpty ? "welcome" : screen;
}

export function Workspace() {
  const screen = useScreen();
  usePinnedProject();
  useKeyWarning();
  useCloseWarning(useHasDraft() && "Your changes under Rules are not saved");
  const [paletteOpen, setPaletteOpen] = useState(false);
  const everywhere = { enableOnFormTags: true, preventDefault: true, ignoreEventWhen: dialogHasDraft };
  useHotkeys("mod+k", () => setPaletteOpen((open) => !open), { ...everywhere, useKey: true });
  useHotkeys(
    SCREENS.map((_, index) => `mod+${index + 1}`),
    (_, { keys }) => navigate(`/${SCREENS[Number(keys?.[0]) - 1]?.name ?? "inbox"}`),
    everywhere,
  );

  return (
    <>
      <Sidebar screen={screen} onPalette={() => setPaletteOpen(true)} />
      <main tabIndex={-1}>
        <ErrorBoundary
          key={screen}
          fallbackRender={({ error, resetErrorBoundary }) => <Failed error={error} retry={resetErrorBoundary} />}
        >
          <Banners screen={screen} />
          <Suspense fallback={<Loading />}>
            {SCREENS.find(({ name }) => name === screen)?.view ?? <FirstRun />}
          </Suspense>
        </ErrorBoundary>
      </main>
      {paletteOpen && <Palette onClose={() => setPaletteOpen(false)} />}
    </>
  );
}
