//! A layer's product in 16-bit whole numbers, which AVX2 multiplies twice as fast as floats, from half the memory.

use std::arch::x86_64::{
    __m256i, _MM_HINT_T1, _mm_prefetch, _mm256_add_epi32, _mm256_madd_epi16, _mm256_set1_epi32, _mm256_setzero_si256,
};

use crate::kernels::reduce;

/// The length to which each row and column is scaled. No product of two such vectors overflows 32 bits.
const LENGTH: f32 = 32_700.0;
const PANEL_COLUMNS: usize = 16;

/// Two neighbouring rows of a panel, with each column's two values side by side.
type Step = [__m256i; 2];

pub(crate) struct IntegerMatrix {
    panels: Vec<Step>,
    /// What one unit of each column is worth.
    units: Vec<f32>,
    depth: usize,
}

/// Fills `codes`, and gives what one unit is worth.
#[inline(always)]
fn quantise(values: &[f32], codes: &mut [i16]) -> f32 {
    // Adding this leaves the nearest whole number in the lowest bits.
    const ROUNDER: f32 = 12_582_912.0;
    let scale = LENGTH / reduce(values, f32::MIN_POSITIVE, |it| it * it, |one, other| one + other).sqrt();
    codes.iter_mut().zip(values).for_each(|(code, value)| *code = (value * scale + ROUNDER).to_bits() as i16);
    scale.recip()
}

impl IntegerMatrix {
    /// From one column after another. `None` if this processor cannot multiply it.
    pub fn new(depth: usize, columns: &[f32]) -> Option<Self> {
        (is_x86_feature_detected!("avx2") && depth.is_multiple_of(2)).then_some(())?;
        let (steps, mut codes) = (depth / 2, vec![0; depth]);
        let mut panels: Vec<Step> = bytemuck::zeroed_vec(steps * (columns.len() / depth).div_ceil(PANEL_COLUMNS));
        let cells: &mut [[[i16; 2]; PANEL_COLUMNS]] = bytemuck::cast_slice_mut(&mut panels);
        let place = |(index, column): (usize, &[f32])| {
            let unit = quantise(column, &mut codes);
            let panel = &mut cells[index / PANEL_COLUMNS * steps..];
            panel.iter_mut().zip(codes.as_chunks().0).for_each(|(step, pair)| step[index % PANEL_COLUMNS] = *pair);
            unit
        };
        let units = columns.chunks_exact(depth).enumerate().map(place).collect();
        Some(Self { panels, units, depth })
    }

    /// Sets each row of `output` to that row of `input` times this matrix.
    pub fn multiply(&self, input: &[f32], output: &mut [f32]) {
        // SAFETY: there is no such matrix without AVX2.
        unsafe { self.multiply_with_avx2(input, output) }
    }

    #[target_feature(enable = "avx2")]
    fn multiply_with_avx2(&self, input: &[f32], output: &mut [f32]) {
        let (steps, columns) = (self.depth / 2, self.units.len());
        let (mut pairs, mut row_units) = (vec![0_i32; input.len() / 2], vec![]);
        for (row, codes) in input.chunks_exact(self.depth).zip(pairs.chunks_exact_mut(steps)) {
            row_units.push(quantise(row, bytemuck::cast_slice_mut(codes)));
        }
        for (index, (panel, units)) in self.panels.chunks_exact(steps).zip(self.units.chunks(PANEL_COLUMNS)).enumerate()
        {
            let mut row = 0;
            while row < row_units.len() {
                let mut store = |sums: &[Step]| {
                    for (sums, row) in sums.iter().zip(row..) {
                        let (sums, row_unit): ([i32; PANEL_COLUMNS], _) = (bytemuck::cast(*sums), row_units[row]);
                        let cells = &mut output[row * columns + index * PANEL_COLUMNS..][..units.len()];
                        for ((cell, sum), unit) in cells.iter_mut().zip(sums).zip(units) {
                            *cell = sum as f32 * unit * row_unit;
                        }
                    }
                    sums.len()
                };
                let lines = &pairs[row * steps..];
                // Each row fetches its share of the next panel, so that memory is read while this one is multiplied.
                let share = size_of::<Step>().div_ceil(row_units.len());
                let ahead =
                    Ahead { start: panel.as_ptr_range().end.cast::<i8>().wrapping_add(row * share * steps), share };
                row += match row_units.len() - row {
                    1 => store(&tile::<1>(lines, panel, ahead)),
                    2 => store(&tile::<2>(lines, panel, ahead)),
                    3 | 5 | 6 => store(&tile::<3>(lines, panel, ahead)),
                    _ => store(&tile::<4>(lines, panel, ahead)),
                };
            }
        }
    }
}

/// What to bring into the cache meanwhile: `share` bytes for each row and step. It may lie past the matrix.
#[derive(Clone, Copy)]
struct Ahead {
    start: *const i8,
    share: usize,
}

/// The sums of the first rows with a panel. Those of four stay in registers.
#[target_feature(enable = "avx2")]
#[inline]
fn tile<const ROWS: usize>(pairs: &[i32], panel: &[Step], ahead: Ahead) -> [Step; ROWS] {
    let lines: [&[i32]; ROWS] = std::array::from_fn(|row| &pairs[row * panel.len()..][..panel.len()]);
    let mut sums = [[_mm256_setzero_si256(); 2]; ROWS];
    for (step, [left, right]) in panel.iter().enumerate() {
        _mm_prefetch::<_MM_HINT_T1>(ahead.start.wrapping_add(step * ROWS * ahead.share));
        for (sum, line) in sums.iter_mut().zip(lines) {
            // SAFETY: each line was cut to the panel's length.
            let pair = _mm256_set1_epi32(unsafe { *line.get_unchecked(step) });
            sum[0] = _mm256_add_epi32(sum[0], _mm256_madd_epi16(pair, *left));
            sum[1] = _mm256_add_epi32(sum[1], _mm256_madd_epi16(pair, *right));
        }
    }
    sums
}
