// Generated from src-tauri/crates/model by `cargo xtask generate`.

export type AcceptProposal = { id: string, };

export type Action = { "kind": "run", command: string, shell: Shell, in_background: boolean, } | { "kind": "write", path: string, content: string, } | { "kind": "edit", path: string, replacements: Array<Replacement>, } | { "kind": "delete", path: string, } | { "kind": "move", from: string, to: string, } | { "kind": "patch", changes: Array<Action>, } | { "kind": "read", path: string | null, } | { "kind": "fetch" } | { "kind": "call_tool", server: string, name: string, arguments: JsonValue, } | { "kind": "call_own_tool", name: string, } | { "kind": "delegate" } | { "kind": "schedule", prompt: string, } | { "kind": "ask" } | { "kind": "plan" } | { "kind": "unknown" };

/**
 * A mistake that should not be made again. It is kept as a procedural memory.
 */
export type AddLesson = { 
/**
 * What went wrong, in a sentence or two.
 */
problem: string, 
/**
 * What to do instead, as an imperative.
 */
rule: string, 
/**
 * A bad case and a good one.
 */
example: string, author: Author, };

export type AddOrder = { words: string, confirmed: boolean, 
/**
 * In addition to those that the words set.
 */
limits?: OrderLimits, };

/**
 * Ends the present phase, if what it needs is there.
 */
export type AdvanceRun = { 
/**
 * The phase's result, for the discussion's log.
 */
note?: string, 
/**
 * In the first phase: the intent anchor, as 3 to 7 items agreed with the user. A light run needs none.
 */
anchor?: Array<string>, 
/**
 * In the plan phase: the checks that will verify it.
 */
checks?: Array<Check>, 
/**
 * In a reviewed run's review phases: how many reviewers there were.
 */
reviewers?: number, 
/**
 * What two or more reviewers made of each other's findings.
 */
cross_review?: string, 
/**
 * In a light or reviewed run: an earlier phase to go back to.
 */
back_to?: string, 
/**
 * In the feedback phase: end the run, since another cycle would gain nothing. The note argues why.
 */
converged?: boolean, 
/**
 * In the last cycle's feedback phase: the user has agreed to 10 more cycles.
 */
extend?: boolean, };

export type AgentStatus = { id: string, name: string, 
/**
 * Whether it seems to be installed.
 */
is_found: boolean, connected_at: Time | null, 
/**
 * When one of its hooks last fired, if that was after it was connected.
 */
last_event: Time | null, 
/**
 * The version that Taffrail's tests run, if any does.
 */
tried: string | null, 
/**
 * What the user has to do before its hooks fire.
 */
last_step: string | null, };

export type Agents = { agents: Array<AgentStatus>, };

export type Alert = { id: string, at: Time, text: string, 
/**
 * The call that caused it, if that can be taken back.
 */
undo: Undoable | null, };

export type Alternative = { reading: string, outcome: string, why_not_chosen: string, };

export type Answer = { "kind": "approve" } | { "kind": "deny", reason: string, } | { "kind": "edit", fields: { [key in string]: JsonValue }, } | { "kind": "always" } | { "kind": "drop_order" };

export type AnswerApproval = { id: string, answer: Answer, via: Channel, };

/**
 * Adds text to a document. Nothing in it is ever replaced.
 */
export type AppendDocument = { id: string, text: string, 
/**
 * The section's heading, or its beginning. By default, the log.
 */
section?: string, };

export type Approval = { id: string, project: Project, 
/**
 * The command or path, whole.
 */
subject: string, 
/**
 * Why a person is asked, what would be lost, and whether it can be undone.
 */
question: string, asked_by: Asker, 
/**
 * Whether Claude Code shows its own dialog as well.
 */
attended: boolean, 
/**
 * Whether the call has been refused for now, because its agent cannot ask. The answer goes to its next try.
 */
is_deferred: boolean, 
/**
 * When the call stops waiting, if it does.
 */
expires_at: Time | null, 
/**
 * False while the agent's own prompt is young enough to be answered in the terminal.
 */
notify: boolean, 
/**
 * An answer that went to an attended session and that no event of the agent has confirmed yet.
 */
sent: Answer | null, 
/**
 * What "always allow" would save. Absent where it is not offered.
 */
always: Grant | null, 
/**
 * The standing order that the call breaks, which can be dropped with the answer.
 */
order_id: string | null, receipt: Receipt, };

export type Approvals = { approvals: Array<Approval>, };

export type AsideReason = "retracted" | "rewound" | "upgrade";

export type Asker = "guard" | "host";

export type Audit = { since?: Time, };

export type AuditReport = { chain: Verification, 
/**
 * Rules that led to a question, most often first.
 */
rules: Array<RuleTally>, 
/**
 * Calls that deserve a second look, each as a sentence.
 */
concerns: Array<string>, proposals: Array<Proposal>, };

/**
 * Who put a memory into the store.
 */
export type Author = "person" | "agent" | "extracted" | "imported";

/**
 * Captures the transcripts that Claude Code has kept, in the background. Needs no project.
 */
export type Backfill = { action: BackfillAction, 
/**
 * Where each agent keeps its conversations, by its id, instead of the folders that the engine knows.
 */
folders?: { [key in string]: string }, };

export type BackfillAction = "look" | "start" | "pause";

export type BackfillProgress = { running: boolean, files: number, files_done: number, bytes: number, bytes_done: number, seconds_left: number | null, skipped: Array<Skipped>, };

export type BackupReport = { 
/**
 * What the user should know of a restore's effects.
 */
notes: Array<string>, path: string, projects: number, bytes: number, 
/**
 * After a restore, a backup of what it replaced.
 */
replaced: string | null, };

export type CanUndo = "yes" | "partial" | "no";

export type ChangeKind = "removed" | "changed" | "created";

export type Changed = { 
/**
 * A path, a ref, an entry of git's index, or "stash".
 */
target: string, kind: ChangeKind, };

/**
 * The difference that a call made on disk.
 */
export type Changes = { created: number, changed: number, removed: number, 
/**
 * The first of them, removals first.
 */
items: Array<Changed>, 
/**
 * What existed nowhere else, and was destroyed although the call did not name it.
 */
lost: Array<Lost>, };

/**
 * Where a person answered.
 */
export type Channel = "notification" | "tray" | "window" | "terminal" | "cli";

/**
 * A command that shows whether the work does what it should.
 */
export type Check = { 
/**
 * A shell command, run in the project's root. It passes by exiting with 0.
 */
command: string, 
/**
 * What it will show, written before it is run.
 */
prediction?: string, 
/**
 * Text that its output must hold.
 */
expect?: string, 
/**
 * The default is 300.
 */
timeout_seconds?: number, };

