//! What a caller can ask of a parse.

use std::num::NonZeroUsize;

use profsift_model::gpu::Gpu;

use crate::Error;

/// How to read the input. The default computes every summary on all cores.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    pub(crate) table: Option<String>,
    pub(crate) threads: Option<NonZeroUsize>,
    pub(crate) gpu: Option<&'static Gpu>,
}

impl Options {
    /// Computes this table, and skips work that only others need.
    ///
    /// A table with a row for each record, such as `nccl.calls`, is only made when it is named here.
    #[must_use]
    pub fn table(mut self, name: impl Into<String>) -> Self {
        self.table = Some(name.into());
        self
    }

    /// Uses at most this many threads. The result does not depend on it.
    #[must_use]
    pub fn threads(mut self, threads: NonZeroUsize) -> Self {
        self.threads = Some(threads);
        self
    }

    /// Takes the input to come from this GPU, such as `h100`, whatever it says itself.
    pub fn gpu(mut self, name: &str) -> Result<Self, Error> {
        self.gpu = Some(gpu_named(name)?);
        Ok(self)
    }

    pub(crate) fn thread_count(&self) -> usize {
        // Past this, reading and folding in order are the limit, and threads only cost memory.
        const MOST_USEFUL: usize = 32;
        let threads = self.threads.or_else(|| std::thread::available_parallelism().ok());
        threads.map_or(1, NonZeroUsize::get).min(MOST_USEFUL)
    }
}

pub(crate) fn gpu_named(name: &str) -> Result<&'static Gpu, Error> {
    Gpu::named(name).ok_or_else(|| Error::unknown("GPU", name, Gpu::names()))
}
