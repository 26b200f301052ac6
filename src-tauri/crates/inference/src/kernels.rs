//! The arithmetic in which the embedder spends its time. The vector instructions are picked at run time.

use bytemuck::Pod;
use pulp::{Arch, Simd, WithSimd};

/// With two vectors to a row, six rows fill AVX2's registers.
const TILE_ROWS: usize = 6;

/// Runs `work` compiled for this processor's best instructions. It must be inlined to gain from that.
pub(crate) fn vectorised<T>(work: impl FnOnce() -> T) -> T {
    Arch::new().dispatch(work)
}

/// The right-hand matrix of a product, cut into panels that are two vectors wide.
/// A general product packs it afresh each time, which for a short text costs more than the arithmetic.
pub(crate) struct Packed {
    values: Vec<f32>,
    depth: usize,
    columns: usize,
}

struct PanelWidth;

impl WithSimd for PanelWidth {
    type Output = usize;

    fn with_simd<S: Simd>(self, _: S) -> usize {
        2 * S::F32_LANES
    }
}

fn panel_width() -> usize {
    Arch::new().dispatch(PanelWidth)
}

impl Packed {
    /// `value` is given a row and a column.
    pub fn new(depth: usize, columns: usize, value: impl Fn(usize, usize) -> f32) -> Self {
        let width = panel_width();
        let mut values = vec![0.0; depth * columns.next_multiple_of(width)];
        for (panel, first) in values.chunks_exact_mut(depth * width).zip((0..).step_by(width)) {
            for (row, cells) in panel.chunks_exact_mut(width).enumerate() {
                cells.iter_mut().zip(first..columns).for_each(|(cell, column)| *cell = value(row, column));
            }
        }
        Self { values, depth, columns }
    }

    /// Sets the first columns of each row of `output` to that row of `input` times this matrix.
    pub fn multiply(&self, rows: usize, input: Rows<&[f32]>, output: Rows<&mut [f32]>) {
        Arch::new().dispatch(Product { matrix: self, rows, input, output });
    }
}

/// A matrix, and the distance from the start of one row to the next.
pub(crate) struct Rows<T>(pub T, pub usize);

struct Product<'a> {
    matrix: &'a Packed,
    rows: usize,
    input: Rows<&'a [f32]>,
    output: Rows<&'a mut [f32]>,
}

impl WithSimd for Product<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        self.run(
            #[inline(always)]
            |factor, values, sum| simd.mul_add_e_f32s(simd.splat_f32s(factor), values, sum),
        );
    }
}

impl Product<'_> {
    /// `mul_add` multiplies a vector by a number, and adds another vector.
    #[inline(always)]
    fn run<V: Pod>(mut self, mul_add: impl Fn(f32, V, V) -> V + Copy) {
        let width = 2 * size_of::<V>() / size_of::<f32>();
        for (index, panel) in self.matrix.values.chunks_exact(self.matrix.depth * width).enumerate() {
            let (panel, column) = (bytemuck::cast_slice(panel), index * width);
            let mut row = 0;
            while row < self.rows {
                row += match self.rows - row {
                    1 | 2 => self.tile::<V, 2>(mul_add, panel, row, column),
                    3 | 4 | 7 | 8 => self.tile::<V, 4>(mul_add, panel, row, column),
                    _ => self.tile::<V, TILE_ROWS>(mul_add, panel, row, column),
                };
            }
        }
    }

    #[inline(always)]
    fn tile<V: Pod, const ROWS: usize>(
        &mut self,
        mul_add: impl Fn(f32, V, V) -> V,
        panel: &[[V; 2]],
        row: usize,
        column: usize,
    ) -> usize {
        let (Rows(input, input_step), Rows(output, output_step)) = (&self.input, &mut self.output);
        let mut lines: [&[f32]; ROWS] = [&[]; ROWS];
        for (offset, line) in lines.iter_mut().enumerate() {
            // Past the last row, that one is worked out again and dropped.
            *line = &input[(row + offset).min(self.rows - 1) * input_step..][..panel.len()];
        }
        let mut sums = [[V::zeroed(); 2]; ROWS];
        for (step, [left, right]) in panel.iter().enumerate() {
            for (sum, line) in sums.iter_mut().zip(lines) {
                // SAFETY: each line was cut to the panel's length.
                let factor = unsafe { *line.get_unchecked(step) };
                *sum = [mul_add(factor, *left, sum[0]), mul_add(factor, *right, sum[1])];
            }
        }
        let kept = (self.matrix.columns - column).min(2 * size_of::<V>() / size_of::<f32>());
        for (offset, sum) in sums.into_iter().enumerate().take(self.rows - row) {
            let cells = &mut output[(row + offset) * *output_step + column..][..kept];
            cells.copy_from_slice(&bytemuck::cast_slice(&sum)[..kept]);
        }
        ROWS
    }
}

/// e to a power of at most 0, to about seven digits. The standard library's is a call, which cannot be vectorised.
#[inline(always)]
pub(crate) fn exp(power: f32) -> f32 {
    // Adding this leaves the nearest whole number in the lowest bits.
    const ROUNDER: f32 = 12_582_912.0;
    let binary = power.max(-80.0) * std::f32::consts::LOG2_E;
    let rounded = binary + ROUNDER;
    let rest = (binary - (rounded - ROUNDER)) * std::f32::consts::LN_2;
    let series =
        [1.0 / 120.0, 1.0 / 24.0, 1.0 / 6.0, 0.5, 1.0, 1.0].iter().fold(1.0 / 720.0, |sum, term| sum * rest + term);
    series * f32::from_bits(rounded.to_bits().wrapping_add(127) << 23)
}

/// By formula 7.1.26 of Abramowitz and Stegun for the error function, which is within 1.5e-7.
#[inline(always)]
pub(crate) fn gelu(value: f32) -> f32 {
    let distance = value.abs() * std::f32::consts::FRAC_1_SQRT_2;
    let step = 1.0 / (1.0 + 0.327_591_1 * distance);
    let series =
        [-1.453_152, 1.421_413_8, -0.284_496_72, 0.254_829_6].iter().fold(1.061_405_4, |sum, term| sum * step + term);
    value.max(0.0) - 0.5 * value.abs() * series * step * exp(-distance * distance)
}

/// In eight parts at once, since the compiler may not reorder one running total.
#[inline(always)]
pub(crate) fn reduce(values: &[f32], start: f32, map: impl Fn(f32) -> f32, join: impl Fn(f32, f32) -> f32) -> f32 {
    let (blocks, rest) = values.as_chunks::<8>();
    let mut parts = [start; 8];
    for block in blocks {
        parts.iter_mut().zip(block).for_each(|(part, value)| *part = join(*part, map(*value)));
    }
    rest.iter().map(|value| map(*value)).chain(parts).fold(start, join)
}