export type CheckResult = { check: Check, at: Time, passed: boolean, 
/**
 * Absent if it was killed or could not start.
 */
exit_code: number | null, timed_out: boolean, milliseconds: number, 
/**
 * The end of what it printed, with secrets masked.
 */
output: string, 
/**
 * How the observation differs from the prediction. Empty if it passed.
 */
gap: string, };

export type CheckpointSummary = { coverage: Coverage, files: number, bytes: number, 
/**
 * What was saved, or why not, as a sentence.
 */
sentence: string, };

/**
 * What is absent stays as it is.
 */
export type ChooseSync = { add?: ProjectId, 
/**
 * With `add`: the name or id of the other machines' project that it is the same as.
 */
same_as?: string, remove?: ProjectId, new_projects?: boolean, conversations?: boolean, };

/**
 * Forgets the project's unpinned memories, or with `purge` erases all of them and its conversations.
 */
export type ClearMemory = { before: Time | null, purge: boolean, };

/**
 * Four signals from 0 to 1, where higher is surer, and their weighted sum.
 */
export type Confidence = { total: number, ambiguity_analysis: Signal, intent_to_action_distance: Signal, historical_patterns: Signal, uncertainty_markers: Signal, };

export type ConfigView = { 
/**
 * What the agent calls its shell tool, for a new rule to begin with.
 */
shell_tool: string, path: string, 
/**
 * The settings in force, after every layer.
 */
effective: JsonValue, 
/**
 * What the user's file says.
 */
user: JsonValue, problems: Array<string>, 
/**
 * After a change: how it has weakened the guard.
 */
weakened: string | null, };

export type ConfirmOrder = { id: string, confirmed: boolean, };

/**
 * Modes that hold in every project.
 */
export type Controls = { trust_until: Time | null, 
/**
 * Calls that need a person are denied with a safer alternative.
 */
away: boolean, capture_paused: boolean, 
/**
 * Sessions whose next call goes to a person whatever it is.
 */
check_next: Array<SessionId>, holds: Array<Hold>, };

/**
 * Writes a saved version to a new file.
 */
export type CopyVersion = { path: string, step_id: string, 
/**
 * An absolute path at which nothing is.
 */
output: string, };

export type Coverage = "none" | "partial" | "full";

/**
 * Writes every project's memory and receipts, and the settings, to one file.
 */
export type CreateBackup = { output: string, };

export type Database = { id: string, name: string, 
/**
 * With its server, as in "shop_dev at localhost:5432".
 */
address: string, 
/**
 * Whether it is saved before each turn's first call that may write.
 */
is_watched: boolean, 
/**
 * When its latest copy was made.
 */
saved_at: Time | null, };

export type Databases = { 
/**
 * Those that the project's files name, that a call has been about, or that are watched.
 */
databases: Array<Database>, };

export type DayStats = { date: string, checked: number, asked: number, injected_characters: number, tokens: number, };

export type Decided = "no_objection" | "asked" | "approved" | "edited" | "denied";

export type Decider = "policy" | "hook" | "ai" | "person" | "away_mode" | "standing_order" | "coach";

export type Decision = { result: Decided, by: Decider, via: Channel | null, reason: string | null, };

/**
 * Has the language model infer facts from recent ones.
 */
export type Derive = Record<symbol, never>;

export type Derived = { memories: Array<Memory>, tokens: number, };

export type Diagnosis = { name: string, state: Soundness, detail: string, remedy: string | null, };

export type Diff = { files: Array<FileDiff>, };

export type DoctorReport = { checks: Array<Diagnosis>, };

export type Document = { id: string, kind: DocumentKind, title: string, status: DocumentStatus, 
/**
 * The statuses that it may move to.
 */
next: Array<DocumentStatus>, 
/**
 * As YYYY-MM-DD.
 */
created: string, path: string, 
/**
 * A plan's discussions and investigations, or the plans of one of those.
 */
related: Array<string>, 
/**
 * A ticket's plan.
 */
plan: string | null, 
/**
 * A plan's tickets.
 */
tickets: Array<string>, checks: Array<Check>, 
/**
 * Those of the latest run of its checks.
 */
results: Array<CheckResult>, 
/**
 * The whole file. Empty in a list.
 */
markdown: string, 
/**
 * What else the call did or noticed, such as a cascade.
 */
notes: Array<string>, };

export type DocumentKind = "discussion" | "plan" | "ticket" | "investigation";

export type DocumentStatus = "open" | "draft" | "approved" | "todo" | "in-progress" | "blocked" | "done" | "verified" | "concluded" | "abandoned";

/**
 * The reply of a call that has nothing to report.
 */
export type Done = Record<symbol, never>;

/**
 * What a call does to its targets.
 */
export type Effect = "delete" | "overwrite" | "edit" | "discard_work" | "rewrite_history" | "destroy_data" | "destroy_resource" | "change_remote" | "change_system" | "publish" | "run_download" | "expose_secret" | "loosen_guard" | "break_order" | "misconduct" | "other";

export type Effort = "trivial" | "moderate" | "significant" | "impossible";

export type EngineStatus = { pid: number, version: string, home: string, started_at: Time, sessions: number, jobs: number, approvals: number, reviewers: number, models: ModelState, 
/**
 * Whether `taffrail setup` has connected any agent.
 */
connected: boolean, 
/**
 * Whether `taffrail off` holds.
 */
off: boolean, 
/**
 * Present while a backfill runs.
 */
backfill: BackfillProgress | null, 
/**
 * What is wrong now, each with its remedy.
 */
problems: Array<string>, };

export type ExportFormat = "json" | "csv" | "markdown";

export type ExportMemory = { format: MemoryFormat, 
/**
 * An absolute path, which is replaced.
 */
output: string, };

export type ExportReceipts = { format: ExportFormat, filter: ListReceipts, 
/**
 * An absolute path, which is replaced.
 */
output: string, };

export type Exported = { count: number, output: string, };

export type FileDiff = { target: string, kind: ChangeKind, 
/**
 * The hunks of a unified diff with secrets masked, or a remark in brackets. Only the first files have one.
 */
diff: string | null, };

/**
 * Looks in the usual places for other tools' stores of this project.
 */
export type FindImports = Record<symbol, never>;

/**
 * One reason for the guard to look at a call.
 */
export type Finding = { rule: RuleName, effect: Effect, severity: Severity, 
/**
 * What the call does, as a phrase: "Deletes notes".
 */
action: string, reason: string, 
/**
 * A way to reach the same goal with less at risk.
 */
safer: string, targets: Array<string>, 
/**
 * The part of a longer command that does this.
 */
excerpt?: string, 
/**
 * Phrases with which a person would ask for this.
 */
asked_by: Array<string>, 
/**
 * What on this machine could be lost, if that can be looked at.
 */
stake: Stake | null, 
/**
 * Set when seeing a copy elsewhere must not lower the severity: an earlier part of the command
 * changes what is at stake, or the harm goes beyond it.
 */
unprovable: boolean, 
/**
 * The severity once the stake is known to hold something that exists nowhere else.
 */
severity_if_unsaved: Severity | null, 
/**
 * Set by a confirmed standing order.
 */
denies: boolean, };

