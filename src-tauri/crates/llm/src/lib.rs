//! The opt-in language model: one way to ask for a JSON answer, whoever provides it.
//! With the default settings nothing here makes a request. It does not know how a call is routed.

mod claude;
pub mod embedding;
mod http;
pub mod keys;
pub mod review;
mod spending;

use std::time::Duration;

use serde::de::DeserializeOwned;
use serde_json::Value;
use taffrail_config::{LlmSettings, Provider};
use taffrail_home::Home;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("no provider is set")]
    NoProvider,
    #[error("{0}")]
    Settings(String),
    #[error("today's cap of {0} tokens is spent")]
    CapReached(u64),
    #[error("no answer within {0} s")]
    TimedOut(u64),
    #[error("the provider failed: {0}")]
    Provider(String),
    #[error("the answer is unreadable: {0}")]
    Unreadable(String),
    #[error("cannot keep count of tokens: {0}")]
    Spending(#[from] std::io::Error),
}

pub struct Question<'a> {
    pub instructions: &'a str,
    pub input: &'a str,
    /// The JSON Schema of the answer.
    pub schema: &'a Value,
}

/// A provider's reply. Tokens count even if the answer is missing.
struct Reply {
    answer: Option<Value>,
    tokens: u64,
}

/// The answer, and the tokens that it cost.
pub async fn ask<T: DeserializeOwned>(
    home: &Home,
    settings: &LlmSettings,
    question: &Question<'_>,
) -> Result<(T, u64), Error> {
    let (answer, tokens) = consult(home, settings, question).await;
    Ok((serde_json::from_value(answer?).map_err(|error| Error::Unreadable(error.to_string()))?, tokens))
}

/// Like [`ask`], for a caller that also counts the tokens of an answer that is of no use.
pub async fn consult(home: &Home, settings: &LlmSettings, question: &Question<'_>) -> (Result<Value, Error>, u64) {
    match request(home, settings, question).await {
        Ok(Reply { answer, tokens }) => {
            (answer.ok_or_else(|| Error::Unreadable("it is cut off or is not JSON".to_owned())), tokens)
        }
        Err(error) => (Err(error), 0),
    }
}

async fn request(home: &Home, settings: &LlmSettings, question: &Question<'_>) -> Result<Reply, Error> {
    if settings.provider != Provider::None && spending::today(home) >= settings.daily_token_cap {
        return Err(Error::CapReached(settings.daily_token_cap));
    }
    let key = || keys::Owner::Provider(settings.provider).load(home, settings.base_url.as_deref());
    let request = async {
        match settings.provider {
            Provider::None => Err(Error::NoProvider),
            Provider::Claude => claude::ask(home, settings, question).await,
            Provider::Anthropic => http::anthropic(key().await, settings, question).await,
            Provider::Openai => http::openai(key().await, settings, question).await,
        }
    };
    let limit = settings.timeout_seconds;
    let reply =
        tokio::time::timeout(Duration::from_secs(limit), request).await.map_err(|_| Error::TimedOut(limit))??;
    // A server that reports no usage must still run into the cap.
    let tokens =
        if reply.tokens > 0 { reply.tokens } else { (question.instructions.len() + question.input.len()) as u64 / 4 };
    spending::add(home, tokens)?;
    Ok(Reply { tokens, ..reply })
}
