/** A stand-in for the engine, with two projects, and two worktrees that each have a run. */
import type { Database, JsonValue, Memory, Order, Rivals, SyncStatus, Update } from "../bindings";
import type { Method, Params, Reply } from "../engine/commands";
import { isRecord, valueAt } from "../engine/config";
import { isSame } from "../engine/conflicts";
import { isRestorable } from "../screens/memory/kinds";
import { agent, at, BLOG, DISCUSSION, memory, order, receipt, run, SHOP, step, WORKTREE } from "./records";

type Handlers = { [M in Method]?: (params: Params<M>, checkout: string) => Reply<M> };

export interface Call {
  method: Method;
  params: unknown;
  project: string | null;
  checkout?: string;
}

function put(json: Record<string, unknown>, key: string, value: unknown) {
  const names = key.split(".");
  let group = json;
  for (const name of names.slice(0, -1)) {
    const inner = group[name];
    group = group[name] = isRecord(inner) ? { ...inner } : {};
  }
  group[names.at(-1) ?? key] = value;
}

const BOUNDS = { autoApprove: 0.8, aiReview: 0.5 };
const LOSS = {
  created: 0,
  changed: 0,
  removed: 1,
  items: [],
  lost: [{ target: "draft.md", how: "removed" as const, is_saved: false }],
};

export const SYNC_KEY = "AGE-SECRET-KEY-1MADEUP";
const SYNC_OFF: SyncStatus = {
  state: "off",
  target: null,
  problem: null,
  remarks: [],
  synced_at: null,
  sent: 0,
  received: 0,
  unsent: 0,
  new_projects: false,
  conversations: false,
  projects: [SHOP, BLOG].map(({ id, name }) => ({ id, name, is_synced: false })),
  elsewhere: [],
};