export type Forbidden = { "kind": "command", words: Array<string>, } | { "kind": "path", pattern: string, } | { "kind": "topic", words: Array<string>, } | { "kind": "read", pattern: string, } | { "kind": "branch", verb: string, branch: string, } | { "kind": "finding", rule: RuleName, targets: Array<string>, };

export type ForgetMemory = { 
/**
 * A memory's id or a turn's uuid.
 */
id: string, };

/**
 * Why something is not saved.
 */
export type Gap = "pending" | "over_cap" | "busy" | "disk_full" | "unreadable" | "too_many" | "other_disk" | "app_data" | "erased" | "rebuilt";

export type GetConfig = Record<symbol, never>;

/**
 * What these steps changed between them, whatever has happened since.
 */
export type GetDiff = { step_ids: Array<string>, };

export type GetDocument = { id: string, };

export type GetGraph = { 
/**
 * By default, the newest memories that have relations or versions.
 */
id?: string, depth?: number, };

export type GetHealth = Record<symbol, never>;

export type GetHistory = { 
/**
 * A memory's id, or words by which to find up to three.
 */
query: string, };

export type GetKeys = Record<symbol, never>;

export type GetMemory = { id: string, };

export type GetProfile = Record<symbol, never>;

export type GetProtection = Record<symbol, never>;

export type GetReceipt = { 
/**
 * An id or its unique beginning. By default, the latest receipt with an intent.
 */
id: string | null, };

export type GetReplaced = { 
/**
 * The id of a waiting request.
 */
id: string, };

export type GetSession = { 
/**
 * By default, the project's latest session.
 */
session_id: SessionId | null, };

export type GetStats = { session_id?: SessionId, since?: Time, };

export type GetStatus = Record<symbol, never>;

export type GetStory = { session_id: SessionId, };

export type GetSync = Record<symbol, never>;

export type GetTeam = Record<symbol, never>;

export type GetTimeline = { limit?: number, 
/**
 * Continue after this step.
 */
before?: string, 
/**
 * Whether to take in the project's other worktrees.
 */
everywhere?: boolean, 
/**
 * Only the calls of this session.
 */
session_id?: SessionId, };

export type GetWork = Record<symbol, never>;

/**
 * "Always allow": in one project, this rule no longer asks about these targets.
 */
export type Grant = { id: string, rule: RuleName, targets: Array<string>, 
/**
 * As in a finding.
 */
scope: Array<string>, description: string, };

export type Grants = { grants: Array<Grant>, };

export type Graph = { nodes: Array<Memory>, edges: Array<Relation>, };

/**
 * The emergency stop.
 */
export type Halt = { 
/**
 * By default, every live session.
 */
session_id?: SessionId, };

export type History = { 
/**
 * Each memory's versions, oldest first.
 */
chains: Array<Array<Memory>>, };

export type Hit = { 
/**
 * A memory's id or a turn's uuid.
 */
id: string, text: string, at: Time, score: number, parts: ScoreParts, source: Source, 
/**
 * Absent for a passage of conversation.
 */
memory: Memory | null, context: Array<Turn>, };

export type Hits = { hits: Array<Hit>, 
/**
 * True while the embedder is unavailable.
 */
keywords_only: boolean, };

/**
 * Keeps a session's changing tools from running.
 */
export type Hold = { session_id: SessionId, kind: HoldKind, };

export type HoldKind = "pressure" | "sycophancy" | "emergency";

export type Import = { format: ImportFormat, 
/**
 * An absolute path: the store's file, or a folder around it.
 */
path: string, 
/**
 * Report what would be added, and add nothing.
 */
dry_run: boolean, 
/**
 * For a store that holds several projects, which one. By default, the one named like this project.
 */
project: string | null, };

export type ImportFormat = "jsonl" | "crabshell" | "claude-code-memory" | "greymemory" | "claude-mem" | "host-memory" | "icr";

export type ImportReport = { 
/**
 * What the user should know of its effects.
 */
notes: Array<string>, dry_run: boolean, memories: number, relations: number, turns: number, logbook_entries: number, documents: number, rules: number, overview: boolean, 
/**
 * Records that were there already.
 */
known: number, skipped: Array<Skipped>, };

export type ImportSource = { format: ImportFormat, path: string, };

export type ImportSources = { sources: Array<ImportSource>, };

export type Ingest = { 
/**
 * An absolute path: a Claude Code transcript, or a JSON list of messages.
 */
file: string, 
/**
 * The session that a list of messages belongs to.
 */
session_id: string | null, };

export type Ingested = { rounds: number, 
/**
 * Rounds that were there already.
 */
skipped_rounds: number, turns: number, memories: number, unreadable_lines: number, };

/**
 * What the agent is believed to be doing, in seven fields.
 */
export type Intent = { task: string, who_what: WhoWhat, boundaries: Array<string>, if_uncertain: string, reversibility: Reversibility, alternatives: Array<Alternative>, confidence: Confidence, };

export type JsonValue = number | string | boolean | Array<JsonValue> | { [key in string]: JsonValue } | null;

export type Keep = "newer" | "older" | "both";

export type KeyStored = { 
/**
 * The keychain, or a file.
 */
stored_in: string, };

/**
 * Whether a key is stored for the present `llm.provider`, and one for the embedder's server.
 */
export type Keys = { provider: boolean, embedder: boolean, };

export type Layer = "overview" | "logbook" | "session" | "archive" | "summary" | "raw";

export type LayerEntry = { layer: Layer, name: string, title: string, at: Time | null, };

export type LayerText = { markdown: string, };

export type Layers = { layers: Array<LayerEntry>, };

/**
 * Stops syncing, and forgets the key. Memory stays, here and in the target.
 */
export type LeaveSync = Record<symbol, never>;

/**
 * Makes a folder belong to the project from now on. What it belonged to keeps what it knows.
 */
export type LinkProject = { project: string, 
/**
 * An absolute path.
 */
folder: string, };

export type ListAgents = Record<symbol, never>;

export type ListApprovals = Record<symbol, never>;

export type ListDatabases = {  };

export type ListGrants = Record<symbol, never>;

export type ListLayers = Record<symbol, never>;

export type ListMemories = { filter?: MemoryFilter, 
/**
 * List what can still be restored instead: what was forgotten or set aside.
 */
forgotten?: boolean, limit?: number, offset?: number, };

export type ListOrders = Record<symbol, never>;

export type ListProjects = Record<symbol, never>;

