use crate::Format;

/// vLLM's report on one engine, every few seconds.
#[derive(Format)]
#[format(name = "vllm.throughput")]
#[format(
    versions = "the V1 engine",
    line = "{?Engine {engine}: ?}Avg prompt throughput: {prompt_tps} tokens/s, \
            Avg generation throughput: {generation_tps} tokens/s, Running: {running} reqs, \
            Waiting: {waiting} reqs\
            {*Preemptions: {preemptions},*}\
            {*GPU KV cache usage: {kv_cache_pct}%*}\
            {*Prefix cache hit rate: {prefix_hit_pct}%*}{..}",
    example = "Engine 001: Avg prompt throughput: 812.5 tokens/s, Avg generation throughput: 96.0 \
               tokens/s, Running: 4 reqs, Waiting: 3 reqs, Deferred: 1 reqs, Preemptions: 2, GPU \
               KV cache usage: 12.5%, Prefix cache hit rate: 40.0%, MM cache hit rate: 5.0%"
)]
#[format(
    versions = "the V0 engine",
    line = "Avg prompt throughput: {prompt_tps} tokens/s, \
            Avg generation throughput: {generation_tps} tokens/s, Running: {running} reqs, \
            Swapped: {swapped} reqs, Pending: {waiting} reqs, \
            GPU KV cache usage: {kv_cache_pct}%{..}",
    example = "Avg prompt throughput: 0.0 tokens/s, Avg generation throughput: 31.5 tokens/s, \
               Running: 1 reqs, Swapped: 0 reqs, Pending: 6 reqs, GPU KV cache usage: 0.4%, CPU \
               KV cache usage: 0.0%."
)]
pub(super) struct Record {
    /// The engine's number.
    #[column(key)]
    engine: Option<u32>,
    /// Prompt tokens a second, since the last report.
    prompt_tps: f64,
    /// Generated tokens a second, since the last report.
    #[column(rate)]
    generation_tps: f64,
    /// The requests that are running.
    running: u64,
    /// The requests that wait for their turn.
    waiting: u64,
    /// The requests whose cache was moved to the host.
    swapped: Option<u64>,
    /// The requests that were put back since the last report. It is only printed when there are any.
    preemptions: Option<u64>,
    /// The share of the GPU's KV cache that is in use.
    kv_cache_pct: Option<f64>,
    /// The hit rate of the prefix cache.
    prefix_hit_pct: Option<f64>,
}
