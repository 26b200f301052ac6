//! Saved content, named by its hash, compressed, and appended to pack files.
//!
//! A pack holds what one look saved. Each record in it is a hash, a kind, a length and a zstd frame. A large
//! file is a list of chunks, so that a log or a database shares most of its bytes with its earlier versions.

use std::{
    collections::{BTreeMap, HashMap, HashSet},
    fs::{self, File},
    io::{self, BufReader, Read, Seek, SeekFrom, Write},
    path::{Path, PathBuf},
};

use serde::{Deserialize, Serialize};
use taffrail_home::files;

use super::{COMPRESSION_LEVEL, entries, on_disk, sync_folder};

const CHUNK_BYTES: usize = 1 << 20;
/// Bounds what one damaged file takes with it, and what dropping one record has to rewrite.
const PACK_BYTES: u64 = 16 << 20;
const HASH_BYTES: usize = 32;
const HEADER_BYTES: usize = HASH_BYTES + 1 + 4;
const PACKS_CHECKED_AT_ONCE: usize = 32;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub(crate) struct ObjectId([u8; HASH_BYTES]);

impl From<ObjectId> for String {
    fn from(id: ObjectId) -> Self {
        hex::encode(id.0)
    }
}

impl TryFrom<String> for ObjectId {
    type Error = hex::FromHexError;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        hex::FromHex::from_hex(text).map(Self)
    }
}

impl ObjectId {
    fn of(is_list: bool, bytes: &[u8]) -> Self {
        Self(blake3::Hasher::new().update(&[is_list.into()]).update(bytes).finalize().into())
    }

    /// The id that the content would be saved under.
    pub fn of_content(content: impl Read) -> io::Result<Self> {
        split(content, |is_list, bytes| Ok(Self::of(is_list, bytes)))
    }
}

#[derive(Clone, Copy)]
struct Place {
    pack: u32,
    offset: u32,
    /// With its header.
    length: u32,
    is_list: bool,
}

struct Draft {
    pack: u32,
    file: File,
    length: u64,
}

pub(crate) struct Objects {
    folder: PathBuf,
    places: HashMap<ObjectId, Place>,
    /// Each finished pack's stamp, by which damage is noticed.
    packs: BTreeMap<u32, String>,
    draft: Option<Draft>,
    next_pack: u32,
    last_checked: u32,
    /// Bytes added since the store was opened.
    pub written: u64,
    compressor: zstd::bulk::Compressor<'static>,
}

impl Objects {
    pub fn open(folder: PathBuf) -> io::Result<Self> {
        let number = |path: PathBuf| path.file_name()?.to_str()?.strip_suffix(".pack")?.parse::<u32>().ok();
        let mut numbers: Vec<u32> = entries(&folder).filter_map(number).collect();
        numbers.sort_unstable();
        let mut objects = Self {
            folder,
            places: HashMap::new(),
            packs: BTreeMap::new(),
            draft: None,
            next_pack: numbers.last().map_or(0, |last| last + 1),
            last_checked: 0,
            written: 0,
            compressor: zstd::bulk::Compressor::new(COMPRESSION_LEVEL)?,
        };
        numbers.into_iter().for_each(|pack| objects.read_headers(pack));
        Ok(objects)
    }

    fn path(&self, pack: u32) -> PathBuf {
        self.folder.join(format!("{pack:08}.pack"))
    }

    /// Takes the whole records of a pack, up to where it is cut off.
    fn read_headers(&mut self, pack: u32) {
        let path = self.path(pack);
        self.packs.insert(pack, files::stamp(&path));
        let Ok((size, file)) = File::open(&path).and_then(|file| Ok((file.metadata()?.len(), file))) else { return };
        let (mut reader, mut header, mut offset) = (BufReader::new(file), [0; HEADER_BYTES], 0_u32);
        while reader.read_exact(&mut header).is_ok() {
            let [id @ .., kind, a, b, c, d] = header;
            let body = u32::from_le_bytes([a, b, c, d]);
            let length = body.saturating_add(HEADER_BYTES as u32);
            if u64::from(offset) + u64::from(length) > size || reader.seek_relative(body.into()).is_err() {
                return;
            }
            self.places.insert(ObjectId(id), Place { pack, offset, length, is_list: kind != 0 });
            offset += length;
        }
    }

