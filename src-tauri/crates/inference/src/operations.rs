//! The steps of a BERT layer as candle operations, each over one row for each token.

use candle_core::{CpuStorage, CustomOp1, CustomOp2, Layout, Result, Shape, Tensor, bail};
use candle_nn::VarBuilder;

use crate::{
    cores::by_rows,
    kernels::{Packed, Rows, exp, gelu, reduce, vectorised},
};

/// The values of a matrix, with its number of rows and columns.
fn matrix<'a>(storage: &'a CpuStorage, layout: &Layout) -> Result<(&'a [f32], usize, usize)> {
    let Some((start, end)) = layout.contiguous_offsets() else { bail!("the tensor is not contiguous") };
    let (rows, columns) = layout.shape().dims2()?;
    Ok((&storage.as_slice::<f32>()?[start..end], rows, columns))
}

enum Weights {
    Floats(Packed),
    #[cfg(target_arch = "x86_64")]
    Integers(crate::integers::IntegerMatrix),
}

impl Weights {
    fn new(inputs: usize, columns: &[f32]) -> Self {
        #[cfg(target_arch = "x86_64")]
        if let Some(matrix) = crate::integers::IntegerMatrix::new(inputs, columns) {
            return Self::Integers(matrix);
        }
        Self::Floats(Packed::new(inputs, columns.len() / inputs, |row, column| columns[column * inputs + row]))
    }
}

pub(crate) struct Dense {
    weights: Weights,
    bias: Vec<f32>,
    is_activated: bool,
}

impl Dense {
    /// Several layers with one input become one, with their outputs side by side.
    pub fn load(parts: &[VarBuilder], inputs: usize, outputs: usize, is_activated: bool) -> Result<Self> {
        let (mut weights, mut bias) = (vec![], vec![]);
        for part in parts {
            weights.extend(part.get((outputs, inputs), "weight")?.flatten_all()?.to_vec1::<f32>()?);
            bias.extend(part.get(outputs, "bias")?.to_vec1::<f32>()?);
        }
        Ok(Self { weights: Weights::new(inputs, &weights), bias, is_activated })
    }

    pub fn apply(&self, input: &Tensor) -> Result<Tensor> {
        input.apply_op1_no_bwd(self)
    }
}

impl CustomOp1 for Dense {
    fn name(&self) -> &'static str {
        "dense"
    }

    fn cpu_fwd(&self, storage: &CpuStorage, layout: &Layout) -> Result<(CpuStorage, Shape)> {
        let ((input, rows, inputs), outputs) = (matrix(storage, layout)?, self.bias.len());
        let output = by_rows(rows, outputs, |first, output| {
            let rows = output.len() / outputs;
            let input = &input[first * inputs..][..rows * inputs];
            match &self.weights {
                Weights::Floats(weights) => weights.multiply(rows, Rows(input, inputs), Rows(output, outputs)),
                #[cfg(target_arch = "x86_64")]
                Weights::Integers(weights) => weights.multiply(input, output),
            }
            vectorised(
                #[inline(always)]
                || {
                    for row in output.chunks_exact_mut(outputs) {
                        for (value, bias) in row.iter_mut().zip(&self.bias) {
                            *value = if self.is_activated { gelu(*value + bias) } else { *value + bias };
                        }
                    }
                },
            );
        });
        Ok((CpuStorage::F32(output), (rows, outputs).into()))
    }
}

/// Its input holds queries, keys and values side by side. There is no padding, and so no mask.
pub(crate) struct Attention {
    pub heads: usize,
    /// How many of the first tokens it is worked out for.
    pub rows: usize,
}

impl CustomOp1 for Attention {
    fn name(&self) -> &'static str {
        "attention"
    }

    fn cpu_fwd(&self, storage: &CpuStorage, layout: &Layout) -> Result<(CpuStorage, Shape)> {
        let (input, tokens, step) = matrix(storage, layout)?;
        let (hidden, size) = (step / 3, step / 3 / self.heads);
        let scale = (size as f32).sqrt().recip();
        let output = by_rows(self.rows, hidden, |first, output| {
            let rows = output.len() / hidden;
            let mut scores = vec![0.0; rows * tokens];
            for start in (0..hidden).step_by(size) {
                let keys = Packed::new(size, tokens, |row, token| input[token * step + hidden + start + row] * scale);
                keys.multiply(rows, Rows(&input[first * step + start..], step), Rows(&mut scores, tokens));
                vectorised(
                    #[inline(always)]
                    || {
                        for row in scores.chunks_exact_mut(tokens) {
                            softmax(row);
                        }
                    },
                );
                let values =
                    Packed::new(tokens, size, |token, column| input[token * step + 2 * hidden + start + column]);
                values.multiply(rows, Rows(&scores, tokens), Rows(&mut output[start..], hidden));
            }
        });
        Ok((CpuStorage::F32(output), (self.rows, hidden).into()))
    }
}

#[inline(always)]
fn softmax(row: &mut [f32]) {
    let largest = reduce(row, f32::MIN, |it| it, f32::max);
    for value in row.iter_mut() {
        *value = exp(*value - largest);
    }
    let share = reduce(row, 0.0, |it| it, |one, other| one + other).recip();
    row.iter_mut().for_each(|value| *value *= share);
}

/// The layer normalisation of the sum of two inputs.
pub(crate) struct AddAndNormalise {
    gain: Vec<f32>,
    bias: Vec<f32>,
    epsilon: f32,
}

impl AddAndNormalise {
    pub fn load(weights: &VarBuilder, size: usize, epsilon: f64) -> Result<Self> {
        let (gain, bias) = (weights.get(size, "weight")?.to_vec1()?, weights.get(size, "bias")?.to_vec1()?);
        Ok(Self { gain, bias, epsilon: epsilon as f32 })
    }

    pub fn apply(&self, one: &Tensor, other: &Tensor) -> Result<Tensor> {
        one.apply_op2_no_bwd(other, self)
    }
}

impl CustomOp2 for AddAndNormalise {
    fn name(&self) -> &'static str {
        "add-and-normalise"
    }

    fn cpu_fwd(
        &self,
        one: &CpuStorage,
        shape: &Layout,
        other: &CpuStorage,
        its: &Layout,
    ) -> Result<(CpuStorage, Shape)> {
        let (one, rows, size) = matrix(one, shape)?;
        let mut output: Vec<f32> = one.iter().zip(matrix(other, its)?.0).map(|(one, other)| one + other).collect();
        for row in output.chunks_exact_mut(size) {
            let mean = reduce(row, 0.0, |it| it, |one, other| one + other) / size as f32;
            let variance = reduce(row, 0.0, |it| (it - mean) * (it - mean), |one, other| one + other) / size as f32;
            let scale = (variance + self.epsilon).sqrt().recip();
            for ((value, gain), bias) in row.iter_mut().zip(&self.gain).zip(&self.bias) {
                *value = (*value - mean) * scale * gain + bias;
            }
        }
        Ok((CpuStorage::F32(output), (rows, size).into()))
    }
}
