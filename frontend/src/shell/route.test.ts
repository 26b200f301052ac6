// @vitest-environment jsdom
import { expect, test, vi } from "vitest";

import { navigate, setQuery, useRoute } from "./route";

test("typing and moving go on while the browser refuses to change the address", () => {
  navigate("/inbox");
  vi.spyOn(history, "replaceState").mockImplementation(() => {
    throw new DOMException("Too many calls", "SecurityError");
  });
  navigate("/memory?tag=money");
  setQuery({ q: "cents" });
  const { screen, query } = useRoute.getState();
  expect([screen, query.toString()]).toEqual(["memory", "tag=money&q=cents"]);
});
