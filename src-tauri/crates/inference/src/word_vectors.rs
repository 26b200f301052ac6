//! The vectors of a model's tokens, which are most of its weights. They stay in the file, and a text's few are read for it.

use std::{
    fs::File,
    io::{Read, Seek, SeekFrom},
    path::Path,
    sync::{Mutex, PoisonError},
};

use anyhow::{Result, ensure};
use candle_core::{DType, Device, Tensor, safetensors::MmapedSafetensors};

pub(crate) struct WordVectors {
    file: Mutex<File>,
    start: u64,
    kind: DType,
    rows: usize,
    size: usize,
}

impl WordVectors {
    pub fn open(path: &Path, name: &str) -> Result<Self> {
        // SAFETY: the cache's files are named by their content and never written in place.
        let (mapped, file) = (unsafe { MmapedSafetensors::new(path)? }, File::open(path)?);
        let table = mapped.get(name)?;
        // The tensors fill the end of the file, with no gaps.
        let tensors = mapped.tensors();
        let later = tensors.iter().filter(|(_, it)| it.data().as_ptr() >= table.data().as_ptr());
        let start = file.metadata()?.len() - later.map(|(_, it)| it.data().len() as u64).sum::<u64>();
        let (rows, size) = candle_core::Shape::from_dims(table.shape()).dims2()?;
        Ok(Self { file: file.into(), start, kind: table.dtype().try_into()?, rows, size })
    }

    /// A row for each token.
    pub fn of(&self, tokens: &[u32]) -> Result<Tensor> {
        let width = self.size * self.kind.size_in_bytes();
        let (mut file, mut bytes) =
            (self.file.lock().unwrap_or_else(PoisonError::into_inner), vec![0; tokens.len() * width]);
        for (token, row) in tokens.iter().zip(bytes.chunks_exact_mut(width)) {
            ensure!((*token as usize) < self.rows, "a token has no vector");
            file.seek(SeekFrom::Start(self.start + u64::from(*token) * width as u64))?;
            file.read_exact(row)?;
        }
        Ok(Tensor::from_raw_buffer(&bytes, self.kind, &[tokens.len(), self.size], &Device::Cpu)?
            .to_dtype(DType::F32)?)
    }
}
