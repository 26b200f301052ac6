import { expect, test } from "vitest";

import { copyPath, fileOf, foldersAbove } from "./paths";

test.each([
  ["a/b/c.md", ["a", "a/b"]],
  ["a/b/", ["a"]],
  ["/srv/shop", ["/", "/srv"]],
  ["a\\b", ["a"]],
  ["a", []],
])("the folders above %s", (path, folders) => {
  expect(foldersAbove(path)).toEqual(folders);
});

test("a target is found in the worktree of its step", () => {
  expect(fileOf("notes/a.md", "/srv/shop")).toBe("/srv/shop/notes/a.md");
  expect(fileOf("a.md", "C:\\shop")).toBe("C:\\shop\\a.md");
  expect(fileOf("/etc/hosts", "/srv/shop")).toBe("/etc/hosts");
});

test.each(["stash", "HEAD", "refs/heads/main", "stash of lib/.git", "a.md (in git's index)"])(
  "%s is not a file",
  (target) => {
    expect(fileOf(target, "/srv/shop")).toBeNull();
  },
);

test.each([
  ["/a/draft.md", "/a/draft.20260301-090507.md"],
  ["/a/.env", "/a/.env.20260301-090507"],
  ["/a.d/Makefile", "/a.d/Makefile.20260301-090507"],
])("a copy of %s is named by its time", (path, copy) => {
  expect(copyPath(path, "2026-03-01T09:05:07")).toBe(copy);
});
