//! The embedder and the reranker, on candle, and their download.
//!
//! It does not know what the models are used for.

mod bert;
mod cores;
mod download;
mod encoder;
#[cfg(target_arch = "x86_64")]
mod integers;
mod kernels;
mod operations;
mod unigram;
mod word_vectors;

pub use bert::{Embedder, Reranker};
pub use cores::Urgency;
pub use download::{Files, Spec};
