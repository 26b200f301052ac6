//! Gives each request to the handler that `taffrail_ipc::with_calls` names for it.

use std::sync::Arc;

use anyhow::{Context, Result};
use serde_json::Value;
use taffrail_ipc::{Call, Failure, FailureKind, frame::RequestFrame};
use taffrail_model::*;

use super::failure;
use crate::{activity::Counted, blocking::Blocking, delivery::Delivery, services::Services};

fn parse<C: Call>(params: Value) -> Result<C> {
    serde_json::from_value(params).with_context(|| format!("bad parameters for {}", C::METHOD))
}

fn encode<C: Call>(reply: C::Reply) -> Result<Option<Value>> {
    Ok(Some(serde_json::to_value(reply)?))
}

macro_rules! routes {
    (
        window { $($window:tt)* }
        commands { $($commands:tt)* }
        waiting { $($method:literal: $call:ident -> $reply:ident = $service:ident.$handler:ident,)* }
    ) => {
        /// `None` for a method that there is not.
        async fn route(services: &Arc<Services>, request: RequestFrame, delivery: Delivery) -> Result<Option<Value>> {
            match request.method.as_str() {
                $($method => encode::<$call>(services.$service.$handler(parse(request.params)?, delivery).await?),)*
                _ => services.blocking(|services| route_blocking(services, request)).await,
            }
        }

        routes! { $($window)* $($commands)* }
    };
    ($($method:literal: $call:ident -> $reply:ident = $service:ident.$handler:ident,)*) => {
        fn route_blocking(services: &Services, request: RequestFrame) -> Result<Option<Value>> {
            let _foreground = Counted::new(&services.activity.in_foreground);
            match request.method.as_str() {
                $($method => encode::<$call>(services.$service.$handler(&request.scope, parse(request.params)?)?),)*
                _ => Ok(None),
            }
        }
    };
}

taffrail_ipc::with_calls!(routes);

pub(super) async fn answer(
    services: &Arc<Services>,
    request: RequestFrame,
    delivery: Delivery,
) -> Result<Value, Failure> {
    let (method, is_from_hook) = (request.method.clone(), request.method.starts_with("hook."));
    let own_folder = if let Scope::Folder(folder) = &request.scope
        && is_from_hook
    {
        Some(folder.clone())
    } else {
        None
    };
    let answered = async {
        // Every answer reflects the hooks that have already exited.
        super::take_spool(services, own_folder).await?;
        route(services, request, delivery).await
    };
    match answered.await {
        Ok(Some(reply)) => Ok(reply),
        Ok(None) => {
            Err(failure(FailureKind::Unsupported, format!("this engine does not know {method}; upgrade Taffrail")))
        }
        Err(error) => {
            let message = taffrail_redact::redact(&format!("{error:#}")).into_owned();
            if is_from_hook {
                tracing::warn!("{method} failed: {message}");
            }
            Err(failure(FailureKind::Failed, message))
        }
    }
}
