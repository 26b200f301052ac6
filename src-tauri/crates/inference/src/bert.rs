use std::fs;

use anyhow::{Context, Error, Result};
use candle_core::{DType, Device, IndexOp, Module};
use candle_nn::{Linear, VarBuilder};
use candle_transformers::models::bert::Config;
use tokenizers::{Tokenizer, TruncationParams};

use crate::{Files, encoder::Encoder};

const MAX_TOKENS: usize = 256;

impl Files {
    fn config(&self) -> Result<Config> {
        Ok(serde_json::from_slice(&fs::read(&self.config)?)?)
    }

    fn tokenizer(&self) -> Result<Tokenizer> {
        let mut tokenizer = Tokenizer::from_file(&self.tokenizer).map_err(Error::msg)?;
        // The published files either pad everything to 128 tokens or do not truncate at all.
        let truncation = TruncationParams { max_length: MAX_TOKENS, ..TruncationParams::default() };
        tokenizer.with_padding(None).with_truncation(Some(truncation)).map_err(Error::msg)?;
        Ok(tokenizer)
    }

    fn damage(&self) -> String {
        format!("{} is damaged; delete it to download it again", self.weights.display())
    }
}

pub struct Embedder {
    tokenizer: Tokenizer,
    encoder: Encoder,
}

impl Embedder {
    pub fn load(files: &Files) -> Result<Self> {
        let encoder = Encoder::load(&files.weights, "", &files.config()?).with_context(|| files.damage())?;
        Ok(Self { tokenizer: files.tokenizer()?, encoder })
    }

    /// The mean of the token vectors, at unit length.
    pub fn embed(&self, text: &str) -> Result<Vec<f32>> {
        let encoding = self.tokenizer.encode_fast(text, true).map_err(Error::msg)?;
        let mean = self.encoder.forward(encoding.get_ids(), encoding.get_type_ids())?.mean(0)?;
        Ok(mean.broadcast_div(&mean.sqr()?.sum_all()?.sqrt()?)?.to_vec1()?)
    }
}

pub struct Reranker {
    tokenizer: Tokenizer,
    encoder: Encoder,
    pooler: Linear,
    classifier: Linear,
}

impl Reranker {
    pub fn load(files: &Files) -> Result<Self> {
        let config = files.config()?;
        // SAFETY: the cache's files are named by their content and never written in place.
        let weights = unsafe { VarBuilder::from_mmaped_safetensors(&[&files.weights], DType::F32, &Device::Cpu) }
            .with_context(|| files.damage())?;
        let size = config.hidden_size;
        Ok(Self {
            tokenizer: files.tokenizer()?,
            encoder: Encoder::load(&files.weights, "bert", &config)?,
            pooler: candle_nn::linear(size, size, weights.pp("bert.pooler.dense"))?,
            classifier: candle_nn::linear(size, 1, weights.pp("classifier"))?,
        })
    }

    /// A logit, roughly from -12 to 12, for how well the passage answers the query.
    pub fn score(&self, query: &str, passage: &str) -> Result<f32> {
        let encoding = self.tokenizer.encode_fast((query, passage), true).map_err(Error::msg)?;
        let first_token = self.encoder.forward(encoding.get_ids(), encoding.get_type_ids())?.i(..1)?;
        Ok(self.classifier.forward(&self.pooler.forward(&first_token)?.tanh()?)?.i((0, 0))?.to_scalar()?)
    }
}
