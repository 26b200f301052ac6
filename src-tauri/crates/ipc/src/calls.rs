//! Every call that the engine answers.

use serde::{Deserialize, Serialize, de::DeserializeOwned};
use taffrail_model::*;
use ts_rs::{TS, TypeVisitor};

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct Failure {
    pub kind: FailureKind,
    pub message: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum FailureKind {
    /// The engine does not know this method, or is older than its client.
    Unsupported,
    Failed,
}

/// A request, which names its method and its reply.
pub trait Call: Serialize + DeserializeOwned {
    const METHOD: &'static str;
    type Reply: Serialize + DeserializeOwned;
}

/// Is shown each call's types, to generate bindings.
pub trait CallVisitor: TypeVisitor {
    fn call<C: Call<Reply: TS + 'static> + TS + 'static>(&mut self);
}

/// The one list of calls. A line gives a method's name, its request, its reply, and the service and function that
/// answer it. The engine's routes and the window's bindings follow from it.
///
/// The window may make the calls under `window`, and only the hook and the command line those under `commands`. Those
/// under `waiting` have async handlers, because they wait for a person or pass on a session's messages.
#[macro_export]
macro_rules! with_calls {
    ($then:ident) => {
        $then! {
            window {
                "engine.status": GetStatus -> EngineStatus = status.status,
                "engine.doctor": RunDoctor -> DoctorReport = doctor.run_checks,
                "agents.list": ListAgents -> Agents = agents.list,
                "projects.list": ListProjects -> Projects = projects.list,
                "projects.survey": SurveyProjects -> ProjectSurvey = project_admin.survey,
                "projects.rename": RenameProject -> Project = project_admin.rename,
                "projects.link": LinkProject -> Project = project_admin.link,
                "projects.merge": MergeProjects -> Project = project_admin.merge_projects,
                "projects.remove": RemoveProject -> Project = project_admin.remove,
                "sessions.status": GetSession -> SessionStatus = status.session_status,
                "sessions.list": ListSessions -> Sessions = sessions.list,
                "sessions.story": GetStory -> Story = sessions.story,
                "sessions.halt": Halt -> Controls = coach.halt,
                "sessions.release": Release -> Controls = coach.release,
                "approvals.list": ListApprovals -> Approvals = approvals.list_approvals,
                "approvals.answer": AnswerApproval -> Approval = questions.answer_approval,
                "approvals.replaced": GetReplaced -> Replaced = questions.replaced,
                "guard.simulate": Simulate -> Receipt = simulation.simulate,
                "guard.replay": Replay -> ReplayReport = simulation.replay,
                "controls.set": SetControls -> Controls = configuration.set_controls,
                "config.get": GetConfig -> ConfigView = configuration.get_config,
                "config.set": SetConfig -> ConfigView = configuration.set_config,
                "config.key": SetKey -> KeyStored = configuration.set_key,
                "config.keys": GetKeys -> Keys = configuration.keys,
                "config.remove_key": RemoveKey -> Keys = configuration.remove_key,
                "grants.list": ListGrants -> Grants = orders.list_grants,
                "grants.remove": RemoveGrant -> Grants = orders.remove_grant,
                "orders.list": ListOrders -> Orders = orders.list,
                "orders.add": AddOrder -> Orders = orders.add,
                "orders.suggest": SuggestOrders -> Orders = orders.suggest,
                "orders.confirm": ConfirmOrder -> Orders = orders.confirm,
                "orders.remove": RemoveOrder -> Orders = orders.remove,
                "receipts.list": ListReceipts -> Receipts = receipts.list,
                "receipts.get": GetReceipt -> Receipt = receipts.get,
                "receipts.verify": VerifyReceipts -> Verification = receipts.verify,
                "receipts.export": ExportReceipts -> Exported = receipts.export,
                "receipts.stats": GetStats -> Stats = receipts.stats,
                "receipts.audit": Audit -> AuditReport = receipts.audit,
                "receipts.accept": AcceptProposal -> Done = receipts.accept_proposal,
                "undo.run": Undo -> UndoReport = undo.undo,
                "undo.diff": GetDiff -> Diff = undo.diff,
                "undo.timeline": GetTimeline -> Timeline = undo.timeline,
                "undo.versions": ListVersions -> Versions = undo.versions,
                "undo.copy": CopyVersion -> Done = undo.copy_version,
                "undo.protection": GetProtection -> Protection = undo.protection,
                "databases.list": ListDatabases -> Databases = databases.list,
                "databases.watch": WatchDatabase -> Databases = databases.watch,
                "memory.store": StoreMemories -> Stored = memory_editing.store_memories,
                "memory.list": ListMemories -> Memories = memory_reading.list_memories,
                "memory.search": SearchMemory -> Hits = memory_reading.search_memory,
                "memory.get": GetMemory -> MemoryDetail = memory_reading.get_memory,
                "memory.update": UpdateMemory -> Memory = memory_editing.update_memory,
                "memory.merge": MergeMemories -> Memory = memory_editing.merge_memories,
                "memory.forget": ForgetMemory -> Memory = memory_editing.forget_memory,
                "memory.restore": RestoreMemory -> Memory = memory_editing.restore_memory,
                "memory.revert": RevertMemory -> Memory = memory_editing.revert_memory,
                "memory.reviews": ListReviews -> Reviews = memory_editing.reviews,
                "memory.settle": SettleReview -> Reviews = memory_editing.settle_review,
                "memory.purge": Purge -> Purged = erasing.purge,
                "memory.clear": ClearMemory -> Purged = erasing.clear_memory,
                "memory.relate": Relation -> Done = memory_editing.relate,
                "memory.graph": GetGraph -> Graph = memory_reading.graph,
                "memory.history": GetHistory -> History = memory_reading.history,
                "memory.profile": GetProfile -> Profile = memory_reading.profile,
                "memory.health": GetHealth -> MemoryHealth = memory_reading.health,
                "memory.maintain": Maintain -> Upkeep = upkeep.maintain,
                "memory.ingest": Ingest -> Ingested = capture.ingest,
                "memory.recalls": ListRecalls -> Recalls = memory_reading.list_recalls,
                "layers.list": ListLayers -> Layers = memory_reading.list_layers,
                "layers.read": ReadLayer -> LayerText = memory_reading.read_layer,
                "layers.overview": WriteOverview -> Done = memory_editing.write_overview,
                "memory.lesson": AddLesson -> Stored = work.add_lesson,
                "memory.derive": Derive -> Derived = llm.derive,
                "memory.export": ExportMemory -> Exported = transfer.export_memory,
                "memory.share": ShareMemory -> Team = repository.share_memory,
                "memory.team": GetTeam -> Team = repository.team,
                "import.find": FindImports -> ImportSources = transfer.find_imports,
                "import.run": Import -> ImportReport = transfer.import,
                "backfill.run": Backfill -> BackfillProgress = backfill.backfill,
                "backup.create": CreateBackup -> BackupReport = backups.create,
                "sync.start": StartSync -> SyncStarted = sync.start,
                "sync.now": SyncNow -> SyncStatus = sync.now,
                "sync.status": GetSync -> SyncStatus = sync.status,
                "sync.choose": ChooseSync -> SyncStatus = sync.choose,
                "sync.leave": LeaveSync -> SyncStatus = sync.leave,
                "work.get": GetWork -> Work = work.get_work,
                "documents.new": NewDocument -> Document = work.new_document,
                "documents.get": GetDocument -> Document = work.get_document,
                "documents.append": AppendDocument -> Document = work.append_document,
                "documents.move": MoveDocument -> Document = work.move_document,
                "documents.replace_checks": ReplaceChecks -> Document = work.replace_checks,
                "documents.share": ShareDocuments -> Work = work.share_documents,
                "runs.start": StartRun -> Run = work.start_run,
                "runs.advance": AdvanceRun -> Run = work.advance_run,
                "runs.stop": StopRun -> Run = work.stop_run,
            }
            commands {
                "hook.introduce": Introduce -> Done = projects.introduce,
                "hook.reply": CheckReply -> Ruling = coach.check_reply,
                "documents.record": RecordChecks -> Document = work.record_checks,
                "undo.pushed_back": NotePushedBack -> Done = pushes.note_pushed_back,
                "backup.restore": RestoreBackup -> BackupReport = backups.restore,
                "engine.stop": Stop -> Done = lifecycle.stop,
                "projects.discard": DiscardDemo -> Done = project_admin.discard_demo,
            }
            waiting {
                "hook.event": HookEvent -> HookReply = hooks.hook_event,
                "hook.check": CheckCall -> Ruling = guard.check_call,
                "hook.await": AwaitAnswer -> Ruling = questions.await_answer,
                "hook.prompted": PermissionDialog -> Ruling = questions.await_dialog,
                "engine.wait": WaitUntilReady -> EngineStatus = lifecycle.wait_until_ready,
            }
        }
    };
}

macro_rules! declare {
    ($($group:ident { $($method:literal: $call:ident -> $reply:ident = $service:ident.$handler:ident,)* })*) => {
        $($(impl Call for $call {
            const METHOD: &'static str = $method;
            type Reply = $reply;
        })*)*
    };
}

macro_rules! declare_for_window {
    (window { $($method:literal: $call:ident -> $reply:ident = $service:ident.$handler:ident,)* } $($others:tt)*) => {
        /// Visits the calls that the window may make.
        pub fn visit_calls(visitor: &mut impl CallVisitor) {
            $(visitor.call::<$call>();)*
        }

        pub const WINDOW_METHODS: &[&str] = &[$($method),*];
    };
}

with_calls!(declare);
with_calls!(declare_for_window);

// The server answers these itself.
declare! {
    server {
        "engine.ping": Ping -> Done = server.answer_ping,
        "engine.watch": Watch -> Update = server.stream_updates,
    }
}
