//! The GPUs that profsift knows, with the dense peaks of their data sheets.

/// One model of GPU.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Gpu {
    /// The short name, as `--gpu` takes it.
    pub name: &'static str,
    /// CUDA's major and minor version. AMD's GPUs have none.
    pub compute_capability: Option<(u32, u32)>,
    /// What the data sheet promises.
    pub peaks: Peaks,
    /// Whether the device can multicast, if it was asked.
    pub multicast: Option<bool>,
    /// A driver's name for this model holds all the words of one of these.
    device_words: &'static [&'static str],
}

/// The most that a device can do, without sparsity. A rate that it lacks is `None`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Peaks {
    /// TFLOP/s, in the order of [`Precision::ALL`].
    tflops: [Option<f64>; 5],
    /// Memory bandwidth in GB/s.
    pub gbps: Option<f64>,
}

/// A kind of arithmetic with a peak of its own.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize,
)]
#[non_exhaustive]
pub enum Precision {
    /// Float32 without tensor cores.
    Fp32,
    /// Float32 on tensor cores.
    Tf32,
    /// Float16 on tensor cores.
    Fp16,
    /// Bfloat16 on tensor cores.
    Bf16,
    /// Either 8-bit float on tensor cores.
    Fp8,
}

const NONE: f64 = 0.0;
const V100: [f64; 5] = [15.7, NONE, 125.0, NONE, NONE];
const A100: [f64; 5] = [19.5, 156.0, 312.0, 312.0, NONE];
const H100: [f64; 5] = [67.0, 494.5, 989.5, 989.5, 1979.0];

/// Where a device's name fits several, the last wins, so each plain model precedes its variants.
#[rustfmt::skip]
const GPUS: &[Gpu] = &[
    gpu("v100", Some((7, 0)), V100, 900.0, &["v100"]),
    gpu("v100-pcie", Some((7, 0)), [14.0, NONE, 112.0, NONE, NONE], 900.0, &["v100 pcie"]),
    gpu("t4", Some((7, 5)), [8.1, NONE, 65.0, NONE, NONE], 320.0, &["t4"]),
    gpu("a100", Some((8, 0)), A100, 1555.0, &["a100"]),
    gpu("a100-80gb", Some((8, 0)), A100, 2039.0, &["a100 80gb"]),
    gpu("a100-80gb-pcie", Some((8, 0)), A100, 1935.0, &["a100 80gb pcie"]),
    gpu("l40s", Some((8, 9)), [91.6, 183.0, 362.0, 362.0, 733.0], 864.0, &["l40s"]),
    gpu("rtx4090", Some((8, 9)), [82.6, 82.6, 165.2, 165.2, 330.3], 1008.0, &["rtx 4090"]),
    gpu("h100", Some((9, 0)), H100, 3350.0, &["h100 hbm3", "h100 sxm", "h100 sxm5"]),
    gpu("h100-pcie", Some((9, 0)), [51.2, 378.0, 756.0, 756.0, 1513.0], 2000.0, &["h100 pcie"]),
    gpu("h200", Some((9, 0)), H100, 4800.0, &["h200"]),
    gpu("b200", Some((10, 0)), [75.0, 1125.0, 2250.0, 2250.0, 4500.0], 7700.0, &["b200"]),
    gpu("gb200", Some((10, 0)), [80.0, 1250.0, 2500.0, 2500.0, 5000.0], 8000.0, &["gb200"]),
    gpu("mi300x", None, [163.4, 653.7, 1307.4, 1307.4, 2614.9], 5300.0, &["mi300x"]),
];

/// A device with one of these words in its name is a slice or a relative, with other peaks.
const OTHER_PEAKS: &[&str] = &["mig", "nvl", "laptop", "d", "grid"];

const fn gpu(
    name: &'static str,
    compute_capability: Option<(u32, u32)>,
    rates: [f64; 5],
    gbps: f64,
    device_words: &'static [&'static str],
) -> Gpu {
    const fn known(rate: f64) -> Option<f64> {
        if rate > NONE { Some(rate) } else { None }
    }
    let [fp32, tf32, fp16, bf16, fp8] = rates;
    let tflops = [known(fp32), known(tf32), known(fp16), known(bf16), known(fp8)];
    Gpu {
        name,
        compute_capability,
        peaks: Peaks { tflops, gbps: Some(gbps) },
        multicast: None,
        device_words,
    }
}

