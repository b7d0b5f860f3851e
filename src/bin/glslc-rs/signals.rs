//! Ends the process on SIGINT or SIGTERM, whatever its other threads are doing, and removes its temporary files.

use std::ffi::c_int;
use std::io;
use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, LazyLock, Mutex, MutexGuard, OnceLock, PoisonError, mpsc};
use std::thread;
use std::time::Duration;

use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::low_level;

use crate::failure::{self, CommandResult, Failure};

const POLL_INTERVAL: Duration = Duration::from_millis(10);
/// Standard error may be a full pipe, which must not delay the exit for longer than this.
const MESSAGE_TIMEOUT: Duration = Duration::from_millis(100);
/// The status that shells report for a command that SIGINT ends.
const INTERRUPTED_STATUS: c_int = 128 + SIGINT;

/// How SIGINT ends the process. SIGTERM always takes its default action.
#[derive(Clone, Copy)]
pub enum InterruptAction {
    /// The default action, which also stops a shell's loop.
    Terminate,
    /// A message, and exit status 130.
    Fail,
    /// Exit status 0, for a command that runs until it is interrupted.
    Succeed,
}

static INTERRUPT_ACTION: OnceLock<InterruptAction> = OnceLock::new();
/// The number of the last signal, or 0.
static RECEIVED_SIGNAL: LazyLock<Arc<AtomicUsize>> = LazyLock::new(Arc::default);
static TEMPORARY_FILES: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

/// Installs the handlers. Only the first call has an effect.
pub fn install_handlers(action: InterruptAction) -> CommandResult {
    if INTERRUPT_ACTION.set(action).is_err() {
        return Ok(());
    }
    let install = || -> io::Result<()> {
        thread::Builder::new().spawn(|| {
            loop {
                thread::sleep(POLL_INTERVAL);
                exit_if_signaled();
            }
        })?;
        for signal in [SIGINT, SIGTERM] {
            signal_hook::flag::register_usize(signal, Arc::clone(&RECEIVED_SIGNAL), signal as usize)?;
        }
        Ok(())
    };
    install().map_err(|error| Failure::usage(format_args!("cannot install the signal handlers: {error}")))
}

/// The files that a signal removes. Hold the lock while creating or renaming one: the exit waits for it.
pub fn lock_temporary_files() -> MutexGuard<'static, Vec<PathBuf>> {
    TEMPORARY_FILES.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Does not return if a signal has been received.
pub fn exit_if_signaled() {
    let signal = RECEIVED_SIGNAL.load(Ordering::SeqCst) as c_int;
    if signal == 0 {
        return;
    }
    // The lock is never released, so no other thread creates another file.
    let temporary_files = lock_temporary_files();
    for path in temporary_files.iter() {
        _ = std::fs::remove_file(path);
    }
    match (signal, INTERRUPT_ACTION.get()) {
        (SIGINT, Some(InterruptAction::Succeed)) => low_level::exit(0),
        (SIGINT, Some(InterruptAction::Fail)) => {
            report_interrupt();
            low_level::exit(INTERRUPTED_STATUS)
        }
        _ => {
            _ = low_level::emulate_default_handler(signal);
            low_level::exit(128 + signal)
        }
    }
}

fn report_interrupt() {
    let (sender, receiver) = mpsc::channel();
    _ = thread::Builder::new().spawn(move || {
        failure::print_error("glslc-rs: error: interrupted\n");
        sender.send(())
    });
    _ = receiver.recv_timeout(MESSAGE_TIMEOUT);
}