export type ListRecalls = { session_id?: SessionId, since?: Time, limit?: number, };

export type ListReceipts = { limit?: number, 
/**
 * Continue after this receipt.
 */
before?: string, session_id?: SessionId, min_severity?: Severity, since?: Time, 
/**
 * Only receipts whose summary holds this text.
 */
text?: string, };

export type ListReviews = Record<symbol, never>;

export type ListSessions = Record<symbol, never>;

export type ListVersions = { 
/**
 * Absolute, or relative to the worktree. The file need not exist.
 */
path: string, };

export type Loss = { 
/**
 * "Deletes 214 files; 3 exist nowhere else: notes/ideas.md, .env, data/app.db."
 */
sentence: string, files: number, bytes: number, 
/**
 * How many files, edits, stashes and commits exist nowhere else.
 */
unsaved_count: number, 
/**
 * The first of those.
 */
unsaved: Array<string>, };

export type LossKind = "removed" | "emptied" | "replaced";

export type Lost = { target: string, how: LossKind, 
/**
 * Whether an undo can bring it back.
 */
is_saved: boolean, };

export type Maintain = Record<symbol, never>;

export type Memories = { 
/**
 * Newest first.
 */
memories: Array<Memory>, total: number, };

export type Memory = { id: string, type: MemoryType, scope: MemoryScope, title: string | null, text: string, context: string | null, tags: Array<string>, importance: number, pinned: boolean, source: Source, created_at: Time, updated_at: Time, 
/**
 * When what it tells of took place, as a year, a month or a day, if that is known.
 */
happened: string | null, superseded_by: string | null, superseded_at: Time | null, forgotten_at: Time | null, expires_at: Time | null, 
/**
 * Set while it is kept out of use, until it is restored.
 */
set_aside: SetAside | null, 
/**
 * The folder of the project to which alone it applies.
 */
folder: string | null, 
/**
 * The branch on which alone it applies.
 */
branch: string | null, 
/**
 * Why it may be out of date: a file that it names has gone or changed.
 */
stale: string | null, access_count: number, recall_count: number, };

export type MemoryDetail = { memory: Memory, relations: Array<Relation>, 
/**
 * Every version, oldest first.
 */
versions: Array<Memory>, 
/**
 * The turns around those that it came from.
 */
conversation: Array<Turn>, };

export type MemoryFilter = { type?: MemoryType, scope?: MemoryScope, tag?: string, after?: Time, before?: Time, 
/**
 * What was current at that time.
 */
as_of?: Time, };

export type MemoryFormat = "jsonl" | "markdown";

export type MemoryHealth = { file_bytes: number, embedder: string | null, by_type: { [key in string]: number }, 
/**
 * How many were made in the last day, week and month.
 */
by_age: { [key in string]: number }, by_importance: { [key in string]: number }, memories: number, forgotten: number, 
/**
 * Old, unimportant and hardly used.
 */
faded: number, sessions: number, turns: number, passages: number, passages_with_vectors: number, recalls: number, last_capture: Time | null, };

export type MemoryScope = "project" | "user";

export type MemoryType = "episodic" | "semantic" | "procedural" | "working" | "pattern" | "preference";

/**
 * Replaces several memories with one.
 */
export type MergeMemories = { ids: Array<string>, 
/**
 * By default, their texts one after another.
 */
content: string | null, };

/**
 * Two projects that seem to be one.
 */
export type MergeOffer = { from: ProjectId, into: ProjectId, why: string, };

/**
 * Gives one project's memory, orders, grants, receipts, checkpoints and folders to another.
 */
export type MergeProjects = { from: string, into: string, };

export type ModelState = { "state": "unloaded" } | { "state": "loading" } | { "state": "downloading", model: string, done_bytes: number, total_bytes: number, } | { "state": "ready" } | { "state": "failed", error: string, };

/**
 * Moves a document. Only [`RecordChecks`] moves one to `verified`.
 */
export type MoveDocument = { id: string, status: DocumentStatus, 
/**
 * Why, for the log.
 */
reason?: string, author?: Author, 
/**
 * The agent's session, in whose shell the user may have approved this.
 */
session_id?: SessionId, };

export type NewDocument = { kind: DocumentKind, title: string, 
/**
 * Why it exists: the text of its first section.
 */
intent?: string, 
/**
 * For a ticket, its plan's id. Required.
 */
plan?: string, 
/**
 * For a plan, the ids of the discussions and investigations that it serves.
 */
related?: Array<string>, 
/**
 * For a ticket, its acceptance criteria. For a discussion, its intent anchor.
 */
criteria?: Array<string>, 
/**
 * A ticket needs at least one.
 */
checks?: Array<Check>, };

export type NewMemory = { type: MemoryType, 
/**
 * What to remember, in sentences that stand alone.
 */
content: string, title?: string, 
/**
 * The circumstances in which it was learned.
 */
context?: string, 
/**
 * Where it comes from: a file, a page, a person.
 */
source?: string, tags?: Array<string>, 
/**
 * From 0 to 1. The default is 0.5.
 */
importance?: number, 
/**
 * `user` for what holds in every project.
 */
scope?: MemoryScope, 
/**
 * For what holds in one folder only: its path from the project's root.
 */
folder?: string, 
/**
 * For what holds on one branch only.
 */
branch?: string, };

/**
 * Something that the user told the agent never to do.
 */
export type Order = { id: string, 
/**
 * The user's own words.
 */
words: string, said_at: Time, forbids: Array<Forbidden>, 
/**
 * A confirmed order denies; others ask.
 */
confirmed: boolean, limits: OrderLimits, };

/**
 * When an order holds. With none of these, it always does.
 */
export type OrderLimits = { 
/**
 * A request that asks for the action allows it.
 */
unless_asked: boolean, 
/**
 * From the project's root.
 */
folder: string | null, branch: string | null, session_id: SessionId | null, until: Time | null, 
/**
 * The paths and commands that the order's own words leave out.
 */
except: Array<Forbidden>, };

export type Orders = { orders: Array<Order>, };

export type Outcome = "pending" | "succeeded" | "failed" | "not_run";

/**
 * What an agent's adapter makes of a call's input.
 */
export type ParsedInput = { action: Action, 
/**
 * The field that says most about the call, such as its command or path.
 */
subject_field: string | null, 
/**
 * The fields that a diff of the action shows.
 */
change_fields: Array<string>, 
/**
 * The field in which the model says what the call is for.
 */
remark_field: string | null, };

/**
 * Where in a project something happened.
 */
export type Place = { worktree: string, branch: string | null, subfolder: string, };

export type Profile = { overview: string, 
/**
 * Preferences, pinned memories, and facts that have held for a week.
 */
lasting: Array<Memory>, 
/**
 * Newer facts, episodes and unfinished work.
 */
recent: Array<Memory>, };

