//! Which paths may have changed since the last look.
//!
//! Linux queues an inotify event before the write returns, so emptying the queue misses nothing that a
//! finished call did. Other systems report changes late, so there every look walks the tree.

use std::path::{Path, PathBuf};

pub(crate) use platform::Watcher;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Watch {
    /// This very folder was being watched already.
    Continued,
    #[cfg_attr(not(target_os = "linux"), expect(dead_code))]
    Begun,
    Impossible,
}

#[cfg(target_os = "linux")]
mod platform {
    use std::{
        collections::{BTreeMap, BTreeSet, HashMap},
        ffi::OsStr,
        mem::MaybeUninit,
        os::{fd::OwnedFd, unix::ffi::OsStrExt},
        sync::{
            LazyLock,
            atomic::{AtomicUsize, Ordering},
        },
    };

    use rustix::fs::inotify::{self, CreateFlags, ReadFlags, WatchFlags};

    use super::{Path, PathBuf, Watch};
    use crate::tree::below;

    /// NFS, FUSE, 9P (as WSL mounts Windows' drives), SMB, CIFS, SMB2, Ceph and VirtualBox, which others can change.
    const SHARED_FILE_SYSTEMS: &[u32] =
        &[0x6969, 0x6573_5546, 0x0102_1997, 0x517b, 0xff53_4d42, 0xfe53_4d42, 0x00c3_6400, 0x786f_4256];

    /// The user's editor and dev server draw on the same allowance, so most of it is left to them.
    static ALLOWANCE: LazyLock<usize> = LazyLock::new(|| {
        let limit = std::fs::read_to_string("/proc/sys/fs/inotify/max_user_watches").unwrap_or_default();
        limit.trim().parse().unwrap_or(8192) / 3
    });
    static IN_USE: AtomicUsize = AtomicUsize::new(0);

    #[derive(Default)]
    pub(crate) struct Watcher {
        queue: Option<OwnedFd>,
        paths: HashMap<i32, PathBuf>,
        watches: BTreeMap<PathBuf, i32>,
    }

    impl Watcher {
        /// Call this before listing the folder, so that no change falls in between.
        pub fn watch(&mut self, folder: &Path) -> Watch {
            let known = self.watches.get(folder).copied();
            let is_shared =
                || rustix::fs::statfs(folder).is_ok_and(|it| SHARED_FILE_SYSTEMS.contains(&(it.f_type as u32)));
            if known.is_none() && (IN_USE.load(Ordering::Relaxed) >= *ALLOWANCE || is_shared()) {
                return Watch::Impossible;
            }
            if self.queue.is_none() {
                self.queue = inotify::init(CreateFlags::CLOEXEC | CreateFlags::NONBLOCK).ok();
            }
            let writes = WatchFlags::MODIFY | WatchFlags::CLOSE_WRITE | WatchFlags::ATTRIB;
            let names = WatchFlags::CREATE | WatchFlags::DELETE | WatchFlags::MOVE;
            let flags = writes | names | WatchFlags::ONLYDIR | WatchFlags::DONT_FOLLOW | WatchFlags::EXCL_UNLINK;
            let watch = self.queue.as_ref().and_then(|queue| inotify::add_watch(queue, folder, flags).ok());
            if watch.is_some() && watch == known {
                return Watch::Continued;
            }
            self.release(folder);
            let Some(watch) = watch else { return Watch::Impossible };
            // A watch goes with a folder that is moved.
            match self.paths.insert(watch, folder.to_owned()) {
                Some(earlier) => _ = self.watches.remove(&earlier),
                None => _ = IN_USE.fetch_add(1, Ordering::Relaxed),
            }
            self.watches.insert(folder.to_owned(), watch);
            Watch::Begun
        }

        /// Stops watching a folder and those below it.
        pub fn forget(&mut self, top: &Path) {
            let folders: Vec<PathBuf> = below(&self.watches, top).map(|(folder, _)| folder.clone()).collect();
            folders.iter().for_each(|folder| self.release(folder));
        }

        fn release(&mut self, folder: &Path) {
            if let Some((watch, queue)) = self.watches.remove(folder).zip(self.queue.as_ref()) {
                inotify::remove_watch(queue, watch).ok();
                self.paths.remove(&watch);
                IN_USE.fetch_sub(1, Ordering::Relaxed);
            }
        }

        /// `None` if events were lost, so that anything may have changed.
        pub fn changed(&mut self) -> Option<BTreeSet<PathBuf>> {
            let (mut buffer, mut changed) = ([MaybeUninit::uninit(); 16 << 10], Some(BTreeSet::new()));
            let Some(queue) = &self.queue else { return changed };
            let mut events = inotify::Reader::new(queue, &mut buffer);
            // A program that never stops writing must not keep the look from ending.
            for _ in 0..100_000 {
                let event = match events.next() {
                    Ok(event) => event,
                    Err(error) => return changed.filter(|_| error == rustix::io::Errno::AGAIN),
                };
                changed.take_if(|_| event.events().contains(ReadFlags::QUEUE_OVERFLOW));
                if let Some((changed, folder)) = changed.as_mut().zip(self.paths.get(&event.wd())) {
                    let name = event.file_name().map(|name| OsStr::from_bytes(name.to_bytes()));
                    changed.insert(name.map_or_else(|| folder.clone(), |name| folder.join(name)));
                }
            }
            None
        }
    }

    impl Drop for Watcher {
        fn drop(&mut self) {
            IN_USE.fetch_sub(self.paths.len(), Ordering::Relaxed);
        }
    }
}

#[cfg(not(target_os = "linux"))]
mod platform {
    use std::collections::BTreeSet;

    use super::{Path, PathBuf, Watch};

    #[derive(Default)]
    pub(crate) struct Watcher {}

    impl Watcher {
        pub fn watch(&mut self, _: &Path) -> Watch {
            Watch::Impossible
        }

        pub fn forget(&mut self, _: &Path) {}

        pub fn changed(&mut self) -> Option<BTreeSet<PathBuf>> {
            Some(BTreeSet::new())
        }
    }
}
