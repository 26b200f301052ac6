//! Embedders behind a server: Ollama's own API, and the OpenAI-compatible one.

use std::time::Duration;

use reqwest::RequestBuilder;
use serde_json::json;
use taffrail_config::{EmbedderChoice, LlmSettings, MemorySettings};
use taffrail_home::Home;

use crate::{Error, http, keys};

pub struct RemoteEmbedder {
    /// Differs for each model and server, so that their vectors are never compared.
    pub name: String,
    url: String,
    model: String,
    key: Option<String>,
    /// Where the vector is in a reply.
    pointer: &'static str,
}

impl RemoteEmbedder {
    /// `None` for an embedder that runs here.
    pub async fn configured(home: &Home, settings: &MemorySettings) -> Option<Self> {
        let (base, path, model, pointer) = match settings.embedder {
            EmbedderChoice::Ollama => ("http://localhost:11434", "api/embed", "mxbai-embed-large", "/embeddings/0"),
            EmbedderChoice::Openai => {
                ("https://api.openai.com/v1", "embeddings", "text-embedding-3-small", "/data/0/embedding")
            }
            EmbedderChoice::Granite | EmbedderChoice::Minilm | EmbedderChoice::Multilingual | EmbedderChoice::None => {
                return None;
            }
        };
        let base = settings.embedder_url.as_deref().unwrap_or(base).trim_end_matches('/');
        let model = settings.embedder_model.as_deref().unwrap_or(model).to_owned();
        // Without any password that the address holds.
        let server = base.rsplit('@').next().unwrap_or(base);
        let key = keys::Owner::Embedder.load(home, settings.embedder_url.as_deref()).await;
        Some(Self { name: format!("{model} at {server}"), url: format!("{base}/{path}"), model, key, pointer })
    }

    /// A vector of unit length.
    pub async fn embed(&self, text: &str, timeout_seconds: u64) -> Result<Vec<f32>, Error> {
        let (body, settings) =
            (json!({"model": self.model, "input": [text]}), LlmSettings { timeout_seconds, ..LlmSettings::default() });
        let request = http::send(&settings, |client| {
            self.key.iter().fold(client.post(&self.url).json(&body), RequestBuilder::bearer_auth)
        });
        let answered = tokio::time::timeout(Duration::from_secs(timeout_seconds), request).await;
        let reply = answered.map_err(|_| Error::TimedOut(timeout_seconds))??;
        let vector: Vec<f32> =
            reply.pointer(self.pointer).and_then(|it| serde_json::from_value(it.clone()).ok()).unwrap_or_default();
        let length = vector.iter().map(|value| value * value).sum::<f32>().sqrt();
        if !length.is_normal() {
            return Err(Error::Unreadable("it holds no vector".to_owned()));
        }
        Ok(vector.iter().map(|value| value / length).collect())
    }
}
