import { expect, test } from "vitest";

import { blocksOf } from "./blocks";

test("a comment in fenced code is no heading", () => {
  expect(blocksOf("## Checks\r\n````check\r\n# predict: 3 pass\r\n```\r\n````\r\nSee src/**/__x__")).toEqual([
    { kind: "heading", text: "Checks" },
    { kind: "code", text: "# predict: 3 pass\n```" },
    { kind: "prose", text: "See src/**/__x__" },
  ]);
});

test("a fence that is never closed hides nothing", () => {
  expect(blocksOf("```sh\nmake")).toEqual([{ kind: "prose", text: "```sh\nmake" }]);
});

test("the rule above a log entry belongs to its heading", () => {
  expect(blocksOf("---\n### [10:02] Note\nSeen")).toEqual([
    { kind: "subheading", text: "[10:02] Note" },
    { kind: "prose", text: "Seen" },
  ]);
});
