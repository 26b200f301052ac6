//! Fitting the weights. Everything random is seeded.

use std::collections::HashMap;

use anyhow::Result;
use candle_core::{DType, Device, Tensor};
use candle_nn::{AdamW, Optimizer, ParamsAdamW, VarBuilder, VarMap, ops};
use fastrand::Rng;
use taffrail_classify::{
    network::{Network, STATE_FEATURES},
    tasks::Task,
    words::{BUCKETS, STEP},
};

const BATCH: usize = 32;
const LEARNING_RATE: f64 = 2e-3;
const DROPOUT: f32 = 0.25;
/// The labels are a model's, and some are wrong.
const SMOOTHING: f64 = 0.04;

/// Flags are rare, and would be learned last.
const FLAG_WEIGHT: f64 = 2.0;

/// By AdaGrad, with some features of each example left out. Gives the table as it is stored.
pub fn words(task: &Task, examples: &[(Vec<usize>, Vec<f32>)]) -> Vec<u8> {
    let (width, mut random) = (task.labels().count(), Rng::with_seed(1));
    let (mut weights, mut squares) = (vec![0.0_f32; BUCKETS * width], vec![0.01_f32; BUCKETS * width]);
    for _ in 0..8 * examples.len() {
        let (all, target) = &examples[random.usize(..examples.len())];
        let features: Vec<usize> = all.iter().copied().filter(|_| random.f32() > DROPOUT).collect();
        let scale = (all.len() as f32).sqrt().recip() / (1.0 - DROPOUT);
        let sum = |label: usize| scale * features.iter().map(|row| weights[row * width + label]).sum::<f32>();
        let scores = task.scores(&(0..width).map(sum).collect::<Vec<_>>());
        for (label, ((_, score), wanted)) in scores.0.iter().zip(target).enumerate() {
            let gradient = scale * (score - wanted);
            for at in features.iter().map(|row| row * width + label) {
                squares[at] += gradient * gradient;
                weights[at] -= 1.2 * gradient / squares[at].sqrt();
            }
        }
    }
    weights.iter().map(|weight| (weight / STEP).round() as i8 as u8).collect()
}

/// The features of each side, at half precision, and the target.
pub type Example = (Vec<Tensor>, Vec<f32>);

pub fn network(task: &Task, examples: &[Example], epochs: usize) -> Result<(Network, HashMap<String, Tensor>)> {
    let (variables, mut random) = (VarMap::new(), Rng::with_seed(2));
    let network = Network::load(&VarBuilder::from_varmap(&variables, DType::F32, &Device::Cpu), task)?;
    let mut named: Vec<_> = variables.data().lock().expect("no thread has panicked").clone().into_iter().collect();
    named.sort_by(|one, other| one.0.cmp(&other.0));
    for (_, variable) in &named {
        let reach = (variable.dims()[variable.rank() - 1] as f32).sqrt().recip();
        let values = (0..variable.elem_count()).map(|_| reach * (2.0 * random.f32() - 1.0));
        variable.set(&Tensor::from_iter(values, &Device::Cpu)?.reshape(variable.shape())?)?;
    }
    let mut optimiser = AdamW::new(variables.all_vars(), ParamsAdamW { weight_decay: 0.1, ..ParamsAdamW::default() })?;
    let (steps, mut step) = ((epochs * examples.len().div_ceil(BATCH)) as f64, 0.0);
    for _ in 0..epochs {
        // Texts of like length go together, so that little is padding.
        let mut order: Vec<&Example> = examples.iter().collect();
        order.sort_by_cached_key(|(sides, _)| sides.iter().map(|it| it.dims()[0]).sum::<usize>() + random.usize(..8));
        let mut batches: Vec<_> = order.chunks(BATCH).collect();
        random.shuffle(&mut batches);
        for batch in batches {
            step += 1.0;
            optimiser.set_learning_rate(LEARNING_RATE * (10.0 * step / steps).min(1.0 - step / steps));
            let sides = (0..task.sides).map(|side| padded(batch, side, &mut random)).collect::<Result<Vec<_>>>()?;
            let targets =
                Tensor::new(batch.iter().map(|(_, target)| target.clone()).collect::<Vec<_>>(), &Device::Cpu)?;
            optimiser.backward_step(&loss(task, &network.forward(&sides)?, &targets)?)?;
        }
    }
    Ok((network, named.into_iter().map(|(name, variable)| (name, variable.as_detached_tensor())).collect()))
}

/// Some features of each text are left out, the same for all its tokens.
fn padded(batch: &[&Example], side: usize, random: &mut Rng) -> Result<(Tensor, Tensor)> {
    let (longest, width) =
        batch.iter().map(|it| it.0[side].dims2()).try_fold((0, 0), |most, it| it.map(|it| it.max(most)))?;
    let (mut values, mut mask) = (vec![0.0; batch.len() * longest * width], vec![0.0_f32; batch.len() * longest]);
    for (index, (sides, _)) in batch.iter().enumerate() {
        let mut kept = vec![1.0; width];
        kept[..STATE_FEATURES].fill_with(|| f32::from(random.f32() > DROPOUT) / (1.0 - DROPOUT));
        let features: Vec<f32> = sides[side].to_dtype(DType::F32)?.flatten_all()?.to_vec1()?;
        for (row, token) in values[index * longest * width..].chunks_mut(width).zip(features.chunks(width)) {
            row.iter_mut().zip(token).zip(&kept).for_each(|((value, feature), kept)| *value = feature * kept);
        }
        mask[index * longest..][..features.len() / width].fill(1.0);
    }
    let values = Tensor::from_vec(values, (batch.len(), longest, width), &Device::Cpu)?;
    Ok((values, Tensor::from_vec(mask, (batch.len(), longest), &Device::Cpu)?))
}

/// The cross-entropy of the kinds, and of each flag.
fn loss(task: &Task, logits: &Tensor, targets: &Tensor) -> Result<Tensor> {
    let (kinds, flags) = (task.kinds.len(), task.flags.len());
    let wanted = targets.narrow(1, 0, kinds)?.affine(1.0 - SMOOTHING, SMOOTHING / kinds as f64)?;
    let mut loss = (ops::log_softmax(&logits.narrow(1, 0, kinds)?, 1)? * wanted)?.sum_all()?.neg()?;
    if flags > 0 {
        let logits = logits.narrow(1, kinds, flags)?;
        let softplus = (logits.relu()? + (logits.abs()?.neg()?.exp()? + 1.0)?.log()?)?;
        loss = (loss + ((softplus - (logits * targets.narrow(1, kinds, flags)?)?)?.sum_all()? * FLAG_WEIGHT)?)?;
    }
    Ok((loss / logits.dim(0)? as f64)?)
}
