/** Records as the engine sends them. */
import type {
  AgentStatus,
  Approval,
  Document,
  Finding,
  Memory,
  Order,
  Project,
  Receipt,
  Run,
  TimelineStep,
} from "../bindings";

/** So many seconds into the day on which everything happens. */
export const at = (seconds: number) => new Date(Date.UTC(2026, 2, 1, 9, 0, seconds)).toISOString();

export const SHOP: Project = { id: "shop", name: "shop", folder: "/srv/shop", last_seen: at(0) };
export const BLOG: Project = { id: "blog", name: "blog", folder: "/srv/blog", last_seen: at(0) };
export const WORKTREE = "/srv/shop-fix";

export const agent = (id: string, name: string, fields: Partial<AgentStatus> = {}): AgentStatus => ({
  id,
  name,
  is_found: true,
  connected_at: null,
  last_event: null,
  tried: "1.2.3",
  last_step: null,
  ...fields,
});

const PLACE = { worktree: SHOP.folder, branch: "main", subfolder: "" };

export function receipt(second: number, fields: Partial<Receipt> = {}): Receipt {
  const command = fields.summary ?? `echo ${second}`;
  return {
    id: `r${second}`,
    at: at(second),
    session_id: "s1",
    agent_id: null,
    place: PLACE,
    agent: "",
    tool: "Shell",
    tool_use_id: "",
    input: { command },
    parsed: {
      action: { kind: "run", command, shell: "posix", in_background: false },
      subject_field: "command",
      change_fields: [],
      remark_field: null,
    },
    summary: command,
    request: null,
    severity: "LOW",
    route: "AUTO_APPROVE",
    routed_because: "",
    findings: [],
    intent: null,
    loss: null,
    checkpoint: null,
    changes: null,
    reviews: [],
    decision: { result: "no_objection", by: "policy", via: null, reason: null },
    outcome: "succeeded",
    undone_by: null,
    withheld: false,
    ...fields,
  };
}

const DELETION: Finding = {
  excerpt: "rm -rf notes",
  rule: "files.delete",
  effect: "delete",
  severity: "HIGH",
  action: "Deletes notes",
  reason: "They exist nowhere else.",
  safer: "",
  targets: ["/srv/shop/notes"],
  asked_by: [],
  stake: null,
  unprovable: false,
  severity_if_unsaved: null,
  denies: false,
};

export const approval = (subject: string): Approval => ({
  id: "a1",
  project: SHOP,
  subject,
  question: "Delete notes?",
  asked_by: "guard",
  attended: false,
  is_deferred: false,
  expires_at: null,
  notify: true,
  sent: null,
  always: null,
  order_id: null,
  receipt: receipt(900, { summary: subject, severity: "HIGH", findings: [DELETION] }),
});

export const order = (id: string, words: string, limits: Partial<Order["limits"]> = {}): Order => ({
  id,
  words,
  said_at: at(0),
  forbids: [],
  confirmed: false,
  limits: { unless_asked: false, folder: null, branch: null, session_id: null, until: null, except: [], ...limits },
});

export const step = (second: number, turn: number, request: string): TimelineStep => ({
  id: `r${second}`,
  at: at(second),
  kind: "call",
  worktree: WORKTREE,
  summary: "",
  session_id: "s1",
  turn: at(turn),
  request,
  changes: { created: 0, changed: 1, removed: 0, items: [{ target: "price.ts", kind: "changed" }], lost: [] },
  is_running: false,
  undone_by: null,
});

export const memory = (second: number, session: string, text: string): Memory => ({
  id: `m${second}`,
  type: "semantic",
  scope: "project",
  title: null,
  text,
  context: null,
  tags: [],
  importance: 0.5,
  pinned: false,
  source: {
    author: "extracted",
    speaker: "user",
    session_id: session,
    agent: null,
    uuids: [],
    label: null,
    place: PLACE,
  },
  created_at: at(second),
  updated_at: at(second),
  happened: null,
  superseded_by: null,
  superseded_at: null,
  forgotten_at: null,
  expires_at: null,
  set_aside: null,
  folder: null,
  branch: null,
  stale: null,
  access_count: 0,
  recall_count: 0,
});

export const run = (second: number, goal: string): Run => ({
  kind: "light",
  goal,
  discussion: `D00${second}`,
  phases: ["plan", "build"],
  phase: "plan",
  cycle: 1,
  max_cycles: 1,
  plan: null,
  tickets: [],
  next: "Plan it.",
  started_at: at(second),
  updated_at: at(second),
  ended: null,
});

export const DISCUSSION: Document = {
  id: "D001",
  kind: "discussion",
  title: "Prices",
  status: "open",
  next: ["concluded"],
  created: "2026-03-01",
  path: "D001.md",
  related: [],
  plan: null,
  tickets: [],
  checks: [],
  results: [],
  markdown: "# Prices\n## Intent\nUse **cents**.\n- [x] Agreed\n\n| Item | Cents |\n|---|---|\n| Tea | 250 |",
  notes: [],
};
