//! Building the services. Each is given those that it uses, so it can use only what is built before it.

use std::sync::Arc;

use anyhow::{Context, Result};
use parking_lot::Mutex;
use taffrail_config::Policy;
use taffrail_home::{Home, Installation};
use taffrail_model::Time;

use crate::{
    activity::Activity,
    agents::AgentService,
    approvals::ApprovalService,
    backup::BackupService,
    board::StatusBoard,
    clock::{Clock, Reading},
    coach::CoachService,
    configuration::ConfigurationService,
    doctor::DoctorService,
    erasing::{CopyService, EraseService, MaskingService},
    guard::{GuardService, OutcomeService, QuestionService, SimulationService},
    hooks::HookService,
    intake::IntakeService,
    jobs::JobQueue,
    lifecycle::LifecycleService,
    memory::{
        BackfillService, CaptureService, LearningService, LlmService, MemoryEditService, MemoryReadService,
        RecallService, RepositoryService, SearchService, TransferService, UpkeepService,
    },
    messages::MessageService,
    models::ModelService,
    orders::OrderService,
    project_admin::ProjectAdminService,
    projects::ProjectService,
    receipts::ReceiptService,
    recovery::RecoveryService,
    replica::ReplicaService,
    sessions::SessionService,
    settings::SettingsService,
    state::{State, Table},
    status::StatusService,
    sync::SyncService,
    undo::{
        CheckpointService, RetentionService, Surroundings, UndoService,
        kinds::{DatabaseService, Files, Kinds, Pushes},
    },
    work::WorkService,
    workers::Workers,
};

/// Those that answer a call, or that the server or the start needs.
pub(crate) struct Services {
    pub home: Home,
    pub state: Arc<Mutex<State>>,
    pub board: Arc<StatusBoard>,
    pub activity: Arc<Activity>,
    pub settings: Arc<SettingsService>,
    pub clock: Arc<Clock>,
    pub projects: Arc<ProjectService>,
    pub sessions: Arc<SessionService>,
    pub approvals: Arc<ApprovalService>,
    pub models: Arc<ModelService>,
    pub configuration: Arc<ConfigurationService>,
    pub orders: Arc<OrderService>,
    pub receipts: Arc<ReceiptService>,
    pub retention: Arc<RetentionService>,
    pub undo: Arc<UndoService>,
    pub databases: Arc<DatabaseService>,
    pub pushes: Arc<Pushes>,
    pub repository: Arc<RepositoryService>,
    pub memory_reading: Arc<MemoryReadService>,
    pub memory_editing: Arc<MemoryEditService>,
    pub llm: Arc<LlmService>,
    pub capture: Arc<CaptureService>,
    pub upkeep: Arc<UpkeepService>,
    pub backfill: Arc<BackfillService>,
    pub transfer: Arc<TransferService>,
    pub coach: Arc<CoachService>,
    pub work: Arc<WorkService>,
    pub questions: Arc<QuestionService>,
    pub guard: Arc<GuardService>,
    pub simulation: Arc<SimulationService>,
    pub recovery: Arc<RecoveryService>,
    pub masking: Arc<MaskingService>,
    pub erasing: Arc<EraseService>,
    pub sync: Arc<SyncService>,
    pub project_admin: Arc<ProjectAdminService>,
    pub backups: Arc<BackupService>,
    pub status: Arc<StatusService>,
    pub agents: Arc<AgentService>,
    pub doctor: Arc<DoctorService>,
    pub hooks: Arc<HookService>,
    pub intake: Arc<IntakeService>,
    pub workers: Arc<Workers>,
    pub lifecycle: Arc<LifecycleService>,
}

/// A service, from the others that it uses and the state that it owns, which begins as its default unless it is given.
macro_rules! service {
    (@state) => { Default::default() };
    (@state $value:expr) => { $value };
    ($type:ident uses $($used:ident),* $(; owns $($field:ident $(= $value:expr)?),*)?) => {
        Arc::new($type { $($used: $used.clone(),)* $($($field: service!(@state $($value)?),)*)? })
    };
}

