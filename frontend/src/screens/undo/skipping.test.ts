import { expect, test } from "vitest";

import { isSkipped, skipChanges } from "./skipping";

const config = {
  projects: {
    "/srv/work/open/": { skipCheckpoints: false },
    "/srv/work": { id: "work", exclude: true, trusted: true, skipCheckpoints: true },
  },
};

test("the innermost listed folder counts", () => {
  const folders = ["/srv/work", "/srv/work/a", "/srv/work/open", "/srv/workshop"];
  expect(folders.map((folder) => isSkipped(config, folder))).toEqual([true, true, false, false]);
});

test("a folder with a dot in its name stays one key", () => {
  expect(skipChanges({}, "/srv/a.b", true)).toEqual({ projects: { "/srv/a.b": { skipCheckpoints: true } } });
});

test("a listed folder is changed as it is spelled", () => {
  expect(skipChanges(config, "/srv/work/open", true)).toEqual({
    projects: { "/srv/work/open/": { skipCheckpoints: true } },
  });
});