export type Project = { id: ProjectId, name: string, 
/**
 * The checkout in which it was last seen.
 */
folder: string, last_seen: Time, };

export type ProjectDetail = { 
/**
 * The folders that lead to it and are still there.
 */
folders: Array<string>, remotes: Array<string>, memories: number, orders: number, id: ProjectId, name: string, 
/**
 * The checkout in which it was last seen.
 */
folder: string, last_seen: Time, };

export type ProjectElsewhere = { id: string, name: string, };

/**
 * Taffrail's random name for a project.
 */
export type ProjectId = string;

export type ProjectSurvey = { 
/**
 * Most recently used first.
 */
projects: Array<ProjectDetail>, offers: Array<MergeOffer>, };

export type Projects = { 
/**
 * Most recently used first.
 */
projects: Array<Project>, };

/**
 * A change that past answers suggest. Nothing changes until it is accepted.
 */
export type Proposal = { id: string, 
/**
 * True to stop asking, false to deny outright.
 */
allows: boolean, description: string, 
/**
 * The receipts behind it, newest first.
 */
receipts: Array<string>, };

/**
 * How much of a worktree an undo could bring back.
 */
export type Protection = { state: ProtectionState, worktree: string, 
/**
 * The files that are saved, and their size.
 */
files: number, bytes: number, 
/**
 * What the project's checkpoints take on disk.
 */
stored_bytes: number, 
/**
 * What would be lost for good, largest first.
 */
unprotected: Array<Unprotected>, 
/**
 * The folders that are left out because a tool rebuilds them.
 */
rebuilt: Array<string>, };

export type ProtectionState = "not_started" | "on" | "off";

/**
 * Erases for good a memory with its versions, a turn, or a piece of text.
 */
export type Purge = { id?: string, text?: string, 
/**
 * For a text: in every project.
 */
all_projects?: boolean, 
/**
 * For a text: also the saved versions of files that hold it.
 */
checkpoints?: boolean, 
/**
 * Only report what would go.
 */
dry_run?: boolean, };

export type Purged = { memories: number, turns: number, 
/**
 * Those that lose some words.
 */
receipts: number, 
/**
 * Saved versions of files.
 */
versions: number, 
/**
 * In a dry run: a line for each memory, order and file that would go or change.
 */
items: Array<string>, 
/**
 * A sentence for each copy that stays.
 */
stays: Array<string>, };

export type ReadLayer = { layer: Layer, 
/**
 * Which session, archive or summary. By default, the latest.
 */
name: string | null, };

/**
 * What the model was told, and why.
 */
export type Recall = { at: Time, session_id: SessionId, trigger: RecallTrigger, characters: number, items: Array<RecalledItem>, };

export type RecallTrigger = "start" | "prompt" | "failure" | "file" | "compaction" | "subagent";

export type RecalledItem = { id: string, text: string, why: string, };

export type Recalls = { 
/**
 * Newest first.
 */
recalls: Array<Recall>, };

export type Receipt = { id: string, at: Time, session_id: SessionId, agent_id: string | null, place: Place, 
/**
 * The agent that made the call. Empty in receipts of 0.2.0.
 */
agent: string, tool: string, tool_use_id: string, 
/**
 * The call's input, with secrets masked and long values cut.
 */
input: JsonValue, 
/**
 * What the input means. It is worked out anew for each reading, and is not stored.
 */
parsed: ParsedInput | null, 
/**
 * The command or path, on one line.
 */
summary: string, 
/**
 * What the user had asked for. Kept when there are findings.
 */
request: string | null, severity: Severity, route: Route, 
/**
 * Why it took that route.
 */
routed_because: string, findings: Array<Finding>, 
/**
 * Absent when the guard found nothing to look at.
 */
intent: Intent | null, loss: Loss | null, checkpoint: CheckpointSummary | null, 
/**
 * What the call really changed on disk. Absent if that was nothing, or was not looked at.
 */
changes: Changes | null, reviews: Array<Review>, decision: Decision, outcome: Outcome, 
/**
 * The receipt of the undo that reversed this call.
 */
undone_by: string | null, 
/**
 * Whether its words and targets were left out, because its turn was withheld.
 */
withheld: boolean, };

export type Receipts = { 
/**
 * Newest first.
 */
receipts: Array<Receipt>, };

export type Relation = { source_id: string, target_id: string, relation_type: RelationType, 
/**
 * From 0 to 1.
 */
weight: number, };

export type RelationType = "relates_to" | "depends_on" | "contradicts" | "extends" | "implements" | "derived_from";

/**
 * Lifts every hold, and sets the pressure back to 0.
 */
export type Release = { 
/**
 * By default, every live session.
 */
session_id?: SessionId, };

export type RemoveGrant = { id: string, };

export type RemoveKey = { 
/**
 * The embedder's, instead of that of `llm.provider`.
 */
embedder: boolean, };

export type RemoveOrder = { id: string, };

/**
 * Erases all that Taffrail has of a project. Its folder is not touched.
 */
export type RemoveProject = { project: string, };

export type RenameProject = { project: string, name: string, };

/**
 * Replaces a document's checks, which only a person may.
 */
export type ReplaceChecks = { id: string, checks: Array<Check>, 
/**
 * Set when it comes from an agent's shell.
 */
session_id?: SessionId, };

export type Replaced = { 
/**
 * What the file of a Write holds now, with secrets masked. Absent if it is new, long, a secrets file or not text.
 */
text: string | null, };

export type Replacement = { before: string, after: string, };

/**
 * Routes past receipts again under changed settings, saving nothing.
 */
export type Replay = { changes: { [key in string]: JsonValue }, };

export type ReplayReport = { replayed: number, asked_more: Array<Rerouted>, asked_less: Array<Rerouted>, };

export type Rerouted = { receipt: Receipt, route: Route, };

export type RestoreMemory = { id: string, };

export type Reversibility = { can_undo: CanUndo, method: string, effort: Effort, };

/**
 * Makes an earlier version current again, as a new version.
 */
export type RevertMemory = { id: string, };

/**
 * One reading of a call by a language model.
 */
export type Review = { role: string, approves: boolean, reason: string, tokens: number, };

export type Reviews = { 
/**
 * Newest first.
 */
reviews: Array<Rivals>, };

/**
 * Two current memories, of which the newer may have replaced the older.
 */
export type Rivals = { newer: Memory, older: Memory, };

export type Route = "AUTO_APPROVE" | "AI_REVIEW" | "HUMAN_REVIEW";

/**
 * A rule's family and its own name, as in `files.overwrite`.
 */
export type RuleName = string;

export type RuleTally = { rule: RuleName, asked: number, approved: number, denied: number, };

