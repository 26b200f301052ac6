//! The embedder and the reranker, on candle, and their download.
//!
//! It does not know what the models are used for.

mod bert;
mod download;
mod encoder;
mod kernels;
mod operations;
mod unigram;

pub use bert::{Embedder, Reranker};
pub use download::{Files, Spec};
