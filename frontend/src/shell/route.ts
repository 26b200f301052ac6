/** The address after `#`, in the form that the app also sends: `/screen?query`. */
import { listen } from "@tauri-apps/api/event";
import { toast } from "sonner";
import { create } from "zustand";

import { dialogHasDraft } from "../ui/drafts";

interface Route {
  screen: string;
  query: URLSearchParams;
}

function parse(hash: string): Route {
  const [screen = "", query] = hash.replace(/^#?\/?/, "").split("?");
  return { screen, query: new URLSearchParams(query) };
}

export const useRoute = create<Route>(() => parse(location.hash));

/** The route, while the address lags behind it. */
let unwritten: string | undefined;

export function navigate(to: string) {
  try {
    history.replaceState(null, "", `#${to}`);
    unwritten = undefined;
  } catch {
    // WebKit refuses more than 100 changes in a short time, which a key that is held down reaches.
    unwritten = to;
  }
  useRoute.setState(parse(to));
}

/** Changes the current screen's query. `null` removes a key. */
export function setQuery(changes: Record<string, string | null>) {
  const { screen, query } = parse(unwritten ?? location.hash);
  for (const [key, value] of Object.entries(changes)) {
    if (value === null) query.delete(key);
    else query.set(key, value);
  }
  navigate(`/${screen}?${query.toString()}`);
}

export const useQueryValue = (key: string) => useRoute((route) => route.query.get(key));

/** The tab that the address names, or the first. */
export function useTab<T extends string>(tabs: readonly [readonly [T, string], ...(readonly [T, string])[]]) {
  const named = useQueryValue("tab");
  const [tab] = tabs.find(([value]) => value === named) ?? tabs[0];
  return { tabs, tab, onTab: (next: T) => setQuery({ tab: next }) };
}

export async function followNavigation() {
  addEventListener("hashchange", () => {
    unwritten = undefined;
    useRoute.setState(parse(location.hash));
  });
  await listen<string>("navigate", ({ payload }) => {
    if (dialogHasDraft()) toast("Finish or discard what you are typing, then open that again.");
    else navigate(payload);
  });
}
