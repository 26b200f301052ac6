import { lazy, Suspense, useState } from "react";
import { ErrorBoundary } from "react-error-boundary";
import { useHotkeys } from "react-hotkeys-hook";

import { useUpdate } from "../engine/link";
import { FirstRun } from "../screens/first-run/FirstRun";
import { Inbox } from "../screens/inbox/Inbox";
import { Failed, Loading } from "../ui/States";
import { Banners } from "./Banners";
import { Palette } from "./Palette";
import { usePreferences } from "./preferences";
import { WithProject } from "./project";
import { navigate, useRoute } from "./route";
import { SCREENS } from "./screens";
import { Sidebar } from "./Sidebar";

const Memory = lazy(() => import("../screens/memory/MemoryScreen"));
const Activity = lazy(() => import("../screens/activity/Activity"));
const Undo = lazy(() => import("../screens/undo/UndoScreen"));
const Work = lazy(() => import("../screens/work/WorkScreen"));
const Rules = lazy(() => import("../screens/rules/Rules"));
const Settings = lazy(() => import("../screens/settings/Settings"));

/** First run takes the place of an empty inbox, so it never hides a request. */
function useScreen(): string {
  const { status, approvals } = useUpdate();
  const named = useRoute((route) => route.screen);
  const dismissed = usePreferences((preferences) => preferences.firstRunDismissed);
  // Connecting is only the first step, so the others stay in view after it.
  const [startedUnconnected] = useState(!status.connected);
  if (named === "welcome") return named;
  const screen = SCREENS.find(({ name }) => name === named)?.name ?? "inbox";
  return screen === "inbox" && startedUnconnected && !dismissed && approvals.length === 0 ? "welcome" : screen;
}

export function Workspace() {
  const screen = useScreen();
  const [paletteOpen, setPaletteOpen] = useState(false);
  const everywhere = { enableOnFormTags: true, preventDefault: true };
  useHotkeys("mod+k", () => setPaletteOpen((open) => !open), { ...everywhere, useKey: true });
  useHotkeys(
    SCREENS.map((_, index) => `mod+${index + 1}`),
    (_, { keys }) => navigate(`/${SCREENS[Number(keys?.[0]) - 1]?.name ?? "inbox"}`),
    everywhere,
  );

  return (
    <>
      <Sidebar screen={screen} onPalette={() => setPaletteOpen(true)} />
      <main>
        <ErrorBoundary
          key={screen}
          fallbackRender={({ error, resetErrorBoundary }) => <Failed error={error} retry={resetErrorBoundary} />}
        >
          <Banners screen={screen} />
          <Suspense fallback={<Loading />}>
            {screen === "welcome" && <FirstRun />}
            {screen === "inbox" && <Inbox />}
            {screen === "memory" && <WithProject title="Memory">{({ id }) => <Memory project={id} />}</WithProject>}
            {screen === "activity" && (
              <WithProject title="Activity">{({ id }) => <Activity project={id} />}</WithProject>
            )}
            {screen === "undo" && <WithProject title="Undo">{(project) => <Undo project={project} />}</WithProject>}
            {screen === "work" && <WithProject title="Work">{({ id }) => <Work project={id} />}</WithProject>}
            {screen === "rules" && <Rules />}
            {screen === "settings" && <Settings />}
          </Suspense>
        </ErrorBoundary>
      </main>
      {paletteOpen && <Palette onClose={() => setPaletteOpen(false)} />}
    </>
  );
}
