//! Vectors at a byte for each dimension, and a large table of them in memory. The rounding moves a cosine by about 0.0004.
//!
//! sqlite-vec reads its tables anew for each search, which at 100,000 vectors takes longer than all the rest of a
//! prompt's recall, with int8 or binary vectors too.

use std::{
    cell::{Cell, RefCell},
    collections::{HashMap, HashSet},
};

const STORED_RANGE: f32 = 127.0;
/// The largest for which no sum of products overflows.
const QUERY_RANGE: f32 = 2047.0;

pub(crate) struct QuantisedIndex {
    dimensions: usize,
    codes: Vec<i8>,
    /// Each row's passage, and what a step of its codes is worth.
    rows: Vec<(i64, f32)>,
    places: HashMap<i64, u32>,
}

/// The vector in whole steps, and the size of a step.
fn quantise(vector: &[f32], range: f32) -> (impl Iterator<Item = i16>, f32) {
    // Without its sign, a float's bits order as it does, and whole numbers compare faster.
    let largest = f32::from_bits(vector.iter().map(|value| value.abs().to_bits()).max().unwrap_or_default());
    let per_unit = range / largest.max(f32::EPSILON);
    (vector.iter().map(move |value| (value * per_unit + 0.5_f32.copysign(*value)) as i16), per_unit.recip())
}

pub(crate) fn to_codes(vector: &[f32]) -> Vec<i8> {
    quantise(vector, STORED_RANGE).0.map(|code| code as i8).collect()
}

pub(crate) fn from_codes(codes: &[i8]) -> Vec<f32> {
    let step = step_of(codes);
    codes.iter().map(|code| f32::from(*code) * step).collect()
}

/// A vector has the length 1, so its scale need not be stored.
fn step_of(codes: &[i8]) -> f32 {
    (codes.iter().map(|code| i32::from(*code).pow(2)).sum::<i32>().max(1) as f32).sqrt().recip()
}

#[inline(always)]
fn dot(codes: &[i8], query: &[i16]) -> f32 {
    codes.iter().zip(query).fold(0_i32, |sum, (code, value)| sum.wrapping_add(i32::from(*code) * i32::from(*value)))
        as f32
}

impl QuantisedIndex {
    pub fn new(dimensions: usize, rows: usize) -> Self {
        let (codes, places) = (Vec::with_capacity(rows * dimensions), HashMap::with_capacity(rows));
        Self { dimensions, codes, rows: Vec::with_capacity(rows), places }
    }

    pub fn insert(&mut self, passage: i64, codes: &[i8]) {
        self.codes.extend_from_slice(codes);
        self.places.insert(passage, self.rows.len() as u32);
        self.rows.push((passage, step_of(codes)));
    }

    /// The last row takes its place.
    fn remove(&mut self, passage: i64) {
        let Some(place) = self.places.remove(&passage) else { return };
        self.rows.swap_remove(place as usize);
        let end = self.rows.len() * self.dimensions;
        self.codes.copy_within(end.., place as usize * self.dimensions);
        self.codes.truncate(end);
        self.places.extend(self.rows.get(place as usize).map(|(moved, _)| (*moved, place)));
    }

    pub fn cosine(&self, passage: i64, vector: &[f32]) -> Option<f64> {
        let place = *self.places.get(&passage).filter(|_| vector.len() == self.dimensions)? as usize;
        let codes = self.codes[place * self.dimensions..].iter().map(|code| f32::from(*code));
        Some(f64::from(vector.iter().zip(codes).map(|(value, code)| value * code).sum::<f32>() * self.rows[place].1))
    }

    /// Passages with their cosines, nearest first.
    pub fn nearest(&self, vector: &[f32], count: usize, among: Option<&HashSet<i64>>) -> Vec<(i64, f64)> {
        let (query, query_step) = quantise(vector, QUERY_RANGE);
        let scan = Scan { index: self, query: query.collect(), query_step, among };
        let mut found = pulp::Arch::new().dispatch(scan);
        let nearest_first = |one: &(i64, f64), other: &(i64, f64)| other.1.total_cmp(&one.1).then(one.0.cmp(&other.0));
        if count < found.len() {
            found.select_nth_unstable_by(count, nearest_first);
            found.truncate(count);
        }
        found.sort_by(nearest_first);
        found
    }
}

/// The cosine of each row, with this processor's best instructions.
struct Scan<'a> {
    index: &'a QuantisedIndex,
    query: Vec<i16>,
    query_step: f32,
    among: Option<&'a HashSet<i64>>,
}

impl pulp::WithSimd for Scan<'_> {
    type Output = Vec<(i64, f64)>;

    #[inline(always)]
    fn with_simd<S: pulp::Simd>(self, _: S) -> Self::Output {
        let QuantisedIndex { rows, codes, dimensions, .. } = self.index;
        let mut found = Vec::with_capacity(rows.len());
        for ((passage, step), codes) in rows.iter().zip(codes.chunks_exact(*dimensions)) {
            if self.among.is_none_or(|among| among.contains(passage)) {
                found.push((*passage, f64::from(dot(codes, &self.query) * step * self.query_step)));
            }
        }
        found
    }
}

/// A store's two indexes, for turns and for memories, where they have been read.
#[derive(Default)]
pub(crate) struct QuantisedIndexes {
    both: RefCell<[Option<QuantisedIndex>; 2]>,
    /// Whether the present transaction has changed them.
    is_changed: Cell<bool>,
}

impl QuantisedIndexes {
    pub fn with<T>(&self, is_memory: bool, work: impl FnOnce(&QuantisedIndex) -> T) -> Option<T> {
        self.both.borrow()[usize::from(is_memory)].as_ref().map(work)
    }

    pub fn set(&self, is_memory: bool, index: QuantisedIndex) {
        self.is_changed.set(true);
        self.both.borrow_mut()[usize::from(is_memory)] = Some(index);
    }

    pub fn insert(&self, is_memory: bool, passage: i64, codes: &[i8]) {
        self.is_changed.set(true);
        self.both.borrow_mut()[usize::from(is_memory)].iter_mut().for_each(|index| index.insert(passage, codes));
    }

    pub fn remove(&self, passage: i64) {
        self.is_changed.set(true);
        self.both.borrow_mut().iter_mut().flatten().for_each(|index| index.remove(passage));
    }

    pub fn forget(&self) {
        self.both.take();
    }

    pub fn note_transaction(&self) {
        self.is_changed.set(false);
    }

    /// After a rollback, which they cannot follow.
    pub fn forget_if_changed(&self) {
        if self.is_changed.get() {
            self.forget();
        }
    }
}
