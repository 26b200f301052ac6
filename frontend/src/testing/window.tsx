/** The whole window, on a stand-in for the engine. */
import { QueryClientProvider } from "@tanstack/react-query";
import { emit, TauriEvent } from "@tauri-apps/api/event";
import { mockIPC } from "@tauri-apps/api/mocks";
import { act, cleanup, configure, render, screen } from "@testing-library/react";
import { userEvent } from "@testing-library/user-event";
import axe from "axe-core";
import { StrictMode } from "react";
import { toast } from "sonner";
import { afterEach, vi } from "vitest";

import type { Link } from "../engine/commands";
import { useLink } from "../engine/link";
import { queryClient } from "../engine/queries";
import { replaceDraft } from "../screens/rules/draft";
import { useNewKey, useStart } from "../screens/settings/sync/starting";
import { App } from "../shell/App";
import { usePicked } from "../shell/checkout";
import { prefer } from "../shell/preferences";
import { navigate } from "../shell/route";
import { useDrafts } from "../ui/drafts";
import { type Call, FakeEngine } from "./engine";

const REPLIES: Partial<Record<string, unknown>> = {
  export_path: "/home/me/receipts.json",
  start_at_login: false,
  disk_use: { memory: 1, receipts: 1, checkpoints: 1 },
  "plugin:path|resolve_directory": "/home/me",
};

// Screens load lazily, which is slow on a busy machine.
configure({ asyncUtilTimeout: 20_000 });
vi.setConfig({ testTimeout: 60_000 });

// jsdom lays nothing out.
vi.stubGlobal(
  "ResizeObserver",
  class {
    observe = vi.fn();
    unobserve = vi.fn();
    disconnect = vi.fn();
  },
);
Object.defineProperties(HTMLElement.prototype, {
  clientHeight: { value: 600 },
  clientWidth: { value: 800 },
  setPointerCapture: { value: vi.fn() },
  scrollIntoView: { value: vi.fn() },
});

HTMLCanvasElement.prototype.getContext = () => null;

afterEach(() => {
  cleanup();
  queryClient.clear();
  replaceDraft({});
  usePicked.setState({}, true);
  toast.dismiss();
  useDrafts.setState({}, true);
  useStart.setState(useStart.getInitialState());
  useNewKey.setState({ key: null });
  prefer({ project: null });
});

export const user = userEvent.setup();

export const setLink = (link: Link) => act(() => useLink.setState(link, true));
export const go = (route: string) => act(() => navigate(route));
export const askToClose = () => act(() => emit(TauriEvent.WINDOW_CLOSE_REQUESTED));
/** What the next poll would do. */
export const refresh = () => act(() => queryClient.invalidateQueries());

export const button = (name: string | RegExp) => screen.findByRole("button", { name });
export const click = async (name: string | RegExp) => user.click(await button(name));

/** Contrast needs a real browser, where the window's own tests check it. */
export async function faults(): Promise<string[]> {
  const { violations } = await axe.run(document.body, { rules: { "color-contrast": { enabled: false } } });
  return violations.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html}`));
}

export function open(route: string, prepare?: (engine: FakeEngine) => void): FakeEngine {
  const engine = new FakeEngine();
  prepare?.(engine);
  mockIPC(
    (command, payload) => {
      if (command === "connect_agent") {
        const { agent, connected } = payload as { agent: string; connected: boolean };
        return engine.connect(agent, connected);
      }
      if (command !== "call") return REPLIES[command];
      const { method, params, project, checkout } = payload as unknown as Call;
      return engine.answer({ method, params, project, checkout });
    },
    { shouldMockEvents: true },
  );
  setLink({ state: "connected", update: engine.update });
  go(route);
  render(
    <StrictMode>
      <QueryClientProvider client={queryClient}>
        <App />
      </QueryClientProvider>
    </StrictMode>,
  );
  return engine;
}