impl Gpu {
    /// A model that is not among the known ones, and so has no peaks until they are measured.
    pub fn unlisted(compute_capability: Option<(u32, u32)>) -> Self {
        Self {
            peaks: Peaks::default(),
            ..gpu("measured", compute_capability, [NONE; 5], NONE, &[])
        }
    }

    /// Every known model.
    pub fn all() -> &'static [Self] {
        GPUS
    }

    /// The names that [`Gpu::named`] takes.
    pub fn names() -> impl Iterator<Item = &'static str> {
        GPUS.iter().map(|gpu| gpu.name)
    }

    /// The compute capability as NCCL writes it, such as 900 for 9.0.
    pub fn arch(&self) -> Option<u32> {
        self.compute_capability.map(|(major, minor)| 100 * major + 10 * minor)
    }

    /// Finds a model by its short name, in any letter case, or by a driver's name for it.
    ///
    /// ```
    /// # use profsift_model::gpu::Gpu;
    /// assert_eq!(Gpu::named("H100").unwrap().compute_capability, Some((9, 0)));
    /// ```
    pub fn named(name: &str) -> Option<&'static Self> {
        let short = GPUS.iter().find(|gpu| gpu.name.eq_ignore_ascii_case(name.trim()));
        short.or_else(|| Self::of_device(name))
    }

    /// Finds a model by the name that a driver gives, such as `NVIDIA H100 80GB HBM3`.
    pub fn of_device(device: &str) -> Option<&'static Self> {
        let has = |word: &str| {
            let mut words = device.split(|c: char| !c.is_ascii_alphanumeric());
            words.any(|own| own.eq_ignore_ascii_case(word))
        };
        if OTHER_PEAKS.iter().any(|word| has(word)) {
            return None;
        }
        GPUS.iter().rfind(|gpu| gpu.device_words.iter().any(|words| words.split(' ').all(has)))
    }
}

impl Peaks {
    /// The peak of one kind of arithmetic in TFLOP/s.
    pub fn tflops(&self, precision: Precision) -> Option<f64> {
        self.tflops[precision as usize]
    }

    /// Sets the peak of one kind of arithmetic.
    pub fn set_tflops(&mut self, precision: Precision, tflops: f64) {
        self.tflops[precision as usize] = Some(tflops);
    }
}

impl Precision {
    /// Every kind.
    pub const ALL: [Self; 5] = [Self::Fp32, Self::Tf32, Self::Fp16, Self::Bf16, Self::Fp8];
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn devices_are_matched_by_whole_words() {
        for (device, model) in [
            ("Tesla V100-SXM2-16GB", Some("v100")),
            ("Tesla V100-PCIE-32GB", Some("v100-pcie")),
            ("NVIDIA A100-PCIE-40GB", Some("a100")),
            ("NVIDIA A100-SXM4-80GB", Some("a100-80gb")),
            ("NVIDIA A100 80GB PCIe", Some("a100-80gb-pcie")),
            ("NVIDIA H100 80GB HBM3", Some("h100")),
            ("NVIDIA GeForce RTX 4090", Some("rtx4090")),
            ("AMD Instinct MI300X", Some("mi300x")),
            ("NVIDIA A100-SXM4-40GB MIG 1g.5gb", None),
            ("NVIDIA H200 NVL", None),
            ("NVIDIA GH200 480GB", None),
            ("NVIDIA RTX A1000", None),
            ("NVIDIA T400", None),
            ("", None),
        ] {
            assert_eq!(Gpu::of_device(device).map(|gpu| gpu.name), model, "{device}");
        }
    }

    #[test]
    fn a_missing_rate_is_unknown() {
        let v100 = Gpu::named("v100").unwrap().peaks;
        assert_eq!(v100.tflops(Precision::Fp16), Some(125.0));
        assert_eq!(v100.tflops(Precision::Bf16), None);
    }
}
