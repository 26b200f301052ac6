//! Gives each request to the handler that `taffrail_ipc::with_calls` names for it.

use std::{path::PathBuf, sync::Arc};

use anyhow::{Context, Result};
use serde_json::Value;
use taffrail_ipc::{Call, Failure, FailureKind, frame::RequestFrame};
use taffrail_model::*;

use super::failure;
use crate::{
    activity::Counted,
    blocking::{Blocking, on_threads_of},
    delivery::Delivery,
    services::Services,
};

fn parse<C: Call>(params: Value) -> Result<C> {
    serde_json::from_value(params).with_context(|| format!("bad parameters for {}", C::METHOD))
}

fn encode<C: Call>(reply: C::Reply) -> Result<Option<Value>> {
    Ok(Some(serde_json::to_value(reply)?))
}

fn is_from_hook(request: &RequestFrame) -> bool {
    request.method.starts_with("hook.")
}

fn folder_of_hook(request: &RequestFrame) -> Option<PathBuf> {
    match &request.scope {
        Scope::Folder(folder) if is_from_hook(request) => Some(folder.clone()),
        _ => None,
    }
}

macro_rules! routes {
    (
        window { $($window:tt)* }
        commands { $($commands:tt)* }
        waiting { $($method:literal: $call:ident -> $reply:ident = $service:ident.$handler:ident,)* }
    ) => {
        /// `None` for a method that there is not. Every answer reflects the hooks that have already exited.
        async fn route(services: &Arc<Services>, request: RequestFrame, delivery: Delivery) -> Result<Option<Value>> {
            match request.method.as_str() {
                $($method => {
                    super::take_spool(services, folder_of_hook(&request)).await?;
                    encode::<$call>(services.$service.$handler(parse(request.params)?, delivery).await?)
                })*
                _ => services.blocking(|services| route_blocking(services, request)).await,
            }
        }

        routes! { $($window)* $($commands)* }
    };
    ($($method:literal: $call:ident -> $reply:ident = $service:ident.$handler:ident,)*) => {
        fn route_blocking(services: &Services, request: RequestFrame) -> Result<Option<Value>> {
            services.intake.take_spool(folder_of_hook(&request).as_deref());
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
    let (method, is_from_hook) = (request.method.clone(), is_from_hook(&request));
    let answered = match folder_of_hook(&request) {
        Some(folder) => on_threads_of(&folder, route(services, request, delivery)).await,
        None => route(services, request, delivery).await,
    };
    match answered {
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
