//! Serves the benchmark: for each line of text on standard input, prints the milliseconds and the vector.

use std::{io, time::Instant};

use taffrail_inference::{Embedder, Spec};

#[tokio::main]
async fn main() -> anyhow::Result<()> {
    let embedder = Embedder::load(&Spec::MINILM.fetch(|_, _| {}).await?)?;
    for text in io::stdin().lines() {
        let (text, start) = (text?, Instant::now());
        let vector = embedder.embed(&text)?;
        println!("{}", serde_json::json!({"milliseconds": start.elapsed().as_secs_f64() * 1000.0, "vector": vector}));
    }
    Ok(())
}
