//! The small trained models that tell what a prompt or a sentence of a reply is, and how two statements stand.
//!
//! Each task has a linear model over a text's words, a network over the encoder's states, or both. Without the encoder
//! the words decide alone. It does not know what is done with the answers. `training/` has the examples.

pub mod network;
pub mod tasks;
pub mod words;

use std::{collections::VecDeque, ops::Range};

use anyhow::Result;
use candle_core::{DType, Device, Tensor};
use candle_nn::VarBuilder;
use network::{Centres, Network};
use parking_lot::Mutex;
use taffrail_inference::{Embedder, Files};
use taffrail_model::{Classifier, Scores, text::one_line};
use tasks::{MENTIONS, PAIRS, PROMPTS, REPLIES, Task};

const NETWORKS: &[u8] = include_bytes!("../weights/networks.safetensors");
const PROMPT_WORDS: &[u8] = include_bytes!("../weights/prompts.words");
const REPLY_WORDS: &[u8] = include_bytes!("../weights/replies.words");
const MENTION_WORDS: &[u8] = include_bytes!("../weights/mentions.words");

/// A prompt is classified and embedded, and a statement is compared with several, from one pass each.
const REMEMBERED: usize = 8;
const EVERY_LAYER: usize = usize::MAX;

/// The classifiers while there is no encoder.
pub struct ByWords;

impl Classifier for ByWords {
    fn prompt(&self, text: &str) -> Scores {
        self.skim_prompt(text)
    }

    fn skim_prompt(&self, text: &str) -> Scores {
        PROMPTS.scores(&words::logits(PROMPT_WORDS, &words::of_text(text)))
    }

    fn reply(&self, sentence: &str) -> Scores {
        self.skim_reply(sentence)
    }

    fn skim_reply(&self, sentence: &str) -> Scores {
        REPLIES.scores(&words::logits(REPLY_WORDS, &words::of_text(sentence)))
    }

    fn pair(&self, _: &str, _: &str) -> Scores {
        Scores::default()
    }

    fn mention(&self, order: &str, at: Range<usize>) -> Scores {
        MENTIONS.scores(&words::logits(MENTION_WORDS, &words::around(order, at)))
    }
}

/// The classifiers over the encoder that they were trained with, which embeds too.
pub struct Classifiers {
    encoder: Embedder,
    centres: Centres,
    prompts: Network,
    replies: Network,
    pairs: Network,
    latest: Mutex<VecDeque<(String, Vec<Tensor>)>>,
    /// Orders, conduct and recall each ask about the same prompt.
    last_prompt: Mutex<Option<(String, Scores)>>,
}

impl Classifiers {
    /// `files` are those of [`taffrail_inference::Spec::GRANITE`].
    pub fn load(files: &Files) -> Result<Self> {
        let weights = VarBuilder::from_slice_safetensors(NETWORKS, DType::F32, &Device::Cpu)?;
        Ok(Self {
            encoder: Embedder::load(files)?,
            centres: Centres::load(&weights)?,
            prompts: Network::load(&weights, &PROMPTS)?,
            replies: Network::load(&weights, &REPLIES)?,
            pairs: Network::load(&weights, &PAIRS)?,
            latest: Mutex::default(),
            last_prompt: Mutex::default(),
        })
    }

    pub fn embed(&self, text: &str) -> Result<Vec<f32>> {
        let pooled = self.with_states(text, |text, states| self.encoder.pool(text, states))?;
        Ok(self.centres.centred(&pooled)?.to_vec1()?)
    }

    fn states(&self, text: &str, depth: usize) -> Result<Vec<Tensor>> {
        self.with_states(text, |text, states| self.encoder.deepen(text, states, depth).map(|()| states.clone()))
    }

    /// `work` gets the text's states so far, and those that it adds are remembered.
    fn with_states<T>(&self, text: &str, work: impl FnOnce(&str, &mut Vec<Tensor>) -> Result<T>) -> Result<T> {
        // The encoder does not see the kind or the amount of white space.
        let text = one_line(text);
        let known = self.latest.lock().iter().find(|(known, _)| *known == text).map(|(_, states)| states.clone());
        let mut states = known.unwrap_or_default();
        let result = work(&text, &mut states)?;
        let mut latest = self.latest.lock();
        latest.retain(|(known, _)| *known != text);
        latest.push_front((text, states));
        latest.truncate(REMEMBERED);
        Ok(result)
    }

    fn classify(&self, task: &Task, network: &Network, table: &[u8], text: &str) -> Scores {
        let by_words = words::logits(table, &words::of_text(words::head(text)));
        let by_network = self
            .states(words::head(&one_line(text)), network::DEEPEST_READ)
            .and_then(|states| network.logits(&[network::features(&states)?]));
        task.scores(&by_network.map_or_else(|_| by_words.clone(), |logits| task.blend(&logits, &by_words)))
    }
}

impl Classifier for Classifiers {
    fn prompt(&self, text: &str) -> Scores {
        if let Some((_, scores)) = self.last_prompt.lock().as_ref().filter(|(known, _)| known == text) {
            return scores.clone();
        }
        let scores = self.classify(&PROMPTS, &self.prompts, PROMPT_WORDS, text);
        *self.last_prompt.lock() = Some((text.to_owned(), scores.clone()));
        scores
    }

    fn skim_prompt(&self, text: &str) -> Scores {
        ByWords.skim_prompt(text)
    }

    fn reply(&self, sentence: &str) -> Scores {
        self.classify(&REPLIES, &self.replies, REPLY_WORDS, sentence)
    }

    fn skim_reply(&self, sentence: &str) -> Scores {
        ByWords.skim_reply(sentence)
    }

    fn pair(&self, older: &str, newer: &str) -> Scores {
        let logits = || {
            self.pairs.logits(
                &self.centres.pair_features(&self.states(older, EVERY_LAYER)?, &self.states(newer, EVERY_LAYER)?)?,
            )
        };
        logits().map(|logits| PAIRS.scores(&logits)).unwrap_or_default()
    }

    fn mention(&self, order: &str, at: Range<usize>) -> Scores {
        ByWords.mention(order, at)
    }
}
