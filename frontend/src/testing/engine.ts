/** A stand-in for the engine, with two projects, and two worktrees that each have a run. */
import type { JsonValue, Update } from "../bindings";
import type { Method, Params, Reply } from "../engine/commands";
import { isRecord } from "../engine/config";
import { at, BLOG, DISCUSSION, memory, order, receipt, run, SHOP, step, WORKTREE } from "./records";

type Handlers = { [M in Method]?: (params: Params<M>, project: string | null) => Reply<M> };

const BOUNDS = { autoApprove: 0.8, aiReview: 0.5 };
const LOSS = {
  created: 0,
  changed: 0,
  removed: 1,
  items: [],
  lost: [{ target: "draft.md", how: "removed" as const, is_saved: false }],
};

export class FakeEngine {
  readonly calls: { method: Method; params: unknown; project: string | null }[] = [];
  projects = [SHOP, BLOG];
  checkout = SHOP.folder;
  runs = { [SHOP.folder]: run(1, "Make the tests quick"), [WORKTREE]: run(2, "Mend the cart") };
  orders = [order("o1", "Never push to main"), order("o2", "Never edit migrations")];
  /** Newest first. */
  receipts = [
    receipt(130, { summary: "git log", session_id: "s2" }),
    receipt(120, { summary: "sh tidy.sh", changes: LOSS }),
    receipt(20, { summary: "sed -i s/euros/cents/ price.ts" }),
    receipt(15, { summary: "git status" }),
  ];
  config: Record<string, JsonValue> = {
    preset: "conservative",
    guard: { trustMinutes: 60, waitSeconds: 120 },
    thresholds: { LOW: BOUNDS, MEDIUM: BOUNDS, HIGH: BOUNDS },
    confidence: {
      weights: {
        ambiguityAnalysis: 0.25,
        intentToActionDistance: 0.25,
        historicalPatterns: 0.25,
        uncertaintyMarkers: 0.25,
      },
    },
    severity: { userRules: [] },
    llm: { provider: "openai", baseUrl: "http://localhost:1/v1" },
  };
  update: Update = {
    status: {
      pid: 1,
      version: "1",
      home: "/data",
      started_at: at(0),
      sessions: 2,
      jobs: 0,
      approvals: 0,
      reviewers: 1,
      models: { state: "ready" },
      connected: true,
      off: false,
      backfill: null,
      problems: [],
    },
    approvals: [],
    controls: { trust_until: null, away: false, capture_paused: false, check_next: [], holds: [] },
    preset: "conservative",
    alerts: [],
  };

  handlers: Handlers = {
    "engine.status": () => this.update.status,
    "projects.list": () => ({ projects: this.projects }),
    "projects.survey": () => ({
      projects: this.projects.map((it) => ({ ...it, folders: [it.folder], remotes: [], memories: 1, orders: 2 })),
      offers: [],
    }),
    "projects.link": () => SHOP,
    "sessions.list": () => ({
      sessions: [
        { id: "s1", title: "Store **prices** as `cents`", last_seen: at(120), is_live: true, pressure: 0 },
        { id: "s2", title: "Look at the log", last_seen: at(130), is_live: false, pressure: 0 },
      ],
    }),
    "config.get": () => this.view(),
    "config.set": ({ changes }) => {
      for (const [key, value] of Object.entries(changes)) this.set(key, value);
      return this.view();
    },
    "config.key": () => ({ stored_in: "the keychain" }),
    "guard.replay": () => ({ replayed: 0, asked_more: [], asked_less: [] }),
    "orders.list": () => ({ orders: this.orders }),
    "orders.add": () => ({ orders: this.orders }),
    "orders.remove": ({ id }) => ({ orders: (this.orders = this.orders.filter((it) => it.id !== id)) }),
    "grants.list": () => ({ grants: [] }),
    "receipts.audit": () => ({
      chain: { intact: true, entries: 0, problem: null },
      rules: [],
      concerns: [],
      proposals: [],
    }),
    "receipts.list": ({ limit = Infinity, before, session_id }) => {
      const all = session_id ? this.receipts.filter((it) => it.session_id === session_id) : this.receipts;
      const start = all.findIndex(({ id }) => id === before) + 1;
      return { receipts: all.slice(start, start + limit) };
    },
    "receipts.get": () => receipt(20, { place: { worktree: WORKTREE, branch: "fix", subfolder: "" } }),
    "receipts.export": ({ output }) => ({ count: 1, output }),
    "receipts.stats": () => ({
      checked: 0,
      asked: 0,
      approved: 0,
      denied: 0,
      held: 0,
      mean_confidence: null,
      by_severity: {},
      by_route: {},
      by_tool: {},
      days: [],
    }),
    "memory.recalls": () => ({
      recalls: [
        {
          at: at(11),
          session_id: "s1",
          trigger: "prompt",
          characters: 20,
          items: [{ id: "m0", text: "Floats round badly.", why: "It matches." }],
        },
      ],
    }),
    "memory.list": () => ({
      memories: [memory(12, "s2", "The log is long."), memory(10, "s1", "Prices are cents.")],
      total: 2,
    }),
    "undo.timeline": () => ({
      steps: [step(120, 100, "Tidy up"), step(20, 10, "Store prices as cents")],
      has_more: false,
    }),
    "undo.run": ({ receipt_id }) => ({
      receipt_id: receipt_id ?? "r120",
      summary: "A turn",
      changes: [{ target: "price.ts", action: "replace", changed_since: false, diff: "@@ -1 +1 @@\n-cents\n+euros" }],
      skipped: [],
      kept: [],
      failures: 0,
      undo_receipt_id: null,
    }),
    "undo.protection": () => ({
      state: "on",
      worktree: this.checkout,
      files: 1,
      bytes: 1,
      stored_bytes: 1,
      unprotected: [],
      rebuilt: [],
    }),
    "import.find": () => ({ sources: [] }),
    "work.get": () => ({
      folder: `${this.checkout}/.taffrail`,
      shared: false,
      documents: [DISCUSSION],
      run: this.runs[this.checkout] ?? null,
      problems: [],
    }),
    "documents.get": () => DISCUSSION,
    "documents.append": () => DISCUSSION,
    "runs.stop": () => run(1, ""),
  };

  answer(method: Method, params: unknown, project: string | null): unknown {
    this.calls.push({ method, params, project });
    const handler = this.handlers[method] as ((params: unknown, project: string | null) => unknown) | undefined;
    if (!handler) throw new Error(`Nothing answers ${method}.`);
    return structuredClone(handler(params, project));
  }

  sent(method: Method) {
    return this.calls.filter((it) => it.method === method).map(({ params, project }) => ({ params, project }));
  }

  set(key: string, value: unknown) {
    const names = key.split(".");
    let group: Record<string, unknown> = this.config;
    for (const name of names.slice(0, -1)) {
      const inner = group[name];
      group = group[name] = isRecord(inner) ? { ...inner } : {};
    }
    group[names.at(-1) ?? key] = value;
  }

  private view() {
    return {
      shell_tool: "Shell",
      path: "/data/config.json",
      effective: this.config,
      user: {},
      problems: [],
      weakened: null,
    };
  }
}