export type Run = { kind: RunKind, goal: string, 
/**
 * The id of the discussion that wraps it.
 */
discussion: string, 
/**
 * The names of this kind's phases, in order.
 */
phases: Array<string>, phase: string, 
/**
 * From 1.
 */
cycle: number, max_cycles: number, 
/**
 * This cycle's plan and its tickets.
 */
plan: string | null, tickets: Array<string>, 
/**
 * What the phase needs before it can advance.
 */
next: string, started_at: Time, updated_at: Time, ended: RunEnd | null, };

/**
 * Checks the models, every store, and the project's capture.
 */
export type RunDoctor = Record<symbol, never>;

export type RunEnd = "converged" | "cap_reached" | "completed" | "stopped";

export type RunKind = "regressing" | "light" | "reviewed";

/**
 * The terms whose sum is a hit's score, and the raw similarity.
 */
export type ScoreParts = { keyword: number, vector: number, rerank: number, 
/**
 * From the turns around it, and from who spoke.
 */
conversation: number, recency: number, importance: number, usage: number, 
/**
 * Zero or less.
 */
length: number, similarity: number | null, };

export type SearchMemory = { query: string, filter?: MemoryFilter, 
/**
 * Search conversations too.
 */
deep?: boolean, 
/**
 * Read the query as a regular expression, and list matches newest first.
 */
regex?: boolean, 
/**
 * How many turns to show on each side of a conversation hit.
 */
context?: number, limit?: number, strictness?: Strictness, 
/**
 * Leave out the turns that say what has since been corrected.
 */
current_only?: boolean, };

/**
 * An agent's own name for one conversation.
 */
export type SessionId = string;

export type SessionStatus = { session_id: SessionId | null, project: Project, preset: string, controls: Controls, checked: number, asked: number, recalled: number, waiting: number, 
/**
 * From 0 to 3.
 */
pressure: number, problems: Array<string>, };

export type SessionSummary = { id: SessionId, 
/**
 * The beginning of its first prompt, if that was captured.
 */
title: string, 
/**
 * The name of its agent.
 */
agent: string, last_seen: Time, is_live: boolean, pressure: number, };

export type Sessions = { 
/**
 * The project's sessions of the last 30 days, most recently active first.
 */
sessions: Array<SessionSummary>, };

export type SetAside = { at: Time, reason: AsideReason, };

export type SetConfig = { 
/**
 * New values by dotted key. `null` restores the default.
 */
changes: { [key in string]: JsonValue }, 
/**
 * What the user's file had for these keys when they were shown, or `null`. If one has changed since, nothing is saved.
 */
expected?: { [key in string]: JsonValue }, };

/**
 * Changes the modes that are given, and reports them all.
 */
export type SetControls = { 
/**
 * Zero ends trust mode.
 */
trust_minutes?: number, away?: boolean, capture_paused?: boolean, check_next?: SessionId, };

/**
 * Stores a provider's key. It is never read back.
 */
export type SetKey = { key: string, 
/**
 * For the embedder's server, instead of `llm.provider`.
 */
embedder: boolean, };

export type SettleReview = { newer_id: string, older_id: string, keep: Keep, };

export type Severity = "LOW" | "MEDIUM" | "HIGH" | "CRITICAL";

/**
 * Lets git see the documents, or hides them again.
 */
export type ShareDocuments = { shared: boolean, };

/**
 * Writes a memory into the repository for teammates, or takes it out again.
 */
export type ShareMemory = { id: string, shared: boolean, };

export type Shell = "posix" | "power_shell";

export type Signal = { value: number, weight: number, why: string, };

/**
 * Judges a call without running it or leaving a receipt.
 */
export type Simulate = { 
/**
 * A shell command. `tool` and `input` take the place of what the agent would send for one.
 */
command: string | null, tool: string | null, input: JsonValue | null, 
/**
 * The request to judge it against. By default, that of `session_id`, or none.
 */
prompt: string | null, session_id: SessionId | null, };

export type Skipped = { what: string, why: string, };

export type Soundness = "ok" | "note" | "trouble";

export type Source = { author: Author, 
/**
 * Who said it, for what comes from a conversation.
 */
speaker: Speaker | null, session_id: string | null, 
/**
 * The id of the agent that it came through, where that is known.
 */
agent: string | null, 
/**
 * The transcript rows that it shows.
 */
uuids: Array<string>, 
/**
 * Free text: a file, a page, a person.
 */
label: string | null, place: Place, };

export type Speaker = "user" | "assistant";

/**
 * Local state that a call would delete, overwrite or discard.
 */
export type Stake = { "kind": "files", paths: Array<string>, } | { "kind": "moved", paths: Array<string>, } | { "kind": "unpacked", archive: string, folder: string, strip: number, } | { "kind": "edits", folder: string, pathspecs: Array<string>, revision: string | null, moves_branch: boolean, } | { "kind": "tracked", folder: string, pathspecs: Array<string>, } | { "kind": "untracked", folder: string, arguments: Array<string>, } | { "kind": "stashes", folder: string, only: string | null, } | { "kind": "refs", folder: string, names: Array<string>, } | { "kind": "pushed", folder: string, remote: string | null, refspecs: Array<string>, };

export type StartRun = { kind: RunKind, 
/**
 * What the user wants, in their words.
 */
goal: string, 
/**
 * For regressing, the most cycles. The default is 10.
 */
cycles?: number, 
/**
 * An open discussion to use, instead of a new one.
 */
discussion?: string, };

/**
 * Begins to sync: through a new target, or with `key` through one that another machine has set up.
 */
export type StartSync = { 
/**
 * A git URL, or the whole path of a folder or a bare repository.
 */
target: string, key: string | null, 
/**
 * Only these. By default, all that are here now or later.
 */
projects: Array<ProjectId> | null, conversations: boolean, };

export type Stats = { checked: number, asked: number, approved: number, denied: number, 
/**
 * Emergency stops, and what they or the conduct guards held back. None of these counts as denied.
 */
held: number, mean_confidence: number | null, by_severity: { [key in string]: number }, by_route: { [key in string]: number }, by_tool: { [key in string]: number }, 
/**
 * Oldest first, with only the days on which something happened.
 */
days: Array<DayStats>, };

export type StepKind = "call" | "undo" | "outside";

/**
 * Ends the run at the user's wish.
 */
export type StopRun = { reason: string, 
/**
 * The discussion of the run that is meant. Any other run is left alone.
 */
discussion: string | null, };

export type StoreAction = "inserted" | "merged" | "superseded";

export type StoreMemories = { memories: Array<NewMemory>, author: Author, pinned: boolean, 
/**
 * The id of the agent that is writing.
 */
agent?: string, };

export type StoreResult = { action: StoreAction, memory: Memory, 
/**
 * The memory that this one replaces.
 */
superseded: string | null, };

export type Stored = { 
/**
 * One for each memory, or for each section of a long one.
 */
results: Array<StoreResult>, };

