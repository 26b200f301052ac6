//! The Anthropic Messages API, and OpenAI-compatible chat completions.

use std::time::Duration;

use reqwest::{Client, RequestBuilder, StatusCode, header::RETRY_AFTER, redirect};
use serde_json::{Value, json};
use taffrail_config::LlmSettings;
use taffrail_model::text::{clip, one_line};
use taffrail_redact::redact;
use tokio::sync::OnceCell;

use crate::{Error, Question, Reply};

/// A model's thinking counts towards it.
const MAX_ANSWER_TOKENS: u32 = 8192;
const MESSAGE_CHARACTERS: usize = 300;
const ATTEMPTS: u32 = 3;

fn url(settings: &LlmSettings, default_base: &str, path: &str) -> String {
    format!("{}/{path}", settings.base_url.as_deref().unwrap_or(default_base).trim_end_matches('/'))
}

pub(crate) async fn anthropic(
    key: Option<String>,
    settings: &LlmSettings,
    question: &Question<'_>,
) -> Result<Reply, Error> {
    let key = key.ok_or_else(|| Error::Settings("there is no key; run `taffrail config set-key`".to_owned()))?;
    let url = url(settings, "https://api.anthropic.com", "v1/messages").replace("/v1/v1/", "/v1/");
    let body = json!({
        "model": settings.model.as_deref().unwrap_or("claude-haiku-4-5"),
        "max_tokens": MAX_ANSWER_TOKENS,
        "system": question.instructions,
        "messages": [{"role": "user", "content": question.input}],
        "output_config": {"format": {"type": "json_schema", "schema": question.schema}},
    });
    let reply = send(settings, |client| {
        client.post(&url).header("x-api-key", &key).header("anthropic-version", "2023-06-01").json(&body)
    })
    .await?;
    let block = reply["content"].as_array().into_iter().flatten().find(|block| block["type"] == "text");
    let text = block.and_then(|block| block["text"].as_str()).filter(|_| reply["stop_reason"] == "end_turn");
    Ok(Reply {
        answer: text.and_then(|text| serde_json::from_str(text).ok()),
        tokens: ["input_tokens", "output_tokens"].iter().filter_map(|kind| reply["usage"][kind].as_u64()).sum(),
    })
}

pub(crate) async fn openai(
    key: Option<String>,
    settings: &LlmSettings,
    question: &Question<'_>,
) -> Result<Reply, Error> {
    let model = settings.model.as_ref().ok_or_else(|| Error::Settings("`llm.model` is not set".to_owned()))?;
    let url = url(settings, "https://api.openai.com/v1", "chat/completions");
    let ask = async |limit_name: &str| {
        let body = json!({
            "model": model,
            limit_name: MAX_ANSWER_TOKENS,
            "messages": [{"role": "system", "content": question.instructions}, {"role": "user", "content": question.input}],
            "response_format": {"type": "json_schema", "json_schema": {"name": "answer", "strict": true, "schema": question.schema}},
        });
        send(settings, |client| key.iter().fold(client.post(&url).json(&body), RequestBuilder::bearer_auth)).await
    };
    // Ollama and its like ignore OpenAI's newer name for the limit, and OpenAI's newer models refuse the older one.
    let reply = match ask(if settings.base_url.is_none() { "max_completion_tokens" } else { "max_tokens" }).await {
        Err(Error::Provider(message)) if message.contains("max_completion_tokens") && settings.base_url.is_some() => {
            ask("max_completion_tokens").await
        }
        reply => reply,
    }?;
    let choice = &reply["choices"][0];
    let text = choice["message"]["content"].as_str().filter(|_| choice["finish_reason"] != "length");
    Ok(Reply {
        answer: text.and_then(|text| serde_json::from_str(text).ok()),
        tokens: ["prompt_tokens", "completion_tokens"].iter().filter_map(|kind| reply["usage"][kind].as_u64()).sum(),
    })
}

/// Tries again after a 429 or a 5xx, unless the server asks for a longer wait than the time-out allows.
pub(crate) async fn send(settings: &LlmSettings, request: impl Fn(&Client) -> RequestBuilder) -> Result<Value, Error> {
    let failed = |error: reqwest::Error| Error::Provider(error.without_url().to_string());
    // A redirect would carry the key to another host.
    static CLIENT: OnceCell<Client> = OnceCell::const_new();
    let build = || async { Client::builder().redirect(redirect::Policy::none()).build() };
    let client = CLIENT.get_or_try_init(build).await.map_err(failed)?;
    let mut attempt = 1;
    loop {
        let response = request(client).send().await.map_err(failed)?;
        let status = response.status();
        if status.is_success() {
            return response.json().await.map_err(|error| Error::Unreadable(error.without_url().to_string()));
        }
        let asked_wait = response.headers().get(RETRY_AFTER).and_then(|value| value.to_str().ok()?.parse().ok());
        let wait = asked_wait.map_or(Duration::from_millis(250) * attempt, Duration::from_secs);
        let is_passing = status == StatusCode::TOO_MANY_REQUESTS || status.is_server_error();
        if !is_passing || attempt == ATTEMPTS || wait.as_secs() >= settings.timeout_seconds {
            let advice = if status == StatusCode::UNAUTHORIZED { "; run `taffrail config set-key`" } else { "" };
            let message = message_in(&response.text().await.unwrap_or_default());
            return Err(Error::Provider(format!("HTTP {status}{message}{advice}")));
        }
        tokio::time::sleep(wait).await;
        attempt += 1;
    }
}

/// The provider's own words, after a colon. They may quote the key.
fn message_in(body: &str) -> String {
    let reply: Value = serde_json::from_str(body).unwrap_or_default();
    let stated = ["/error/message", "/error", "/message", "/detail"].iter().find_map(|it| reply.pointer(it)?.as_str());
    let text = one_line(stated.unwrap_or(if body.trim_start().starts_with('<') { "" } else { body }));
    if text.is_empty() { text } else { format!(": {}", clip(&redact(&text), MESSAGE_CHARACTERS)) }
}
