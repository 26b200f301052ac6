//! A frame is a big-endian 32-bit length, then that many bytes of JSON.

use std::io::{self, Read};

use serde::{Deserialize, Serialize};
use serde_json::Value;
use taffrail_model::Scope;

use crate::Failure;

/// The version of the envelope alone. What it carries may change with any release.
pub const PROTOCOL: u32 = 1;
pub const MAX_BYTES: usize = 32 << 20;

#[derive(Debug, Serialize, Deserialize)]
pub struct RequestFrame<P = Value> {
    pub protocol: u32,
    pub version: String,
    #[serde(default)]
    pub scope: Scope,
    pub method: String,
    pub params: P,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct ReplyFrame {
    pub protocol: u32,
    pub version: String,
    #[serde(default)]
    pub result: Value,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub error: Option<Failure>,
}

impl ReplyFrame {
    pub fn new(outcome: Result<Value, Failure>) -> Self {
        let (result, error) = match outcome {
            Ok(result) => (result, None),
            Err(failure) => (Value::Null, Some(failure)),
        };
        Self { protocol: PROTOCOL, version: taffrail_model::VERSION.to_owned(), result, error }
    }
}

pub fn encode(message: &impl Serialize) -> io::Result<Vec<u8>> {
    let mut frame = vec![0; 4];
    serde_json::to_writer(&mut frame, message)?;
    let length = within_limit(frame.len() - 4)? as u32;
    frame[..4].copy_from_slice(&length.to_be_bytes());
    Ok(frame)
}

pub fn body_length(header: [u8; 4]) -> io::Result<usize> {
    within_limit(u32::from_be_bytes(header) as usize)
}

pub fn read(source: &mut impl Read) -> io::Result<Vec<u8>> {
    let mut header = [0; 4];
    source.read_exact(&mut header)?;
    let mut body = vec![0; body_length(header)?];
    source.read_exact(&mut body)?;
    Ok(body)
}

fn within_limit(length: usize) -> io::Result<usize> {
    if length > MAX_BYTES {
        let message = format!("a message of {length} bytes is over the limit of {} MiB", MAX_BYTES >> 20);
        return Err(io::Error::new(io::ErrorKind::InvalidData, message));
    }
    Ok(length)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn frames_survive_any_text_and_reject_any_truncation() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..200 {
            let text: String = (0..random.usize(..50)).map(|_| random.char(..)).collect();
            let frame = encode(&text).unwrap();
            assert_eq!(serde_json::from_slice::<String>(&read(&mut &frame[..]).unwrap()).unwrap(), text);
            assert!(read(&mut &frame[..random.usize(..frame.len())]).is_err());
        }
    }

    #[test]
    fn an_oversized_frame_is_refused_from_its_header() {
        let error = read(&mut &[0xff_u8; 4][..]).unwrap_err();
        assert!(error.to_string().contains("over the limit"));
    }
}