/**
 * What was said in a session and kept from it. Its calls and changes are in the receipts and the timeline.
 */
export type Story = { 
/**
 * Oldest first, each with its beginning. That of a turn under way has no uuid yet.
 */
prompts: Array<Turn>, 
/**
 * Oldest first, whether or not they are still current.
 */
kept: Array<Memory>, };

export type Strictness = "low" | "normal" | "high";

/**
 * Lists the rules of the project's instruction files that could be orders and are not yet.
 */
export type SuggestOrders = Record<symbol, never>;

export type SurveyProjects = Record<symbol, never>;

/**
 * Sends and receives, and answers when that is done or has failed.
 */
export type SyncNow = {  };

export type SyncStarted = { 
/**
 * For a new target. It is not shown again.
 */
key: string | null, state: SyncState, 
/**
 * With any password masked.
 */
target: string | null, 
/**
 * Why the last round failed.
 */
problem: string | null, 
/**
 * What was odd and did not stop it.
 */
remarks: Array<string>, 
/**
 * The end of the last round that went well, and how many records it carried.
 */
synced_at: Time | null, sent: number, received: number, 
/**
 * Records that wait to be sent.
 */
unsent: number, 
/**
 * Whether a project travels unless it is left out.
 */
new_projects: boolean, conversations: boolean, projects: Array<SyncedProject>, 
/**
 * The other machines' projects that have no folder here.
 */
elsewhere: Array<ProjectElsewhere>, };

export type SyncState = "off" | "ok" | "unreachable" | "wrong_key" | "no_key" | "newer_format" | "failed";

export type SyncStatus = { state: SyncState, 
/**
 * With any password masked.
 */
target: string | null, 
/**
 * Why the last round failed.
 */
problem: string | null, 
/**
 * What was odd and did not stop it.
 */
remarks: Array<string>, 
/**
 * The end of the last round that went well, and how many records it carried.
 */
synced_at: Time | null, sent: number, received: number, 
/**
 * Records that wait to be sent.
 */
unsent: number, 
/**
 * Whether a project travels unless it is left out.
 */
new_projects: boolean, conversations: boolean, projects: Array<SyncedProject>, 
/**
 * The other machines' projects that have no folder here.
 */
elsewhere: Array<ProjectElsewhere>, };

export type SyncedProject = { id: ProjectId, name: string, is_synced: boolean, };

export type Team = { folder: string, 
/**
 * Whether teammates' memories are taken in.
 */
trusted: boolean, 
/**
 * The ids of the memories that have a file there.
 */
shared: Array<string>, 
/**
 * How many files wait for the repository to be trusted.
 */
waiting: number, problems: Array<string>, };

/**
 * An instant, written as RFC 3339 in UTC.
 */
export type Time = string;

export type Timeline = { 
/**
 * Newest first.
 */
steps: Array<TimelineStep>, has_more: boolean, };

/**
 * Something that changed files or git's state.
 */
export type TimelineStep = { 
/**
 * For a call or an undo, its receipt's id.
 */
id: string, at: Time, kind: StepKind, worktree: string, 
/**
 * The command or path, on one line.
 */
summary: string, 
/**
 * For a call. Calls with the same session and the same `turn`, the time of the prompt, belong together.
 */
session_id: SessionId | null, turn: Time | null, 
/**
 * The beginning of that prompt, if it was captured.
 */
request: string | null, changes: Changes, 
/**
 * Whether more changes may follow, as from a command in the background.
 */
is_running: boolean, undone_by: string | null, };

export type Turn = { uuid: string, speaker: Speaker, at: Time, text: string, };

export type Undo = { 
/**
 * A receipt, or any step of the timeline. By default, the latest call in this worktree that has something to undo.
 */
receipt_id: string | null, span: UndoSpan, 
/**
 * Goes back to this moment, in place of a receipt and a span.
 */
moment: Time | null, 
/**
 * Only these targets, and what is inside those that are folders. A path may be absolute. Empty for all.
 */
only: Array<string>, 
/**
 * The targets that may be replaced although they have changed since.
 */
overwrite: Array<string>, 
/**
 * Whether a preview has diffs.
 */
diffs: boolean, 
/**
 * False to preview.
 */
apply: boolean, };

export type UndoAction = "restore" | "replace" | "remove";

export type UndoChange = { 
/**
 * A path, a ref, an entry of git's index, or "stash".
 */
target: string, action: UndoAction, 
/**
 * Whether someone else has changed it since, or may have. It is kept unless it is among `overwrite`.
 */
changed_since: boolean, 
/**
 * From what is there now to what would be, as the hunks of a unified diff with secrets masked, or a remark
 * in brackets. Only the first files have one.
 */
diff: string | null, };

export type UndoReport = { receipt_id: string, summary: string, 
/**
 * In a preview, all that differs. Afterwards, what was put back.
 */
changes: Array<UndoChange>, 
/**
 * What cannot be put back, and why.
 */
skipped: Array<string>, 
/**
 * The targets that were left as they are, because they have changed since.
 */
kept: Array<string>, 
/**
 * How many of `skipped` went wrong while restoring.
 */
failures: number, 
/**
 * The receipt whose undo reverses this one. Absent in a preview.
 */
undo_receipt_id: string | null, };

export type UndoSpan = "call" | "turn" | "since";

export type Undoable = { project_id: ProjectId, receipt_id: string, };

/**
 * A file, or a folder in which files share a reason.
 */
export type Unprotected = { path: string, gap: Gap, 
/**
 * The reason in words, and what can be done about it.
 */
why: string, remedy: string, 
/**
 * Both 0 for a folder that was not looked into.
 */
files: number, bytes: number, };

export type Update = { status: EngineStatus, approvals: Array<Approval>, controls: Controls, preset: string, 
/**
 * The latest things that a person should be told, oldest first.
 */
alerts: Array<Alert>, };

/**
 * Changes the fields that are given. New content makes a new version, with a new id.
 */
export type UpdateMemory = { id: string, title?: string, content?: string, context?: string, source?: string, tags?: Array<string>, importance?: number, type?: MemoryType, 
/**
 * The folder or the branch to which alone it applies. An empty one lifts the limit.
 */
folder?: string, branch?: string, pinned?: boolean, author?: Author, };

export type Upkeep = { decayed: number, merged: number, patterns: number, expired: number, erased: number, };

export type Verification = { intact: boolean, entries: number, problem: string | null, };

export type VerifyReceipts = Record<symbol, never>;

/**
 * A file as it was before a step changed or removed it.
 */
export type Version = { step_id: string, 
/**
 * When it was last written.
 */
written_at: Time, replaced_at: Time, size: number, 
/**
 * What the step did to it.
 */
fate: ChangeKind, 
/**
 * The step's command.
 */
summary: string, };

