//! Pairs that have nothing to do with each other, as most neighbours in a store have not.

use anyhow::Result;
use candle_core::Tensor;
use taffrail_classify::network::Centres;
use taffrail_inference::Embedder;
use taffrail_model::Label;

use crate::rows::Row;

/// Two rows that are nearer than this may happen to be about one thing.
const NEAREST: f32 = 0.62;

fn coexisting(older: &str, newer: &str) -> Row {
    Row { labels: vec![Label::Coexists], texts: vec![older.to_owned(), newer.to_owned()], marks: vec![] }
}

pub fn at_random(pairs: &[Row]) -> Vec<Row> {
    pairs.iter().zip(&pairs[11..]).step_by(5).map(|(one, other)| coexisting(&one.texts[0], &other.texts[1])).collect()
}

/// Decisions, and some other prompts, each after the decision that is most like it. They share words, and no subject.
pub fn look_alikes(prompts: &[Row], encoder: &Embedder, centres: &Centres) -> Result<Vec<Row>> {
    let with = |labels: &'static [Label]| {
        // One that announces a change may well replace its look-alike.
        let steady = prompts.iter().filter(|row| !row.labels.contains(&Label::Change));
        steady.filter(|row| labels.contains(&row.labels[0])).map(|row| row.texts[0].as_str())
    };
    let decisions: Vec<&str> = with(&[Label::Decision, Label::Preference]).collect();
    let others = with(&[Label::Fact, Label::Request, Label::Report, Label::Routine]).step_by(9);
    let texts: Vec<&str> = decisions.iter().copied().chain(others).collect();
    let vectors = texts.iter().map(|text| centres.centred(&encoder.pool(text, &mut vec![])?));
    let vectors = Tensor::stack(&vectors.collect::<Result<Vec<_>>>()?, 0)?;
    let cosines = vectors.matmul(&vectors.narrow(0, 0, decisions.len())?.t()?)?.to_vec2::<f32>()?;
    let pair = |(newer, cosines): (&&str, Vec<f32>)| {
        let apart = decisions.iter().zip(cosines).filter(|(_, cosine)| *cosine < NEAREST);
        apart.max_by(|one, other| one.1.total_cmp(&other.1)).map(|(older, _)| coexisting(older, newer))
    };
    Ok(texts.iter().zip(cosines).filter_map(pair).collect())
}