    /// Saves the content. It is on disk for good only after [`Self::sync`]. A failure leaves nothing behind.
    pub fn put(&mut self, content: impl Read) -> io::Result<ObjectId> {
        let start = self.draft.as_ref().map_or((self.next_pack, 0), |draft| (draft.pack, draft.length));
        split(content, |is_list, bytes| self.append(is_list, bytes)).inspect_err(|_| self.roll_back(start))
    }

    fn append(&mut self, is_list: bool, bytes: &[u8]) -> io::Result<ObjectId> {
        let id = ObjectId::of(is_list, bytes);
        if self.places.contains_key(&id) {
            return Ok(id);
        }
        let body = self.compressor.compress(bytes)?;
        let record = [&id.0[..], &[is_list.into()], &(body.len() as u32).to_le_bytes(), &body].concat();
        let draft = self.draft_with_room()?;
        draft.file.write_all(&record)?;
        let place = Place { pack: draft.pack, offset: draft.length as u32, length: record.len() as u32, is_list };
        draft.length += record.len() as u64;
        self.written += record.len() as u64;
        self.places.insert(id, place);
        Ok(id)
    }

    fn draft_with_room(&mut self) -> io::Result<&mut Draft> {
        if self.draft.as_ref().is_some_and(|draft| draft.length >= PACK_BYTES) {
            self.sync()?;
        }
        let draft = match self.draft.take() {
            Some(draft) => draft,
            None => {
                files::create_private_dir(&self.folder)?;
                let (pack, file) = (self.next_pack, files::create_private_file(&self.path(self.next_pack))?);
                self.next_pack += 1;
                Draft { pack, file, length: 0 }
            }
        };
        Ok(self.draft.insert(draft))
    }

    /// Removes all that was written from this place in a pack onwards.
    fn roll_back(&mut self, (first, length): (u32, u64)) {
        self.draft = None;
        self.places.retain(|_, place| (place.pack, u64::from(place.offset)) < (first, length));
        for pack in first..self.next_pack {
            let path = self.path(pack);
            let shorten = |file: File| file.set_len(length).and_then(|()| file.sync_data());
            if pack == first && length > 0 && File::options().write(true).open(&path).and_then(shorten).is_ok() {
                self.packs.insert(pack, files::stamp(&path));
            } else {
                fs::remove_file(path).ok();
                self.packs.remove(&pack);
                self.places.retain(|_, place| place.pack != pack);
            }
        }
    }

    /// After a failure, nothing of the unfinished pack counts as saved.
    pub fn sync(&mut self) -> io::Result<()> {
        let Some(Draft { pack, file, .. }) = self.draft.take() else { return Ok(()) };
        file.sync_data().and_then(|()| sync_folder(&self.folder)).inspect_err(|_| self.roll_back((pack, 0)))?;
        drop(file);
        self.packs.insert(pack, files::stamp(&self.path(pack)));
        Ok(())
    }

    /// Whether the content is there, as far as is known without reading it.
    pub fn has(&self, id: ObjectId) -> bool {
        self.chunks(id).is_ok_and(|chunks| chunks.iter().all(|chunk| self.places.contains_key(chunk)))
    }

    fn chunks(&self, id: ObjectId) -> io::Result<Vec<ObjectId>> {
        if !self.places.get(&id).is_some_and(|place| place.is_list) {
            return Ok(vec![id]);
        }
        Ok(self.record(id)?.as_chunks().0.iter().copied().map(ObjectId).collect())
    }

    fn record(&self, id: ObjectId) -> io::Result<Vec<u8>> {
        let read = |place: &Place| {
            let (mut file, mut record) = (File::open(self.path(place.pack)).ok()?, vec![0; place.length as usize]);
            file.seek(SeekFrom::Start(place.offset.into())).and_then(|_| file.read_exact(&mut record)).ok()?;
            let bytes = zstd::bulk::decompress(&record[HEADER_BYTES..], CHUNK_BYTES).ok()?;
            (ObjectId::of(place.is_list, &bytes) == id).then_some(bytes)
        };
        self.places.get(&id).and_then(read).ok_or_else(|| io::Error::other("its saved copy is damaged"))
    }

