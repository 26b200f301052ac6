//! Which handler answers which call. A new call is a line here and one in `taffrail_ipc::wire`.

use std::sync::Arc;

use anyhow::{Context, Result};
use serde_json::Value;
use taffrail_ipc::{frame::RequestFrame, wire::*};

use super::failure;
use crate::{Engine, status::Counted};

type Handler = fn(&Arc<Engine>, &Scope, Value) -> Result<Value>;

fn parse<C: Call>(params: Value) -> Result<C> {
    serde_json::from_value(params).with_context(|| format!("bad parameters for {}", C::METHOD))
}

fn encode<C: Call>(reply: C::Reply) -> Result<Value> {
    Ok(serde_json::to_value(reply)?)
}

macro_rules! blocking_handlers {
    ($($call:ty => $handler:ident,)*) => {
        fn blocking_handler(method: &str) -> Option<Handler> {
            match method {
                $(<$call>::METHOD => Some(|engine, scope, params| encode::<$call>(engine.$handler(scope, parse::<$call>(params)?)?)),)*
                _ => None,
            }
        }
    };
}

blocking_handlers! {
    HookEvent => hook_event,
    Stop => stop,
    Examine => examine,
    CheckReply => check_reply,
    Halt => halt,
    Release => release,
    ListSessions => list_sessions,
    SetKey => set_key,
    GetReplaced => replaced,
    Backfill => backfill,
    CreateBackup => create_backup,
    RestoreBackup => restore_backup,
    ShareMemory => share_memory,
    GetTeam => team,
    GetStatus => status,
    GetSession => session_status,
    ListProjects => list_projects,
    DiscardDemo => discard_demo,
    Introduce => introduce,
    SurveyProjects => survey_projects,
    RenameProject => rename_project,
    LinkProject => link_project,
    MergeProjects => merge_projects,
    RemoveProject => remove_project,
    SetControls => set_controls,
    GetConfig => get_config,
    SetConfig => set_config,
    ListApprovals => list_approvals,
    AnswerApproval => answer_approval,
    Simulate => simulate,
    Replay => replay,
    ListGrants => list_grants,
    RemoveGrant => remove_grant,
    ListOrders => list_orders,
    AddOrder => add_order,
    ConfirmOrder => confirm_order,
    RemoveOrder => remove_order,
    ListReceipts => list_receipts,
    GetReceipt => get_receipt,
    VerifyReceipts => verify_receipts,
    ExportReceipts => export_receipts,
    GetStats => stats,
    Audit => audit,
    AcceptProposal => accept_proposal,
    Undo => undo,
    GetTimeline => timeline,
    ListVersions => versions,
    CopyVersion => copy_version,
    GetProtection => protection,
    StoreMemories => store_memories,
    ListMemories => list_memories,
    SearchMemory => search_memory,
    GetMemory => get_memory,
    UpdateMemory => update_memory,
    MergeMemories => merge_memories,
    ForgetMemory => forget_memory,
    RestoreMemory => restore_memory,
    Purge => purge,
    ClearMemory => clear_memory,
    Relation => relate,
    GetGraph => graph,
    GetHistory => history,
    GetProfile => profile,
    GetHealth => health,
    Maintain => maintain,
    Derive => derive,
    Ingest => ingest,
    ListRecalls => list_recalls,
    ListLayers => list_layers,
    ReadLayer => read_layer,
    WriteOverview => write_overview,
    GetWork => get_work,
    NewDocument => new_document,
    GetDocument => get_document,
    AppendDocument => append_document,
    MoveDocument => move_document,
    RecordChecks => record_checks,
    ShareDocuments => share_documents,
    StartRun => start_run,
    AdvanceRun => advance_run,
    StopRun => stop_run,
    AddLesson => add_lesson,
    FindImports => find_imports,
    Import => import,
    ExportMemory => export_memory,
}

pub(super) async fn answer(engine: &Arc<Engine>, request: RequestFrame) -> Result<Value, Failure> {
    let RequestFrame { method, scope, params, .. } = request;
    let answered = async {
        // Every answer reflects every hook that has already exited.
        engine.catch_up().await?;
        let reply = match method.as_str() {
            CheckCall::METHOD => encode::<CheckCall>(engine.check_call(parse(params)?).await?),
            AwaitAnswer::METHOD => encode::<AwaitAnswer>(engine.await_answer(parse::<AwaitAnswer>(params)?.id).await?),
            HostPrompt::METHOD => encode::<HostPrompt>(engine.host_prompt(parse(params)?).await?),
            WaitUntilReady::METHOD => encode::<WaitUntilReady>(engine.wait_until_ready().await?),
            other => {
                let Some(handler) = blocking_handler(other) else { return Ok(None) };
                let handle = move |engine: &Arc<Engine>| {
                    let _foreground = Counted::new(&engine.in_foreground);
                    handler(engine, &scope, params)
                };
                engine.blocking(handle).await
            }
        };
        reply.map(Some)
    };
    match answered.await {
        Ok(Some(reply)) => Ok(reply),
        Ok(None) => {
            Err(failure(FailureKind::Unsupported, format!("this engine does not know {method}; upgrade Taffrail")))
        }
        Err(error) => {
            let message = taffrail_redact::redact(&format!("{error:#}")).into_owned();
            if method.starts_with("hook.") {
                tracing::warn!("{method} failed: {message}");
            }
            Err(failure(FailureKind::Failed, message))
        }
    }
}

#[test]
fn every_call_of_the_window_has_a_handler() {
    assert_eq!(WINDOW_METHODS.iter().find(|method| blocking_handler(method).is_none()), None);
}
