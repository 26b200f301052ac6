//! Trains the classifiers on `training/`, writes `weights/`, and prints how they do on the rows that were held out.

mod fitting;
mod rows;
mod strangers;

use std::{collections::HashMap, fs, path::Path, thread};

use anyhow::Result;
use candle_core::{DType, Tensor};
use rows::Row;
use taffrail_classify::{
    network::{self, Centres, MATCHED_LAYERS},
    tasks::{MENTIONS, PAIRS, PROMPTS, REPLIES, Task},
    words,
};
use taffrail_inference::{Embedder, Spec};
use taffrail_model::{Label, Scores};

const FOLDER: &str = env!("CARGO_MANIFEST_DIR");

type Weights = HashMap<String, Tensor>;

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<()> {
    let encoder = Embedder::load(&Spec::GRANITE.fetch(|_, _| {}).await?)?;
    let read = |name: &str| rows::read(&Path::new(FOLDER).join("training").join(name));
    let (orders, replies, pairs) = (read("orders")?, read("replies")?, read("pairs")?);
    let prompts = [read("prompts")?, orders.clone(), statements_of(&pairs)].concat();
    let centres = centres(&encoder, [&prompts, &replies, &pairs])?;
    train_mentions(&orders)?;
    let mut weights = thread::scope(|scope| {
        let of_prompts = scope.spawn(|| train_texts(&PROMPTS, &prompts, 4, &encoder));
        let mut weights = train_texts(&REPLIES, &replies, 10, &encoder)?;
        let strangers =
            [strangers::at_random(&pairs), strangers::look_alikes(&read("prompts")?, &encoder, &centres)?].concat();
        weights.extend(train_pairs([pairs, read("values")?, strangers].concat(), &encoder, &centres)?);
        weights.extend(of_prompts.join().expect("training does not panic")?);
        anyhow::Ok(weights)
    })?;
    weights
        .extend([("centres.embedding".to_owned(), centres.embedding), ("centres.tokens".to_owned(), centres.tokens)]);
    let halved = weights.into_iter().map(|(name, tensor)| Ok((name, tensor.to_dtype(DType::F16)?)));
    let halved = halved.collect::<Result<Weights>>()?;
    Ok(candle_core::safetensors::save(&halved, Path::new(FOLDER).join("weights/networks.safetensors"))?)
}

/// The texts of the pairs are prompts too: all the retractions, and some of the facts and changes.
fn statements_of(pairs: &[Row]) -> Vec<Row> {
    let statement = |(index, row): (usize, &Row)| {
        let is_short = |side: usize| row.texts[side].len() < 120;
        let (labels, side) = match row.labels[0] {
            Label::Retracts => (vec![Label::Retraction, Label::Change], 1),
            Label::Replaces if index % 5 < 2 && is_short(1) => (vec![Label::Fact, Label::Change], 1),
            Label::Coexists if index % 5 < 2 && is_short(0) => (vec![Label::Fact], 0),
            _ => return None,
        };
        Some(Row { labels, texts: vec![row.texts[side].clone()], marks: vec![] })
    };
    pairs.iter().enumerate().filter_map(statement).collect()
}

/// From a sample so large that other examples hardly move it, since the stored vectors depend on it.
fn centres(encoder: &Embedder, sets: [&[Row]; 3]) -> Result<Centres> {
    let (mut embeddings, mut tokens) = (vec![], vec![]);
    for row in sets.into_iter().flat_map(|rows| rows.iter().step_by(rows.len() / 200)) {
        let mut states = encoder.states(&row.texts[0])?;
        embeddings.push(encoder.pool(&row.texts[0], &mut states)?);
        tokens.push(Tensor::stack(&MATCHED_LAYERS.map(|layer| &states[layer]), 0)?);
    }
    Ok(Centres {
        embedding: network::unit(&Tensor::stack(&embeddings, 0)?.mean(0)?)?,
        tokens: Tensor::cat(&tokens, 1)?.mean(1)?,
    })
}

