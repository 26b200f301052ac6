//! Giving memory back to the system.

/// glibc keeps what is freed unless it is told not to.
pub(crate) fn return_memory() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: it takes no pointer, and may be called from any thread.
    unsafe {
        libc::malloc_trim(0);
    }
}

/// Unmaps the pages of this program's code and constants that it has touched so far. For a process that is about to
/// wait a long time, they are most of its resident set. What is needed again comes back from the file cache.
pub fn release_code() {
    #[cfg(all(target_os = "linux", target_pointer_width = "64"))]
    {
        unsafe extern "C" fn release(object: *mut libc::dl_phdr_info, _: usize, _: *mut libc::c_void) -> libc::c_int {
            // SAFETY: the loader describes a mapped object. A segment that is not writable equals its file, so it can
            // be read again, and only whole pages inside it are given up.
            unsafe {
                let (object, page) = (&*object, libc::sysconf(libc::_SC_PAGESIZE) as u64);
                let segments = std::slice::from_raw_parts(object.dlpi_phdr, object.dlpi_phnum.into());
                for segment in segments.iter().filter(|it| it.p_type == libc::PT_LOAD && it.p_flags & libc::PF_W == 0) {
                    let start = object.dlpi_addr + segment.p_vaddr;
                    let (first, end) = (start.next_multiple_of(page), (start + segment.p_filesz) / page * page);
                    libc::madvise(first as *mut _, end.saturating_sub(first) as usize, libc::MADV_DONTNEED);
                }
            }
            // The program comes first, and its libraries are left alone.
            1
        }
        // SAFETY: the callback uses no data.
        unsafe { libc::dl_iterate_phdr(Some(release), std::ptr::null_mut()) };
    }
}
