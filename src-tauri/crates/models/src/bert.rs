use std::fs;

use anyhow::{Context, Error, Result};
use candle_core::{DType, Device, IndexOp, Module, Tensor};
use candle_nn::{Linear, VarBuilder};
use candle_transformers::models::bert::{BertModel, Config};
use tokenizers::{EncodeInput, Tokenizer, TruncationParams};

use crate::Files;

const MAX_TOKENS: usize = 256;

struct Encoder {
    tokenizer: Tokenizer,
    model: BertModel,
}

impl Encoder {
    /// Also gives the weights and the hidden size, for a head on top.
    fn load(files: &Files, prefix: Option<&str>) -> Result<(Self, VarBuilder<'static>, usize)> {
        let config: Config = serde_json::from_slice(&fs::read(&files.config)?)?;
        let mut tokenizer = Tokenizer::from_file(&files.tokenizer).map_err(Error::msg)?;
        // The published files either pad everything to 128 tokens or do not truncate at all.
        let truncation = TruncationParams { max_length: MAX_TOKENS, ..TruncationParams::default() };
        tokenizer.with_padding(None).with_truncation(Some(truncation)).map_err(Error::msg)?;
        // SAFETY: the cache's files are named by their content and never written in place.
        let weights = unsafe { VarBuilder::from_mmaped_safetensors(&[&files.weights], DType::F32, &Device::Cpu) }
            .with_context(|| format!("{} is damaged; delete it to download it again", files.weights.display()))?;
        let model = BertModel::load(prefix.map_or_else(|| weights.clone(), |prefix| weights.pp(prefix)), &config)?;
        Ok((Self { tokenizer, model }, weights, config.hidden_size))
    }

    /// One row for each token.
    fn encode<'a>(&self, input: impl Into<EncodeInput<'a>>) -> Result<Tensor> {
        let encoding = self.tokenizer.encode(input, true).map_err(Error::msg)?;
        let batch_of_one = |values: &[u32]| Tensor::new(values, &Device::Cpu)?.unsqueeze(0);
        Ok(self
            .model
            .forward(&batch_of_one(encoding.get_ids())?, &batch_of_one(encoding.get_type_ids())?, None)?
            .squeeze(0)?)
    }
}

pub struct Embedder(Encoder);

impl Embedder {
    pub fn load(files: &Files) -> Result<Self> {
        Ok(Self(Encoder::load(files, None)?.0))
    }

    /// The mean of the token vectors, at unit length.
    pub fn embed(&self, text: &str) -> Result<Vec<f32>> {
        let mean = self.0.encode(text)?.mean(0)?;
        Ok(mean.broadcast_div(&mean.sqr()?.sum_all()?.sqrt()?)?.to_vec1()?)
    }
}

pub struct Reranker {
    encoder: Encoder,
    pooler: Linear,
    classifier: Linear,
}

impl Reranker {
    pub fn load(files: &Files) -> Result<Self> {
        let (encoder, weights, size) = Encoder::load(files, Some("bert"))?;
        let pooler = candle_nn::linear(size, size, weights.pp("bert.pooler.dense"))?;
        Ok(Self { encoder, pooler, classifier: candle_nn::linear(size, 1, weights.pp("classifier"))? })
    }

    /// A logit, roughly from -12 to 12, for how well the passage answers the query.
    pub fn score(&self, query: &str, passage: &str) -> Result<f32> {
        let first_token = self.encoder.encode((query, passage))?.i(..1)?;
        Ok(self.classifier.forward(&self.pooler.forward(&first_token)?.tanh()?)?.i((0, 0))?.to_scalar()?)
    }
}