fn train_words<'a>(task: &Task, rows: impl Iterator<Item = (&'a Row, Vec<usize>)>) -> Result<Vec<u8>> {
    let examples = rows.filter(|(row, _)| !row.is_held_out()).map(|(row, features)| (features, row.target(task)));
    let table = fitting::words(task, &examples.collect::<Vec<_>>());
    fs::write(Path::new(FOLDER).join(format!("weights/{}.words", task.name)), &table)?;
    Ok(table)
}

fn train_mentions(orders: &[Row]) -> Result<()> {
    let each = |row: &Row| -> Vec<(Row, Vec<usize>)> {
        let marked = |(label, at): &(Label, _)| {
            (Row { labels: vec![*label], ..row.clone() }, words::around(&row.texts[0], Clone::clone(at)))
        };
        row.marks.iter().map(marked).collect()
    };
    let mentions: Vec<_> = orders.iter().flat_map(each).collect();
    let table = train_words(&MENTIONS, mentions.iter().map(|(row, features)| (row, features.clone())))?;
    let held_out = mentions.iter().filter(|(row, _)| row.is_held_out());
    report("mentions", held_out.map(|(row, it)| (row, MENTIONS.scores(&words::logits(&table, it)))).collect());
    Ok(())
}

fn train_texts(task: &Task, rows: &[Row], epochs: usize, encoder: &Embedder) -> Result<Weights> {
    let table = train_words(task, rows.iter().map(|row| (row, words::of_text(&row.texts[0]))))?;
    let by_words = |row: &Row| words::logits(&table, &words::of_text(&row.texts[0]));
    let held_out = rows.iter().filter(|row| row.is_held_out());
    report(&format!("{} by words", task.name), held_out.map(|row| (row, task.scores(&by_words(row)))).collect());
    let features = |row: &Row| Ok(vec![network::features(&encoder.states(words::head(&row.texts[0]))?)?]);
    train_network(task, rows, epochs, features, |row, logits| task.blend(logits, &by_words(row)))
}

fn train_pairs(pairs: Vec<Row>, encoder: &Embedder, centres: &Centres) -> Result<Weights> {
    let states = |text: &str| encoder.states(text);
    let features = |row: &Row| Ok(centres.pair_features(&states(&row.texts[0])?, &states(&row.texts[1])?)?.into());
    train_network(&PAIRS, &pairs, 5, features, |_, logits| logits.to_vec())
}

fn train_network(
    task: &Task,
    rows: &[Row],
    epochs: usize,
    features: impl Fn(&Row) -> Result<Vec<Tensor>>,
    finish: impl Fn(&Row, &[f32]) -> Vec<f32>,
) -> Result<Weights> {
    let (held_out, seen): (Vec<&Row>, Vec<&Row>) = rows.iter().partition(|row| row.is_held_out());
    let example = |row: &&Row| {
        let halved = features(row)?.iter().map(|side| side.to_dtype(DType::F16)).collect::<Result<_, _>>()?;
        Ok((halved, row.target(task)))
    };
    let (network, weights) = fitting::network(task, &seen.iter().map(example).collect::<Result<Vec<_>>>()?, epochs)?;
    let rated = held_out.into_iter().map(|row| Ok((row, task.scores(&finish(row, &network.logits(&features(row)?)?)))));
    report(task.name, rated.collect::<Result<_>>()?);
    Ok(weights)
}

/// The precision and the recall of each label, at a probability of one half.
fn report(name: &str, rated: Vec<(&Row, Scores)>) {
    let line = |(label, _): &(Label, f32)| {
        let count = |is_counted: fn(bool, bool) -> bool| {
            rated
                .iter()
                .filter(|(row, scores)| is_counted(row.labels.contains(label), scores.of(*label) >= 0.5))
                .count()
        };
        let (right, said, there) = (count(|is, said| is && said), count(|_, said| said), count(|is, _| is));
        format!(
            "  {label:?}: precision {}%, recall {}% of {there}\n",
            100 * right / said.max(1),
            100 * right / there.max(1)
        )
    };
    print!("{name}, {} rows held out\n{}", rated.len(), rated[0].1.0.iter().map(line).collect::<String>());
}
