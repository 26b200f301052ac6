//! Every message between Taffrail's processes.

mod approval;
mod check;
mod conduct;
mod doctor;
mod engine;
mod hook;
mod layers;
mod memory;
mod policy;
mod project;
mod receipt;
mod search;
mod timeline;
mod transfer;
mod undo;
mod work;

use std::path::PathBuf;

use serde::{Deserialize, Serialize, de::DeserializeOwned};
use ts_rs::{TS, TypeVisitor};

pub use self::{
    approval::*, check::*, conduct::*, doctor::*, engine::*, hook::*, layers::*, memory::*, policy::*, project::*,
    receipt::*, search::*, timeline::*, transfer::*, undo::*, work::*,
};

/// The project that a call is about.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Scope {
    #[default]
    None,
    /// The project that this folder belongs to.
    Folder(PathBuf),
    /// The project with this id, in the checkout where it was last seen.
    Project(String),
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct Failure {
    pub kind: FailureKind,
    pub message: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum FailureKind {
    /// The engine does not know this method or protocol.
    Unsupported,
    #[serde(other)]
    Failed,
}

/// The reply of a call that has nothing to report.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct Done {}

/// A request, which names its method and its reply.
pub trait Call: Serialize + DeserializeOwned {
    const METHOD: &'static str;
    type Reply: Serialize + DeserializeOwned;
}

/// Is shown each call's types, to generate bindings.
pub trait CallVisitor: TypeVisitor {
    fn call<C: Call<Reply: TS + 'static> + TS + 'static>(&mut self);
}

macro_rules! calls {
    (hooks { $($hook_method:literal: $hook:ident -> $hook_reply:ty,)* } people { $($method:literal: $call:ident -> $reply:ty,)* }) => {
        $(impl Call for $hook {
            const METHOD: &'static str = $hook_method;
            type Reply = $hook_reply;
        })*
        $(impl Call for $call {
            const METHOD: &'static str = $method;
            type Reply = $reply;
        })*

        /// Visits the calls that the window may make.
        pub fn visit_calls(visitor: &mut impl CallVisitor) {
            $(visitor.call::<$call>();)*
        }

        /// The methods that the window may call.
        pub const WINDOW_METHODS: &[&str] = &[$($method),*];
    };
}

calls! {
    hooks {
        "hook.event": HookEvent -> HookReply,
        "hook.check": CheckCall -> Ruling,
        "hook.introduce": Introduce -> Done,
        "hook.await": AwaitAnswer -> Ruling,
        "hook.reply": CheckReply -> Ruling,
        "documents.record": RecordChecks -> Document,
        "backup.restore": RestoreBackup -> BackupReport,
        "hook.prompted": HostPrompt -> Ruling,
        "engine.wait": WaitUntilReady -> EngineStatus,
        "engine.stop": Stop -> Done,
        "engine.ping": Ping -> Done,
        "projects.discard": DiscardDemo -> Done,
        "engine.watch": Watch -> Update,
    }
    people {
        "engine.status": GetStatus -> EngineStatus,
        "engine.examine": Examine -> Examination,
        "projects.list": ListProjects -> Projects,
        "projects.survey": SurveyProjects -> ProjectSurvey,
        "projects.rename": RenameProject -> Project,
        "projects.link": LinkProject -> Project,
        "projects.merge": MergeProjects -> Project,
        "projects.remove": RemoveProject -> Project,
        "sessions.status": GetSession -> SessionStatus,
        "sessions.list": ListSessions -> Sessions,
        "sessions.halt": Halt -> Controls,
        "sessions.release": Release -> Controls,
        "approvals.list": ListApprovals -> Approvals,
        "approvals.answer": AnswerApproval -> Approval,
        "approvals.replaced": GetReplaced -> Replaced,
        "guard.simulate": Simulate -> Receipt,
        "guard.replay": Replay -> ReplayReport,
        "controls.set": SetControls -> Controls,
        "config.get": GetConfig -> ConfigView,
        "config.set": SetConfig -> ConfigView,
        "config.key": SetKey -> KeyStored,
        "grants.list": ListGrants -> Grants,
        "grants.remove": RemoveGrant -> Grants,
        "orders.list": ListOrders -> Orders,
        "orders.add": AddOrder -> Orders,
        "orders.confirm": ConfirmOrder -> Orders,
        "orders.remove": RemoveOrder -> Orders,
        "receipts.list": ListReceipts -> Receipts,
        "receipts.get": GetReceipt -> Receipt,
        "receipts.verify": VerifyReceipts -> Verification,
        "receipts.export": ExportReceipts -> Exported,
        "receipts.stats": GetStats -> Stats,
        "receipts.audit": Audit -> AuditReport,
        "receipts.accept": AcceptProposal -> Done,
        "undo.run": Undo -> UndoReport,
        "undo.timeline": GetTimeline -> Timeline,
        "undo.versions": ListVersions -> Versions,
        "undo.copy": CopyVersion -> Done,
        "undo.protection": GetProtection -> Protection,
        "memory.store": StoreMemories -> Stored,
        "memory.list": ListMemories -> Memories,
        "memory.search": SearchMemory -> Hits,
        "memory.get": GetMemory -> MemoryDetail,
        "memory.update": UpdateMemory -> Memory,
        "memory.merge": MergeMemories -> Memory,
        "memory.forget": ForgetMemory -> Memory,
        "memory.restore": RestoreMemory -> Memory,
        "memory.purge": Purge -> Purged,
        "memory.clear": ClearMemory -> Purged,
        "memory.relate": Relation -> Done,
        "memory.graph": GetGraph -> Graph,
        "memory.history": GetHistory -> History,
        "memory.profile": GetProfile -> Profile,
        "memory.health": GetHealth -> MemoryHealth,
        "memory.maintain": Maintain -> Upkeep,
        "memory.ingest": Ingest -> Ingested,
        "memory.recalls": ListRecalls -> Recalls,
        "layers.list": ListLayers -> Layers,
        "layers.read": ReadLayer -> LayerText,
        "layers.overview": WriteOverview -> Done,
        "memory.lesson": AddLesson -> Stored,
        "memory.derive": Derive -> Derived,
        "memory.export": ExportMemory -> Exported,
        "memory.share": ShareMemory -> Team,
        "memory.team": GetTeam -> Team,
        "import.find": FindImports -> ImportSources,
        "import.run": Import -> ImportReport,
        "backfill.run": Backfill -> BackfillProgress,
        "backup.create": CreateBackup -> BackupReport,
        "work.get": GetWork -> Work,
        "documents.new": NewDocument -> Document,
        "documents.get": GetDocument -> Document,
        "documents.append": AppendDocument -> Document,
        "documents.move": MoveDocument -> Document,
        "documents.share": ShareDocuments -> Work,
        "runs.start": StartRun -> Run,
        "runs.advance": AdvanceRun -> Run,
        "runs.stop": StopRun -> Run,
    }
}