export class FakeEngine {
  readonly calls: Call[] = [];
  agents = [
    agent("claude-code", "Claude Code", { connected_at: at(0), last_event: at(130) }),
    agent("codex", "Codex", { last_step: "Trust Taffrail’s hooks." }),
    agent("cursor", "Cursor", { is_found: false, tried: null }),
  ];
  projects = [SHOP, BLOG];
  checkouts = [SHOP.folder, WORKTREE, BLOG.folder];
  memories = [memory(12, "s2", "The log is long."), memory(10, "s1", "Prices are cents.")];
  reviews: Rivals[] = [];
  offered: Order[] = [];
  databases: Database[] = [];
  sync = structuredClone(SYNC_OFF);
  keys = { provider: false, embedder: false };
  /** The part of `config` that is in the user's file. */
  user: Record<string, JsonValue> = {};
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
    "agents.list": () => ({ agents: this.agents }),
    "projects.list": () => ({ projects: this.projects }),
    "projects.survey": () => ({
      projects: this.projects.map((it) => ({ ...it, folders: [`/srv/${it.id}`], remotes: [], memories: 1, orders: 2 })),
      offers: [],
    }),
    "projects.link": () => SHOP,
    "sessions.list": () => ({
      sessions: [
        {
          id: "s1",
          title: "Store **prices** as `cents`",
          agent: "Claude Code",
          last_seen: at(120),
          is_live: true,
          pressure: 0,
        },
        { id: "s2", title: "Look at the log", agent: "Codex", last_seen: at(130), is_live: false, pressure: 0 },
      ],
    }),
    "config.get": () => this.view(),
    "config.set": ({ changes, expected = {} }) => {
      const moved = Object.keys(expected).find((key) => !isSame(expected[key], valueAt(this.user, key)));
      if (moved) throw new Error(`${moved} has been changed elsewhere since it was shown, so nothing was saved`);
      for (const [key, value] of Object.entries(changes)) this.set(key, value);
      return this.view();
    },
    "config.key": () => {
      this.keys.provider = true;
      return { stored_in: "the keychain" };
    },
    "config.keys": () => this.keys,
    "config.remove_key": () => (this.keys = { ...this.keys, provider: false }),
    "sessions.story": () => ({
      prompts: [
        { uuid: "u1", speaker: "user", at: at(10), text: "Store prices as cents" },
        { uuid: "u2", speaker: "user", at: at(100), text: "Tidy up" },
      ],
      kept: this.memories.filter(({ source }) => source.session_id === "s1"),
    }),
    "orders.suggest": () => ({ orders: this.offered }),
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
    "memory.list": ({ forgotten = false, offset = 0, limit = Infinity }) => {
      const all = this.memories.filter((it) => !it.superseded_by && isRestorable(it) === forgotten);
      return { memories: all.slice(offset, offset + limit), total: all.length };
    },
    "memory.get": ({ id }) => ({ memory: this.change(id, {}), versions: [], relations: [], conversation: [] }),
    "memory.update": ({ id, content, folder, branch }) => {
      const saved = content === undefined ? this.change(id, {}) : this.supersede(id, content);
      if (folder !== undefined) saved.folder = folder || null;
      if (branch !== undefined) saved.branch = branch || null;
      return saved;
    },
    "memory.forget": ({ id }) => this.change(id, { forgotten_at: at(500) }),
    "memory.restore": ({ id }) => this.change(id, { forgotten_at: null, set_aside: null }),
    "memory.reviews": () => ({ reviews: this.reviews }),
    "memory.settle": ({ newer_id }) => ({
      reviews: (this.reviews = this.reviews.filter(({ newer }) => newer.id !== newer_id)),
    }),
    "undo.diff": () => ({ files: [{ target: "price.ts", kind: "changed", diff: "@@ -1 +1 @@\n-euros\n+cents" }] }),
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
    "undo.protection": (_, checkout) => ({
      state: "on",
      worktree: checkout,
      files: 1,
      bytes: 1,
      stored_bytes: 1,
      unprotected: [],
      rebuilt: [],
    }),
    "databases.list": () => ({ databases: this.databases }),
    "databases.watch": ({ database, is_watched }) => ({
      databases: (this.databases = this.databases.map((it) => (it.id === database ? { ...it, is_watched } : it))),
    }),
    "sync.status": () => this.sync,
    "sync.start": ({ target, key, projects, conversations }) => {
      if (key !== null && key !== SYNC_KEY) throw new Error("the key is not the one that the target was set up with");
      Object.assign(this.sync, { state: "ok", problem: null, target, conversations, new_projects: !projects });
      for (const it of this.sync.projects) it.is_synced = projects?.includes(it.id) ?? true;
      return { ...this.sync, key: key === null ? SYNC_KEY : null };
    },
    "sync.now": () => Object.assign(this.sync, { synced_at: at(700), sent: this.sync.unsent, unsent: 0 }),
    "sync.choose": ({
      add,
      remove,
      new_projects = this.sync.new_projects,
      conversations = this.sync.conversations,
    }) => {
      for (const it of this.sync.projects) it.is_synced = it.id === add || (it.is_synced && it.id !== remove);
      return Object.assign(this.sync, { new_projects, conversations });
    },
    "sync.leave": () => {
      const { unsent } = this.sync;
      this.sync = structuredClone(SYNC_OFF);
      return { ...this.sync, unsent };
    },
    "import.find": () => ({ sources: [] }),
    "work.get": (_, checkout) => ({
      folder: `${checkout}/.taffrail`,
      shared: false,
      documents: [DISCUSSION],
      run: this.runs[checkout] ?? null,
      problems: [],
    }),
    "documents.get": () => DISCUSSION,
    "documents.append": () => DISCUSSION,
    "documents.replace_checks": () => DISCUSSION,
    "runs.stop": ({ discussion }, checkout) => {
      const present = this.runs[checkout];
      if (present?.discussion !== discussion) throw new Error("That run is over, and another has begun.");
      return present;
    },
  };

  answer(call: Call): unknown {
    this.calls.push(call);
    const { method, params, project, checkout } = call;
    if (checkout && !this.checkouts.includes(checkout)) {
      throw new Error(`${checkout} is no longer a checkout of this project`);
    }
    const handler = this.handlers[method] as ((params: unknown, checkout: string) => unknown) | undefined;
    if (!handler) throw new Error(`Nothing answers ${method}.`);
    return structuredClone(handler(params, checkout ?? this.projects.find(({ id }) => id === project)?.folder ?? ""));
  }

  /** What `taffrail setup` and `taffrail uninstall` do. */
  connect(id: string, connected: boolean): string {
    const found = this.agents.find((it) => it.id === id && it.is_found);
    if (!found) throw new Error(`${id} is not installed.`);
    Object.assign(found, { connected_at: connected ? at(600) : null, last_event: null });
    return `${found.name} is ${connected ? "set up" : "disconnected"}.`;
  }

  sent(method: Method) {
    return this.calls
      .filter((it) => it.method === method)
      .map(({ params, project, checkout }) => ({ params, project, checkout }));
  }

  set(key: string, value: unknown) {
    for (const layer of [this.config, this.user]) put(layer, key, value);
  }

  /** What an edit does. */
  supersede(id: string, text: string): Memory {
    const newer = { ...this.change(id, {}), id: `${id}+`, text };
    this.change(id, { superseded_by: newer.id, superseded_at: at(400) });
    this.memories.unshift(newer);
    return newer;
  }

  private change(id: string, fields: Partial<Memory>): Memory {
    const found = this.memories.find((it) => it.id === id);
    if (!found) throw new Error(`There is no memory ${id}.`);
    return Object.assign(found, fields);
  }

  private view() {
    return {
      shell_tool: "Shell",
      path: "/data/config.json",
      effective: this.config,
      user: this.user,
      problems: [],
      weakened: null,
    };
  }
}