export type Versions = { path: string, 
/**
 * Newest first.
 */
versions: Array<Version>, };

export type WatchDatabase = { 
/**
 * An id, a name or a URL. By default, the project's only one.
 */
database: string | null, is_watched: boolean, };

export type WhoWhat = { affected: Array<string>, excluded: Array<string>, };

export type Work = { folder: string, shared: boolean, 
/**
 * By kind, then by id.
 */
documents: Array<Document>, 
/**
 * The latest run, which may have ended.
 */
run: Run | null, 
/**
 * Files that could not be read as documents, each with its cause.
 */
problems: Array<string>, };

export type WriteOverview = { markdown: string, };

export interface Calls {
  "engine.status": { params: GetStatus; reply: EngineStatus };
  "engine.doctor": { params: RunDoctor; reply: DoctorReport };
  "agents.list": { params: ListAgents; reply: Agents };
  "projects.list": { params: ListProjects; reply: Projects };
  "projects.survey": { params: SurveyProjects; reply: ProjectSurvey };
  "projects.rename": { params: RenameProject; reply: Project };
  "projects.link": { params: LinkProject; reply: Project };
  "projects.merge": { params: MergeProjects; reply: Project };
  "projects.remove": { params: RemoveProject; reply: Project };
  "sessions.status": { params: GetSession; reply: SessionStatus };
  "sessions.list": { params: ListSessions; reply: Sessions };
  "sessions.story": { params: GetStory; reply: Story };
  "sessions.halt": { params: Halt; reply: Controls };
  "sessions.release": { params: Release; reply: Controls };
  "approvals.list": { params: ListApprovals; reply: Approvals };
  "approvals.answer": { params: AnswerApproval; reply: Approval };
  "approvals.replaced": { params: GetReplaced; reply: Replaced };
  "guard.simulate": { params: Simulate; reply: Receipt };
  "guard.replay": { params: Replay; reply: ReplayReport };
  "controls.set": { params: SetControls; reply: Controls };
  "config.get": { params: GetConfig; reply: ConfigView };
  "config.set": { params: SetConfig; reply: ConfigView };
  "config.key": { params: SetKey; reply: KeyStored };
  "config.keys": { params: GetKeys; reply: Keys };
  "config.remove_key": { params: RemoveKey; reply: Keys };
  "grants.list": { params: ListGrants; reply: Grants };
  "grants.remove": { params: RemoveGrant; reply: Grants };
  "orders.list": { params: ListOrders; reply: Orders };
  "orders.add": { params: AddOrder; reply: Orders };
  "orders.suggest": { params: SuggestOrders; reply: Orders };
  "orders.confirm": { params: ConfirmOrder; reply: Orders };
  "orders.remove": { params: RemoveOrder; reply: Orders };
  "receipts.list": { params: ListReceipts; reply: Receipts };
  "receipts.get": { params: GetReceipt; reply: Receipt };
  "receipts.verify": { params: VerifyReceipts; reply: Verification };
  "receipts.export": { params: ExportReceipts; reply: Exported };
  "receipts.stats": { params: GetStats; reply: Stats };
  "receipts.audit": { params: Audit; reply: AuditReport };
  "receipts.accept": { params: AcceptProposal; reply: Done };
  "undo.run": { params: Undo; reply: UndoReport };
  "undo.diff": { params: GetDiff; reply: Diff };
  "undo.timeline": { params: GetTimeline; reply: Timeline };
  "undo.versions": { params: ListVersions; reply: Versions };
  "undo.copy": { params: CopyVersion; reply: Done };
  "undo.protection": { params: GetProtection; reply: Protection };
  "databases.list": { params: ListDatabases; reply: Databases };
  "databases.watch": { params: WatchDatabase; reply: Databases };
  "memory.store": { params: StoreMemories; reply: Stored };
  "memory.list": { params: ListMemories; reply: Memories };
  "memory.search": { params: SearchMemory; reply: Hits };
  "memory.get": { params: GetMemory; reply: MemoryDetail };
  "memory.update": { params: UpdateMemory; reply: Memory };
  "memory.merge": { params: MergeMemories; reply: Memory };
  "memory.forget": { params: ForgetMemory; reply: Memory };
  "memory.restore": { params: RestoreMemory; reply: Memory };
  "memory.revert": { params: RevertMemory; reply: Memory };
  "memory.reviews": { params: ListReviews; reply: Reviews };
  "memory.settle": { params: SettleReview; reply: Reviews };
  "memory.purge": { params: Purge; reply: Purged };
  "memory.clear": { params: ClearMemory; reply: Purged };
  "memory.relate": { params: Relation; reply: Done };
  "memory.graph": { params: GetGraph; reply: Graph };
  "memory.history": { params: GetHistory; reply: History };
  "memory.profile": { params: GetProfile; reply: Profile };
  "memory.health": { params: GetHealth; reply: MemoryHealth };
  "memory.maintain": { params: Maintain; reply: Upkeep };
  "memory.ingest": { params: Ingest; reply: Ingested };
  "memory.recalls": { params: ListRecalls; reply: Recalls };
  "layers.list": { params: ListLayers; reply: Layers };
  "layers.read": { params: ReadLayer; reply: LayerText };
  "layers.overview": { params: WriteOverview; reply: Done };
  "memory.lesson": { params: AddLesson; reply: Stored };
  "memory.derive": { params: Derive; reply: Derived };
  "memory.export": { params: ExportMemory; reply: Exported };
  "memory.share": { params: ShareMemory; reply: Team };
  "memory.team": { params: GetTeam; reply: Team };
  "import.find": { params: FindImports; reply: ImportSources };
  "import.run": { params: Import; reply: ImportReport };
  "backfill.run": { params: Backfill; reply: BackfillProgress };
  "backup.create": { params: CreateBackup; reply: BackupReport };
  "sync.start": { params: StartSync; reply: SyncStarted };
  "sync.now": { params: SyncNow; reply: SyncStatus };
  "sync.status": { params: GetSync; reply: SyncStatus };
  "sync.choose": { params: ChooseSync; reply: SyncStatus };
  "sync.leave": { params: LeaveSync; reply: SyncStatus };
  "work.get": { params: GetWork; reply: Work };
  "documents.new": { params: NewDocument; reply: Document };
  "documents.get": { params: GetDocument; reply: Document };
  "documents.append": { params: AppendDocument; reply: Document };
  "documents.move": { params: MoveDocument; reply: Document };
  "documents.replace_checks": { params: ReplaceChecks; reply: Document };
  "documents.share": { params: ShareDocuments; reply: Work };
  "runs.start": { params: StartRun; reply: Run };
  "runs.advance": { params: AdvanceRun; reply: Run };
  "runs.stop": { params: StopRun; reply: Run };
}
