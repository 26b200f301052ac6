use std::fs;

use anyhow::{Context, Error, Result};
use candle_core::{DType, Device, IndexOp, Module, Tensor};
use candle_nn::{Linear, VarBuilder};
use candle_transformers::models::bert::Config;
use tokenizers::{Tokenizer, TruncationParams};

use crate::{Files, download::Family, encoder::Encoder, unigram::Unigram};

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

enum Tokens {
    WordPieces(Box<Tokenizer>),
    Unigrams(Box<Unigram>),
}

pub struct Embedder {
    tokens: Tokens,
    encoder: Encoder,
    family: Family,
}

impl Embedder {
    pub fn load(files: &Files) -> Result<Self> {
        let first_position = if files.family == Family::XlmRoberta { 2 } else { 0 };
        let encoder =
            Encoder::load(&files.weights, "", &files.config()?, first_position).with_context(|| files.damage())?;
        let tokens = match files.family {
            Family::Bert => Tokens::WordPieces(Box::new(files.tokenizer()?)),
            _ => Tokens::Unigrams(Box::new(Unigram::parse(&fs::read(&files.tokenizer)?)?)),
        };
        Ok(Self { tokens, encoder, family: files.family })
    }

    /// The state before the first layer and after each, with one row for each token.
    pub fn states(&self, text: &str) -> Result<Vec<Tensor>> {
        let mut states = vec![];
        self.deepen(text, &mut states, usize::MAX).map(|()| states)
    }

    /// Adds to the text's states so far, until `depth` layers or all have been passed.
    pub fn deepen(&self, text: &str, states: &mut Vec<Tensor>, depth: usize) -> Result<()> {
        if states.is_empty() {
            states.push(self.begin(text)?);
        }
        self.encoder.deepen(states, depth)
    }

    fn begin(&self, text: &str) -> Result<Tensor> {
        let ids = match &self.tokens {
            Tokens::WordPieces(tokenizer) => tokenizer.encode_fast(text, true).map_err(Error::msg)?.get_ids().to_vec(),
            Tokens::Unigrams(tokenizer) => tokenizer.encode(text, MAX_TOKENS)?,
        };
        self.encoder.begin(&ids, &vec![0; ids.len()])
    }

    /// The first token's vector or the mean of all, as the model was trained, at unit length. It adds to the text's states
    /// so far those that it needs.
    pub fn pool(&self, text: &str, states: &mut Vec<Tensor>) -> Result<Tensor> {
        let reads_first = self.family == Family::XlmRoberta;
        self.deepen(text, states, if reads_first { 0 } else { usize::MAX })?;
        let pooled =
            if reads_first { self.encoder.first_token(states)?.get(0)? } else { states[states.len() - 1].mean(0)? };
        Ok(pooled.broadcast_div(&pooled.sqr()?.sum_all()?.sqrt()?)?)
    }

    pub fn embed(&self, text: &str) -> Result<Vec<f32>> {
        Ok(self.pool(text, &mut vec![])?.to_vec1()?)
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
            encoder: Encoder::load(&files.weights, "bert", &config, 0)?,
            pooler: candle_nn::linear(size, size, weights.pp("bert.pooler.dense"))?,
            classifier: candle_nn::linear(size, 1, weights.pp("classifier"))?,
        })
    }

    /// A logit, roughly from -12 to 12, for how well the passage answers the query.
    pub fn score(&self, query: &str, passage: &str) -> Result<f32> {
        let encoding = self.tokenizer.encode_fast((query, passage), true).map_err(Error::msg)?;
        let mut states = vec![self.encoder.begin(encoding.get_ids(), encoding.get_type_ids())?];
        let first_token = self.encoder.first_token(&mut states)?;
        Ok(self.classifier.forward(&self.pooler.forward(&first_token)?.tanh()?)?.i((0, 0))?.to_scalar()?)
    }
}
