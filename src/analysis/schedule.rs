//! Spreads the files over the threads, and merges their states in the files' order.

use rayon::prelude::*;

use super::read::read_source;
use super::{Request, State, limit_keys};
use crate::Error;
use crate::input::{Inputs, Source};

pub(super) fn read_all(inputs: &Inputs, request: &Request) -> Result<State, Error> {
    let threads = request.options.thread_count();
    let total: u64 = inputs.sources.iter().filter_map(|source| source.size).sum();
    // A file with more than one thread's share of the work gets them all. Others get one each.
    let gets_all_threads = |source: &Source| {
        request.is_streaming() || source.size.is_none_or(|size| size * threads as u64 > total)
    };
    let mut state = State::default();
    for run in inputs.sources.chunk_by(|a, b| !gets_all_threads(a) && !gets_all_threads(b)) {
        if run.len() == 1 || threads == 1 {
            for source in run {
                state.merge(read_source(source, threads, request)?);
                limit_keys(&source.name, state.keys())?;
            }
        } else {
            state.merge(read_side_by_side(run, threads, request)?);
        }
    }
    Ok(state)
}

fn read_side_by_side(
    sources: &[Source],
    threads: usize,
    request: &Request,
) -> Result<State, Error> {
    // Not `try_reduce`: the error must be the first file's, whichever thread fails first.
    let merge = |earlier: Result<State, Error>, later: Result<State, Error>| {
        let mut state = earlier?;
        state.merge(later?);
        limit_keys("the files together", state.keys())?;
        Ok(state)
    };
    let empty = || Ok(State::default());
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build();
    let pool =
        pool.map_err(|error| Error::Usage(format!("cannot start {threads} threads: {error}")))?;
    pool.install(|| {
        sources.par_iter().map(|source| read_source(source, 1, request)).reduce(empty, merge)
    })
}