    /// Every byte is checked against its hash before it is written.
    pub fn copy_to(&self, id: ObjectId, output: &mut impl Write) -> io::Result<()> {
        self.chunks(id)?.into_iter().try_for_each(|chunk| output.write_all(&self.record(chunk)?))
    }

    pub fn read(&self, id: ObjectId) -> io::Result<Vec<u8>> {
        let mut content = vec![];
        self.copy_to(id, &mut content).map(|()| content)
    }

    /// The first megabyte.
    pub fn beginning(&self, id: ObjectId) -> io::Result<Vec<u8>> {
        self.record(self.chunks(id)?[0])
    }

    /// Reads the content back. What is damaged is forgotten, so that it can be saved again.
    pub fn verify(&mut self, id: ObjectId) -> bool {
        let chunks = self.chunks(id).unwrap_or_else(|_| vec![id]);
        self.forget_damaged(chunks) == 0
    }

    fn forget_damaged(&mut self, mut records: Vec<ObjectId>) -> usize {
        records.retain(|id| self.record(*id).is_err());
        records.iter().for_each(|id| _ = self.places.remove(id));
        records.len()
    }

    /// Looks at the next few packs in turn, and says whether one has lost content since it was written.
    pub fn find_damage(&mut self) -> bool {
        let in_turn = self.packs.range(self.last_checked + 1..).chain(self.packs.range(..=self.last_checked));
        let stamps: Vec<(u32, String)> =
            in_turn.take(PACKS_CHECKED_AT_ONCE).map(|(pack, _)| (*pack, files::stamp(&self.path(*pack)))).collect();
        let mut lost = 0;
        for (pack, stamp) in stamps {
            self.last_checked = pack;
            if self.packs.insert(pack, stamp.clone()) != Some(stamp) {
                let records = self.places.iter().filter(|(_, place)| place.pack == pack).map(|(id, _)| *id);
                lost += self.forget_damaged(records.collect());
            }
        }
        lost > 0
    }

    /// Adds the records of this content to `needed`, and gives the bytes of those that were not in it.
    pub fn mark(&self, id: ObjectId, needed: &mut HashSet<ObjectId>) -> u64 {
        if needed.contains(&id) {
            return 0;
        }
        let records = self.chunks(id).unwrap_or_default().into_iter().chain([id]);
        records.filter(|id| needed.insert(*id)).filter_map(|id| Some(u64::from(self.places.get(&id)?.length))).sum()
    }

    /// Drops what is not needed from each pack in which that is more than `tolerated`, a share from 0 to 1.
    pub fn sweep(&mut self, needed: &HashSet<ObjectId>, tolerated: f64) -> io::Result<()> {
        self.sync()?;
        let mut kept: BTreeMap<u32, Vec<Place>> = self.packs.keys().map(|pack| (*pack, vec![])).collect();
        for (_, place) in self.places.iter().filter(|(id, _)| needed.contains(id)) {
            kept.entry(place.pack).or_default().push(*place);
        }
        let (mut swept, mut outcome) = (HashSet::new(), Ok(()));
        for (pack, places) in kept {
            let path = self.path(pack);
            let size = path.metadata().map_or(0, |found| found.len());
            let live: u64 = places.iter().map(|place| u64::from(place.length)).sum();
            let is_worth_it = if tolerated > 0.0 {
                (on_disk(live) as f64) < on_disk(size) as f64 * (1.0 - tolerated)
            } else {
                live < size
            };
            if places.is_empty() || is_worth_it {
                // Other packs may still be removed, which makes the room that this one lacked.
                match keep_only(&path, &places) {
                    Ok(()) => _ = swept.insert(pack),
                    Err(error) => outcome = Err(error),
                }
            }
        }
        self.places.retain(|_, place| !swept.contains(&place.pack));
        self.packs.retain(|pack, _| !swept.contains(pack));
        swept.retain(|pack| self.path(*pack).exists());
        swept.into_iter().for_each(|pack| self.read_headers(pack));
        outcome
    }
}

fn keep_only(pack: &Path, places: &[Place]) -> io::Result<()> {
    if places.is_empty() {
        return files::ignore_missing(fs::remove_file(pack));
    }
    let bytes = fs::read(pack)?;
    let record = |place: &Place| bytes.get(place.offset as usize..)?.get(..place.length as usize);
    files::write_atomically(pack, places.iter().filter_map(record).collect::<Vec<_>>().concat())
}

