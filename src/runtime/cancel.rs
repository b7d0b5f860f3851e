use std::sync::atomic::{AtomicU32, Ordering};

/// Stops runs from another thread. See [`Bindings::set_cancel`](crate::Bindings::set_cancel).
#[derive(Debug, Default)]
pub struct Cancel(pub(super) AtomicU32);

impl Cancel {
    /// One that is not yet cancelled.
    pub const fn new() -> Self {
        Self(AtomicU32::new(0))
    }

    /// Makes running and later calls end soon, with [`Error::Cancelled`](crate::Error::Cancelled).
    pub fn cancel(&self) {
        self.0.store(1, Ordering::Relaxed);
    }

    /// Lets calls run again.
    pub fn reset(&self) {
        self.0.store(0, Ordering::Relaxed);
    }

    /// Whether calls are being stopped.
    #[inline]
    pub fn is_cancelled(&self) -> bool {
        self.0.load(Ordering::Relaxed) != 0
    }
}