impl Services {
    pub fn open(home: Home, installation: Installation) -> Result<Arc<Self>> {
        let state = crate::recovery::open_state(&home)?;
        let pending = state.select(Table::Approvals, "ORDER BY rowid", [])?;
        // An edit made while no engine ran is told of like any other, but not the first settings of all.
        let policy = if home.policy().exists() { Policy::published(&home) } else { Policy::load(&home) };
        policy.publish(&home).context("cannot publish the policy snapshot")?;

        let (state, board, activity) =
            (Arc::new(Mutex::new(state)), Arc::new(StatusBoard::default()), Arc::new(Activity::default()));
        let settings = service!(SettingsService uses home, board; owns policy = Mutex::new(policy));
        let jobs = service!(JobQueue uses state; owns wakings, woken, progress);
        let clock = service!(Clock uses home, board, settings, jobs; owns reading = Mutex::new(Reading::load(&home)));
        let projects = service!(ProjectService uses home, state, board, settings; owns stores, known, maintenance);
        let sessions = service!(SessionService uses home, state, projects; owns withheld);
        let approvals = service!(ApprovalService uses state, board; owns pending = Mutex::new(pending));
        let messages = service!(MessageService uses board, settings, sessions);
        let models = service!(ModelService uses home, board, settings, jobs, projects; owns slots);
        let configuration = service!(ConfigurationService uses home, board, settings, jobs, projects, models);
        let orders = service!(OrderService uses projects, sessions, models);
        let receipts = service!(ReceiptService uses home, projects, sessions, orders; owns withheld);
        let checkpoints = service!(
            CheckpointService uses board, jobs, projects, sessions; owns surroundings = Surroundings::find(&home)
        );
        let retention = service!(RetentionService uses settings, clock, projects, checkpoints);
        let files = service!(Files uses checkpoints);
        let databases =
            service!(DatabaseService uses settings, projects, sessions, checkpoints; owns remembered, restoring);
        let pushes = service!(Pushes uses projects, checkpoints; owns environment);
        let kinds = service!(Kinds uses files, databases, pushes);
        let undo = service!(UndoService uses kinds, home, projects, sessions, checkpoints);
        let search = service!(SearchService uses board, jobs, projects, models);
        let repository = service!(RepositoryService uses projects, search);
        let memory_reading = service!(MemoryReadService uses projects, models, search, repository);
        let memory_editing = service!(MemoryEditService uses home, settings, projects, sessions, search, repository);
        let recall = service!(RecallService uses home, jobs, sessions, models, search);
        let llm = service!(LlmService uses home, board, jobs, projects, models, search);
        let learning = service!(LearningService uses home, activity, projects, sessions, models, search);
        let capture = service!(CaptureService uses home, jobs, projects, search, llm, models, orders, learning);
        let upkeep = service!(UpkeepService uses home, activity, clock, jobs, projects, models, retention, search);
        let backfill = service!(
            BackfillService uses state, board, activity, settings, jobs, projects, capture; owns meter
        );
        let transfer = service!(TransferService uses home, settings, projects, search, repository);
        let coach = service!(CoachService uses board, settings, projects, sessions, models, receipts);
        let work = service!(WorkService uses board, projects, sessions, repository, memory_editing, coach);
        let questions = service!(
            QuestionService uses state, board, activity, projects, sessions, approvals, orders, receipts, checkpoints
        );
        let guard = service!(
            GuardService uses home, board, activity, settings, projects, sessions, messages, orders, receipts, checkpoints,
                kinds, coach, questions

        );
        let simulation = service!(
            SimulationService uses home, installation, settings, projects, sessions, checkpoints, guard
        );
        let outcomes = service!(
            OutcomeService uses state, board, settings, jobs, projects, sessions, approvals, orders, checkpoints, kinds
        );
        let recovery = service!(
            RecoveryService uses home, state, board, activity, jobs, clock, projects, sessions; owns is_unwritable,
                known_signs, mending
        );
        let copies = service!(CopyService uses home);
        let masking = service!(MaskingService uses home, state, jobs, projects, search, copies);
        let replica = service!(ReplicaService uses home, projects; owns opened);
        let erasing = service!(
            EraseService uses activity, replica, state, board, projects, sessions, approvals, checkpoints, search, repository, copies
        );
        let sync = service!(SyncService uses home, board, activity, projects, search, replica, erasing; owns turn, environment);
        let project_admin = service!(
            ProjectAdminService uses home, state, board, settings, projects, sessions, approvals, search, copies, replica,
                sync
        );
        let backups = service!(
            BackupService uses home, state, board, settings, projects, models, recovery, masking, project_admin
        );
        let status = service!(
            StatusService uses home, board, activity, settings, jobs, projects, sessions, approvals, models, backfill;
                owns started_at = Time::now()
        );
        let agents = service!(AgentService uses home, sessions);
        let doctor =
            service!(DoctorService uses agents, home, board, settings, clock, projects, models, undo, recovery);
        let hooks = service!(
            HookService uses board, activity, jobs, projects, sessions, approvals, messages, models, orders,
                checkpoints, repository, recall, capture, coach, work, guard, outcomes, project_admin
        );
        let intake = service!(IntakeService uses home, board, recovery, hooks; owns locks);
        let workers = service!(
            Workers uses state, board, jobs, models, orders, checkpoints, retention, llm, learning, capture, upkeep, backfill,
                masking
        );
        let lifecycle = service!(
            LifecycleService uses home, board, activity, jobs, projects, approvals, models, outcomes, status, doctor,
                intake
        );
        Ok(Arc::new(Self {
            home,
            state,
            board,
            activity,
            settings,
            clock,
            projects,
            sessions,
            approvals,
            models,
            configuration,
            orders,
            receipts,
            retention,
            undo,
            databases,
            pushes,
            repository,
            memory_reading,
            memory_editing,
            llm,
            capture,
            upkeep,
            backfill,
            transfer,
            coach,
            work,
            questions,
            guard,
            simulation,
            recovery,
            masking,
            erasing,
            sync,
            project_admin,
            backups,
            status,
            agents,
            doctor,
            hooks,
            intake,
            workers,
            lifecycle,
        }))
    }
}
