//! A network over the encoder's states: a layer for each token, the mean and the largest over the tokens, and two more
//! layers. The encoder's middle layers tell more of what a text does than its last, which tells what it is about.

use anyhow::Result;
use candle_core::{D, Module, Tensor};
use candle_nn::{Linear, VarBuilder, linear};

use crate::tasks::Task;

pub const WIDTH: usize = 384;
const HIDDEN: usize = 160;
const READ_LAYERS: [usize; 2] = [2, DEEPEST_READ];
pub(crate) const DEEPEST_READ: usize = 4;
/// The features that come from the states. A pair has a few more after them.
pub const STATE_FEATURES: usize = 2 * WIDTH;
/// The layers at which a token is matched against the other text, from its spelling to its meaning.
pub const MATCHED_LAYERS: [usize; 4] = [0, 2, 4, 6];

/// A row for each token.
pub fn features(states: &[Tensor]) -> Result<Tensor> {
    Ok(Tensor::cat(&READ_LAYERS.map(|layer| &states[layer]), 1)?)
}

pub struct Network {
    tokens: Vec<Linear>,
    hidden: Linear,
    output: Linear,
}

impl Network {
    pub fn load(weights: &VarBuilder, task: &Task) -> Result<Self> {
        let weights = weights.pp(task.name);
        let inputs = STATE_FEATURES + if task.sides == 2 { 3 * MATCHED_LAYERS.len() + 1 } else { 0 };
        let side = |side| linear(inputs, HIDDEN, weights.pp(format!("side{side}")));
        Ok(Self {
            tokens: (0..task.sides).map(side).collect::<candle_core::Result<_>>()?,
            hidden: linear(2 * HIDDEN * task.sides, HIDDEN, weights.pp("hidden"))?,
            output: linear(HIDDEN, task.labels().count(), weights.pp("output"))?,
        })
    }

    /// For a batch. Each side has its features by text and token, and a mask that is 1 for the tokens that are there.
    pub fn forward(&self, sides: &[(Tensor, Tensor)]) -> Result<Tensor> {
        let mut pooled = vec![];
        for (layer, (features, mask)) in self.tokens.iter().zip(sides) {
            let (texts, tokens, _) = features.dims3()?;
            let hidden = layer.forward(&features.flatten_to(1)?)?.relu()?.reshape((texts, tokens, HIDDEN))?;
            let mean = mask.broadcast_div(&mask.sum_keepdim(1)?)?.unsqueeze(1)?.matmul(&hidden)?.squeeze(1)?;
            pooled.extend([mean, hidden.broadcast_mul(&mask.unsqueeze(2)?)?.max(1)?]);
        }
        Ok(self.output.forward(&self.hidden.forward(&Tensor::cat(&pooled, 1)?)?.relu()?)?)
    }

    pub fn logits(&self, sides: &[Tensor]) -> Result<Vec<f32>> {
        let alone =
            |side: &Tensor| Ok((side.unsqueeze(0)?, Tensor::ones((1, side.dim(0)?), side.dtype(), side.device())?));
        Ok(self.forward(&sides.iter().map(alone).collect::<Result<Vec<_>>>()?)?.squeeze(0)?.to_vec1()?)
    }
}

/// What all of the encoder's vectors have in common. Unless it is taken out, unrelated texts have a cosine of 0.55.
pub struct Centres {
    /// Of unit length.
    pub embedding: Tensor,
    /// The mean token at each of the matched layers.
    pub tokens: Tensor,
}

pub fn unit(rows: &Tensor) -> Result<Tensor> {
    Ok(rows.broadcast_div(&rows.sqr()?.sum_keepdim(D::Minus1)?.sqrt()?)?)
}

impl Centres {
    pub(crate) fn load(weights: &VarBuilder) -> Result<Self> {
        let tokens = weights.get((MATCHED_LAYERS.len(), WIDTH), "centres.tokens")?;
        Ok(Self { embedding: unit(&weights.get(WIDTH, "centres.embedding")?)?, tokens })
    }

    pub fn centred(&self, embedding: &Tensor) -> Result<Tensor> {
        unit(&(embedding - self.embedding.broadcast_mul(&(embedding * &self.embedding)?.sum_all()?)?)?)
    }

    /// Each token also gets how well the other text matches it and its neighbours, so that the network can tell what the two share.
    pub fn pair_features(&self, older: &[Tensor], newer: &[Tensor]) -> Result<[Tensor; 2]> {
        let mut cosines = vec![];
        for (row, layer) in MATCHED_LAYERS.into_iter().enumerate() {
            let centred = |states: &[Tensor]| unit(&states[layer].broadcast_sub(&self.tokens.get(row)?)?);
            cosines.push(centred(older)?.matmul(&centred(newer)?.t()?)?);
        }
        let whole = cosines[MATCHED_LAYERS.len() - 1].get(0)?.get(0)?;
        let cosines = Tensor::stack(&cosines, 2)?;
        let side = |states: &[Tensor], across: usize| {
            let (best, state) = (cosines.max(across)?.affine(4.0, -2.0)?, &states[READ_LAYERS[0]]);
            let weighted = state.broadcast_mul(&best.mean_keepdim(1)?)?;
            let whole = whole.broadcast_as((best.dim(0)?, 1))?.affine(4.0, -2.0)?;
            // So few would be lost among the states unless they were larger.
            let matches = (Tensor::cat(&[best.roll(1, 0)?, best.roll(-1, 0)?, best, whole], 1)? * 6.0)?;
            anyhow::Ok(Tensor::cat(&[state, &weighted, &matches], 1)?)
        };
        Ok([side(older, 1)?, side(newer, 0)?])
    }
}