/// Hands each chunk to `store`, and then their list if there are several.
fn split(mut content: impl Read, mut store: impl FnMut(bool, &[u8]) -> io::Result<ObjectId>) -> io::Result<ObjectId> {
    let (mut chunk, mut ids) = (Vec::with_capacity(64 << 10), vec![]);
    loop {
        chunk.clear();
        let length = content.by_ref().take(CHUNK_BYTES as u64).read_to_end(&mut chunk)?;
        if length > 0 || ids.is_empty() {
            ids.push(store(false, &chunk)?);
        }
        if ids.len() * HASH_BYTES > CHUNK_BYTES {
            return Err(io::ErrorKind::FileTooLarge.into());
        }
        if length < CHUNK_BYTES {
            break;
        }
    }
    match ids[..] {
        [only] => Ok(only),
        _ => store(true, &ids.iter().flat_map(|id| id.0).collect::<Vec<_>>()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn random_contents(random: &mut fastrand::Rng) -> Vec<Vec<u8>> {
        let sizes = [0, 1, 700, 5000, CHUNK_BYTES, CHUNK_BYTES + 1, 2 * CHUNK_BYTES];
        let filled = |size| {
            let mut content = vec![0; size];
            random.fill(&mut content);
            content
        };
        sizes.map(filled).to_vec()
    }

    #[test]
    fn content_outlasts_reopening_and_sweeping() {
        let (folder, mut random) = (tempfile::tempdir().unwrap(), fastrand::Rng::with_seed(1));
        let mut objects = Objects::open(folder.path().to_owned()).unwrap();
        let contents = random_contents(&mut random);
        let ids: Vec<ObjectId> = contents.iter().map(|content| objects.put(&content[..]).unwrap()).collect();
        let mut needed = HashSet::new();
        ids.iter().step_by(2).for_each(|id| _ = objects.mark(*id, &mut needed));
        objects.sweep(&needed, 0.0).unwrap();
        for objects in [objects, Objects::open(folder.path().to_owned()).unwrap()] {
            for (number, (id, content)) in ids.iter().zip(&contents).enumerate() {
                assert_eq!(ObjectId::of_content(&content[..]).unwrap(), *id);
                assert_eq!(objects.read(*id).ok().as_ref(), (number % 2 == 0).then_some(content));
            }
        }
    }

    #[test]
    fn a_damaged_pack_never_gives_wrong_bytes_and_can_be_mended() {
        let mut random = fastrand::Rng::with_seed(2);
        for _ in 0..12 {
            let folder = tempfile::tempdir().unwrap();
            let mut objects = Objects::open(folder.path().to_owned()).unwrap();
            let contents = random_contents(&mut random);
            let ids: Vec<ObjectId> = contents.iter().map(|content| objects.put(&content[..]).unwrap()).collect();
            objects.sync().unwrap();
            let mut pack = fs::read(objects.path(0)).unwrap();
            let reach = pack.len() >> random.u32(..12);
            let spot = random.usize(..reach);
            if random.bool() {
                pack.truncate(spot)
            } else {
                pack[spot] ^= 1 << random.u32(..8)
            }
            fs::write(objects.path(0), pack).unwrap();
            let mut objects = Objects::open(folder.path().to_owned()).unwrap();
            for (id, content) in ids.iter().zip(&contents) {
                assert!(objects.read(*id).ok().is_none_or(|read| read == *content));
                while !objects.verify(*id) {
                    objects.put(&content[..]).unwrap();
                }
                assert_eq!(objects.read(*id).unwrap(), *content);
            }
        }
    }

    #[test]
    fn a_failed_save_takes_no_room() {
        struct Failing;
        impl Read for Failing {
            fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
                Err(io::ErrorKind::TimedOut.into())
            }
        }
        let folder = tempfile::tempdir().unwrap();
        let mut objects = Objects::open(folder.path().to_owned()).unwrap();
        let kept = objects.put(&b"kept"[..]).unwrap();
        let large = random_contents(&mut fastrand::Rng::with_seed(3)).concat();
        assert!(objects.put(large.chain(Failing)).is_err());
        assert_eq!((crate::stored_bytes(folder.path()), objects.read(kept).unwrap()), (4096, b"kept".to_vec()));
    }
}
