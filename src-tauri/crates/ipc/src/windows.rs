//! The few Win32 calls that the standard library does not offer.

use std::{
    fs::File,
    io,
    os::windows::io::{AsRawHandle, FromRawHandle, OwnedHandle},
    ptr::null_mut,
    slice,
};

use windows_sys::Win32::{
    Foundation::{
        ERROR_INVALID_PARAMETER, ERROR_SUCCESS, HANDLE_FLAG_INHERIT, LocalFree, SetHandleInformation, WAIT_TIMEOUT,
    },
    Security::{
        Authorization::{ConvertSidToStringSidW, GetSecurityInfo, SE_KERNEL_OBJECT},
        GetTokenInformation, OWNER_SECURITY_INFORMATION, PSID, TOKEN_QUERY, TOKEN_USER, TokenUser,
    },
    System::Threading::{GetCurrentProcess, OpenProcess, OpenProcessToken, PROCESS_SYNCHRONIZE, WaitForSingleObject},
};

/// This user's security identifier, such as `S-1-5-21-…`. Elevation does not change it.
pub fn user_id() -> io::Result<String> {
    // Aligned for a `TOKEN_USER`, with room for the longest identifier after it.
    let (mut token, mut user, mut length) = (null_mut(), [0_u64; 32], 0);
    // SAFETY: every pointer is to a local of the stated size, and the identifier lies inside `user`.
    unsafe {
        succeeded(OpenProcessToken(GetCurrentProcess(), TOKEN_QUERY, &raw mut token))?;
        let (token, size) = (OwnedHandle::from_raw_handle(token), size_of_val(&user) as u32);
        succeeded(GetTokenInformation(
            token.as_raw_handle(),
            TokenUser,
            user.as_mut_ptr().cast(),
            size,
            &raw mut length,
        ))?;
        spell((*user.as_ptr().cast::<TOKEN_USER>()).User.Sid)
    }
}

/// `None` if this user may not look at that process.
pub fn is_running(pid: u32) -> Option<bool> {
    // SAFETY: a handle that is not null is open, and ours to close.
    unsafe {
        let process = OpenProcess(PROCESS_SYNCHRONIZE, 0, pid);
        if process.is_null() {
            let is_gone = io::Error::last_os_error().raw_os_error() == Some(ERROR_INVALID_PARAMETER.cast_signed());
            return is_gone.then_some(false);
        }
        let process = OwnedHandle::from_raw_handle(process);
        Some(WaitForSingleObject(process.as_raw_handle(), 0) == WAIT_TIMEOUT)
    }
}

/// The security identifier of a file's or a pipe's owner.
pub(crate) fn owner(file: &File) -> io::Result<String> {
    let (mut owner, mut descriptor) = (null_mut(), null_mut());
    // SAFETY: the handle is open, and `owner` points into `descriptor`, which is freed after its last use.
    unsafe {
        let status = GetSecurityInfo(
            file.as_raw_handle(),
            SE_KERNEL_OBJECT,
            OWNER_SECURITY_INFORMATION,
            &raw mut owner,
            null_mut(),
            null_mut(),
            null_mut(),
            &raw mut descriptor,
        );
        if status != ERROR_SUCCESS {
            return Err(io::Error::from_raw_os_error(status.cast_signed()));
        }
        let spelled = spell(owner);
        LocalFree(descriptor);
        spelled
    }
}

/// A child gets every inheritable handle, whatever its own streams are. An engine that held the hook's
/// output open would keep Claude Code waiting for its end.
pub fn keep_standard_streams_from_children() {
    for handle in [io::stdin().as_raw_handle(), io::stdout().as_raw_handle(), io::stderr().as_raw_handle()] {
        // SAFETY: it changes only a flag, and fails harmlessly if the process lacks that stream.
        unsafe { SetHandleInformation(handle, HANDLE_FLAG_INHERIT, 0) };
    }
}

/// # Safety
/// `identifier` must be null or point to a security identifier.
unsafe fn spell(identifier: PSID) -> io::Result<String> {
    let mut wide = null_mut();
    // SAFETY: on success `wide` is a string that ends with a zero, and is ours to free.
    unsafe {
        succeeded(ConvertSidToStringSidW(identifier, &raw mut wide))?;
        let length = (0..).take_while(|at| *wide.add(*at) != 0).count();
        let text = String::from_utf16_lossy(slice::from_raw_parts(wide, length));
        LocalFree(wide.cast());
        Ok(text)
    }
}

fn succeeded(result: i32) -> io::Result<()> {
    if result == 0 { Err(io::Error::last_os_error()) } else { Ok(()) }
}
