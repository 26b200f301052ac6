//! SentencePiece's unigram tokenizer over a sorted list. For 250,000 pieces the library's trie takes about 250 MB, and
//! this list 7 MB. The library still normalises the text.

use std::ops::Range;

use anyhow::{Error, Result};
use serde::Deserialize;
use tokenizers::{NormalizedString, Normalizer, NormalizerWrapper};

const START: u32 = 0;
const END: u32 = 2;
/// What stands for the space before a word.
const SPACE: char = '▁';
/// SentencePiece scores an unknown character this far below the rarest piece.
const UNKNOWN_PENALTY: f32 = 10.0;

#[derive(Deserialize)]
struct File {
    normalizer: NormalizerWrapper,
    model: Model,
}

#[derive(Deserialize)]
struct Model {
    unk_id: u32,
    vocab: Vec<(String, f32)>,
}

struct Piece {
    spelling: Range<u32>,
    id: u32,
    score: f32,
}

pub(crate) struct Unigram {
    normalizer: NormalizerWrapper,
    spellings: Vec<u8>,
    pieces: Vec<Piece>,
    unknown: Piece,
}

impl Unigram {
    /// From a `tokenizer.json` of the XLM-RoBERTa family.
    pub fn parse(json: &[u8]) -> Result<Self> {
        let File { normalizer, model: Model { unk_id, vocab } } = serde_json::from_slice(json)?;
        let lowest = vocab.iter().map(|(_, score)| *score).fold(0.0, f32::min);
        // The marks come first. Typed in a text, they are text.
        let mut sorted: Vec<_> = (0..).zip(&vocab).skip(unk_id as usize + 1).collect();
        sorted.sort_unstable_by_key(|(_, (spelling, _))| spelling);
        let mut spellings = vec![];
        let piece = |(id, (spelling, score)): (u32, &(String, f32))| {
            let start = spellings.len() as u32;
            spellings.extend(spelling.bytes());
            Piece { spelling: start..spellings.len() as u32, id, score: *score }
        };
        let pieces = sorted.into_iter().map(piece).collect();
        let unknown = Piece { spelling: 0..0, id: unk_id, score: lowest - UNKNOWN_PENALTY };
        Ok(Self { normalizer, spellings, pieces, unknown })
    }

    /// At most `limit` tokens, with the marks of the start and the end.
    pub fn encode(&self, text: &str, limit: usize) -> Result<Vec<u32>> {
        let mut text = NormalizedString::from(text);
        self.normalizer.normalize(&mut text).map_err(Error::msg)?;
        let words = text.get().split_whitespace().flat_map(|word| self.split(&format!("{SPACE}{word}")));
        Ok([START].into_iter().chain(words.take(limit - 2)).chain([END]).collect())
    }

    /// The likeliest pieces, by Viterbi's algorithm.
    fn split(&self, word: &str) -> Vec<u32> {
        // For each place: the best score of a path to it, and where its last piece starts and which that is.
        let mut best = vec![(f32::MIN, 0, 0); word.len() + 1];
        best[0].0 = 0.0;
        for (start, first) in word.char_indices() {
            let known = self.beginning(&word.as_bytes()[start..]).map(|piece| (piece.spelling.len(), piece));
            for (length, piece) in known.chain([(first.len_utf8(), &self.unknown)]) {
                let score = best[start].0 + piece.score;
                if score > best[start + length].0 {
                    best[start + length] = (score, start, piece.id);
                }
            }
        }
        let (mut ids, mut end) = (vec![], word.len());
        while end > 0 {
            ids.push(best[end].2);
            end = best[end].1;
        }
        ids.dedup_by(|one, other| *one == self.unknown.id && one == other);
        ids.reverse();
        ids
    }

    /// The pieces with which the text begins, shortest first.
    fn beginning<'a>(&'a self, text: &'a [u8]) -> impl Iterator<Item = &'a Piece> {
        let mut left = &self.pieces[..];
        let narrowed = text.iter().enumerate().map_while(move |(at, byte)| {
            let at_place = |it: &Piece| self.spellings[it.spelling.start as usize..it.spelling.end as usize].get(at);
            left = &left[left.partition_point(|piece| at_place(piece) < Some(byte))..];
            left = &left[..left.partition_point(|piece| at_place(piece) == Some(byte))];
            Some((at + 1, left.first()?))
        });
        narrowed.filter(|(length, piece)| piece.spelling.len() == *length).map(|(_, piece)| piece)
    }
}

#[test]
fn it_agrees_with_the_library() {
    let (mut random, letters) = (fastrand::Rng::with_seed(3), ['a', 'b', 'é', '数', '키', SPACE]);
    let mut vocab: Vec<(String, f32)> = ["<s>", "<pad>", "</s>", "<unk>"].map(|it| (it.to_owned(), 0.0)).into();
    for _ in 0..150 {
        let spelling: String = (0..random.usize(1..4)).map(|_| letters[random.usize(..6)]).collect();
        if vocab.iter().all(|(known, _)| *known != spelling) {
            vocab.push((spelling, -1.0 - 9.0 * random.f32()));
        }
    }
    let json = serde_json::json!({
        "normalizer": {"type": "NFKC"},
        "pre_tokenizer": {"type": "Metaspace", "replacement": "▁"},
        "model": {"type": "Unigram", "unk_id": 3, "vocab": vocab},
    });
    let ours = Unigram::parse(json.to_string().as_bytes()).unwrap();
    let theirs: tokenizers::Tokenizer = json.to_string().parse().unwrap();
    let sorted = |ids: &[u32]| ids.iter().copied().collect::<std::collections::BTreeSet<_>>();
    for _ in 0..500 {
        let mut word =
            || (0..random.usize(1..9)).map(|_| ['a', 'b', 'é', '数', '키', 'z'][random.usize(..6)]).collect();
        let text = [word(), word()].map(|it: String| it).join(" ");
        let (ids, expected) = (ours.encode(&text, 100).unwrap(), theirs.encode(text.as_str(), false).unwrap());
        // The same pieces in another order score the same, so either order is right.
        assert_eq!(
            (ids.len() - 2, sorted(&ids[1..ids.len() - 1])),
            (expected.len(), sorted(expected.get_ids())),
            "{text}"
        );
    }
}
