//! BERT's encoder for one text at a time, which is all that the embedder and the reranker need.

use std::path::Path;

use anyhow::{Context, Result};
use candle_core::{DType, Device, Tensor};
use candle_nn::VarBuilder;
use candle_transformers::models::bert::Config;

use crate::{
    cores,
    operations::{AddAndNormalise, Attention, Dense},
    word_vectors::WordVectors,
};

pub(crate) struct Encoder {
    words: WordVectors,
    positions: Tensor,
    segments: Tensor,
    normalise: AddAndNormalise,
    layers: Vec<Layer>,
}

struct Layer {
    heads: usize,
    query_key_value: Dense,
    mix: Dense,
    after_attention: AddAndNormalise,
    widen: Dense,
    narrow: Dense,
    after_all: AddAndNormalise,
}

impl Layer {
    /// The next state of the first `rows` tokens.
    fn apply(&self, state: &Tensor, rows: usize) -> Result<Tensor> {
        let attended = self.query_key_value.apply(state)?.apply_op1_no_bwd(&Attention { heads: self.heads, rows })?;
        let state = self.after_attention.apply(&self.mix.apply(&attended)?, &state.narrow(0, 0, rows)?)?;
        Ok(self.after_all.apply(&self.narrow.apply(&self.widen.apply(&state)?)?, &state)?)
    }
}

impl Encoder {
    /// `prefix` is what the names of its weights begin with.
    pub fn load(path: &Path, prefix: &str, config: &Config, first_position: usize) -> Result<Self> {
        // SAFETY: the cache's files are named by their content and never written in place.
        let weights = unsafe { VarBuilder::from_mmaped_safetensors(&[path], DType::F32, &Device::Cpu)? };
        let weights = if prefix.is_empty() { weights } else { weights.pp(prefix) };
        let words_name = weights.pp("embeddings.word_embeddings.weight").prefix();
        let (size, wide) = (config.hidden_size, config.intermediate_size);
        let normalise =
            |name: &str| AddAndNormalise::load(&weights.pp(name).pp("LayerNorm"), size, config.layer_norm_eps);
        let layer = |index: usize| -> Result<Layer> {
            let name = |part: &str| format!("encoder.layer.{index}.{part}");
            let dense = |part: &str| [weights.pp(name(part)).pp("dense")];
            let projections = ["query", "key", "value"].map(|part| weights.pp(name("attention.self")).pp(part));
            Ok(Layer {
                heads: config.num_attention_heads,
                query_key_value: Dense::load(&projections, size, size, false)?,
                mix: Dense::load(&dense("attention.output"), size, size, false)?,
                after_attention: normalise(&name("attention.output"))?,
                widen: Dense::load(&dense("intermediate"), size, wide, true)?,
                narrow: Dense::load(&dense("output"), wide, size, false)?,
                after_all: normalise(&name("output"))?,
            })
        };
        let positions = weights.get((config.max_position_embeddings, size), "embeddings.position_embeddings.weight")?;
        let segments = weights.get((config.type_vocab_size, size), "embeddings.token_type_embeddings.weight")?;
        Ok(Self {
            words: WordVectors::open(path, &words_name)?,
            positions: positions.narrow(0, first_position, config.max_position_embeddings - first_position)?,
            segments,
            normalise: normalise("embeddings")?,
            layers: (0..config.num_hidden_layers).map(layer).collect::<Result<_>>()?,
        })
    }

    /// The state before the first layer, with one row for each token.
    pub fn begin(&self, tokens: &[u32], segments: &[u32]) -> Result<Tensor> {
        let words = self.words.of(tokens)?;
        let segments = self.segments.index_select(&Tensor::new(segments, &Device::Cpu)?, 0)?;
        Ok(self.normalise.apply(&words, &(self.positions.narrow(0, 0, tokens.len())? + segments)?)?)
    }

    /// Adds the state after each further layer, until `depth` layers or all have been passed.
    pub fn deepen(&self, states: &mut Vec<Tensor>, depth: usize) -> Result<()> {
        cores::run(|| {
            for (index, layer) in self.layers.iter().enumerate().take(depth).skip(states.len() - 1) {
                states.push(layer.apply(&states[index], states[index].dim(0)?)?);
            }
            Ok(())
        })
    }

    /// The first token's last state, as one row. The other tokens need not pass the last layer for it.
    pub fn first_token(&self, states: &mut Vec<Tensor>) -> Result<Tensor> {
        let (last, others) = self.layers.split_last().context("the model has no layers")?;
        self.deepen(states, others.len())?;
        cores::run(|| last.apply(&states[others.len()], 1))
    }
}

#[cfg(test)]
mod tests {
    use candle_nn::VarMap;
    use candle_transformers::models::bert::BertModel;

    use super::*;

    #[test]
    fn it_agrees_with_the_stock_model_at_every_length() {
        let config = Config {
            vocab_size: 50,
            hidden_size: 36,
            num_hidden_layers: 2,
            num_attention_heads: 3,
            // An odd size is multiplied as floats everywhere.
            intermediate_size: 71,
            ..Config::default()
        };
        let variables = VarMap::new();
        let stock = BertModel::load(VarBuilder::from_varmap(&variables, DType::F32, &Device::Cpu), &config).unwrap();
        for (name, variable) in variables.data().lock().unwrap().iter() {
            let seed = name.bytes().map(f32::from).sum::<f32>();
            let values = (0..variable.elem_count()).map(|index| (seed + (index * index % 997) as f32).sin() / 2.0);
            variable.set(&Tensor::from_iter(values, &Device::Cpu).unwrap().reshape(variable.shape()).unwrap()).unwrap();
        }
        let file = tempfile::NamedTempFile::new().unwrap();
        variables.save(file.path()).unwrap();
        let encoder = Encoder::load(file.path(), "", &config, 0).unwrap();
        for length in 1..40 {
            let tokens: Vec<u32> = (0..length).map(|index| (index * 7 + length) % 50).collect();
            let segments: Vec<u32> = (0..length).map(|index| u32::from(index > length / 2)).collect();
            let batch = |values: &[u32]| Tensor::new(values, &Device::Cpu).unwrap().unsqueeze(0).unwrap();
            let expected = stock.forward(&batch(&tokens), &batch(&segments), None).unwrap().squeeze(0).unwrap();
            let begin = || vec![encoder.begin(&tokens, &segments).unwrap()];
            let mut whole = begin();
            encoder.deepen(&mut whole, 2).unwrap();
            let error = (&whole[2] - expected).unwrap().abs().unwrap().max_all().unwrap();
            assert!(error.to_scalar::<f32>().unwrap() < 5e-3, "{length} tokens differ by {error}");

            let values = |states: Vec<Tensor>| states.iter().map(|it| it.to_vec2::<f32>().unwrap()).collect::<Vec<_>>();
            let alone = values(whole);
            assert_eq!(values(vec![encoder.first_token(&mut begin()).unwrap()]), [&alone[2][..1]], "{length} tokens");
            let (_urgency, mut states) = (cores::Urgency::begin(), begin());
            [1, 1, 9].into_iter().for_each(|depth| encoder.deepen(&mut states, depth).unwrap());
            assert_eq!(values(states), alone, "{length} tokens, in steps and on several cores");
        }
    }
}
