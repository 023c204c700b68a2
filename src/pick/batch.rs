//! `pick --batch`: one question in each row of a CSV file.

use std::io::Read;
use std::str::FromStr;

use profsift_formats::Row;
use profsift_model::nccl::Version;
use profsift_model::nccl::symmetric::{self, Allowed, Call, Communicator, NoKernel, WARPS};

use super::tables::nine_digits;
use super::{approximation, names, size};
use crate::input::{Inputs, Progress, Source, Stream};
use crate::report::Block;
use crate::{Error, Report};

/// Each call of the batch, in its order, with the picker's answer as NCCL reports it.
#[derive(Row)]
#[table("pick.batch")]
struct BatchRow {
    /// The collective, as the file spells it.
    collective: String,
    /// The reduction.
    op: String,
    /// The type of the elements.
    dtype: String,
    /// The communicator's size. All ranks are in one NVLink domain.
    ranks: u32,
    /// The count that NCCL's API takes.
    count: u64,
    /// The compute capability times 100.
    arch: u32,
    /// 1 if the switch can multicast.
    nvls: u32,
    /// `NCCL_MIN_CTAS`.
    min_ctas: u32,
    /// `NCCL_MAX_CTAS`.
    max_ctas: u32,
    /// `NCCL_SYM_CTAS`, which is off unless it is positive.
    sym_ctas: i64,
    /// `NCCL_SYM_KERNEL`. An unknown name allows no kernel.
    sym_kernel: Option<String>,
    /// 1 if the release has symmetric kernels for this collective, reduction and type.
    implemented: bool,
    /// The kernel.
    kernel: Option<&'static str>,
    /// Its blocks.
    blocks: Option<u32>,
    /// The warps in each block.
    warps: Option<u32>,
    /// NCCL's estimate, not a measurement. NCCL reports 0 for a kernel that is forced by name.
    est_time_us: Option<f64>,
}

pub(crate) fn batch(inputs: &Inputs, version: Version) -> Result<Report, Error> {
    let ([source], []) = (&inputs.sources[..], &inputs.folders[..]) else {
        return Err(Error::Usage("--batch takes one file".into()));
    };
    let mut report = Report::default();
    let whole = Block::whole("Calls", report.add(read(source, version)?));
    report.screen.push(whole);
    report.warnings.extend(approximation(version).map(|text| format!("the answers are {text}")));
    if symmetric::Kernel::of_release(version).next().is_none() {
        report.warnings.push(NoKernel::OldRelease.to_string());
    }
    Ok(report)
}

fn read(source: &Source, version: Version) -> Result<Vec<BatchRow>, Error> {
    let mut stream = Stream::open(source, &Progress::default())?;
    let head = String::from_utf8_lossy(stream.head()).to_lowercase();
    let header = head.lines().find(|line| line.contains("collective")).unwrap_or_default();
    let delimiter = header.bytes().find(|byte| b",;\t".contains(byte)).unwrap_or(b',');
    let mut builder = csv::ReaderBuilder::new();
    builder.delimiter(delimiter).has_headers(false).flexible(true).trim(csv::Trim::All);
    let (mut header, mut rows) = (None::<csv::StringRecord>, Vec::new());
    for record in builder.from_reader(stream.by_ref()).records() {
        let record = record.map_err(|error| Error::unusable(&source.name, error))?;
        let place = format!("{}:{}", source.name, record.position().map_or(0, csv::Position::line));
        match &header {
            _ if record.iter().all(str::is_empty) => {}
            None => {
                header =
                    record.iter().any(|it| it.eq_ignore_ascii_case("collective")).then_some(record)
            }
            Some(header) => rows.push(
                BatchRow::read(header, &record)
                    .and_then(|row| row.answered(version))
                    .map_err(|why| Error::unusable(place, why))?,
            ),
        }
    }
    match (stream.damage(), header) {
        (Some(damage), _) => Err(Error::unusable(&source.name, damage)),
        (None, None) => Err(Error::unusable(&source.name, "no header has the column `collective`")),
        (None, Some(_)) => Ok(rows),
    }
}

impl BatchRow {
    fn read(header: &csv::StringRecord, record: &csv::StringRecord) -> Result<Self, Error> {
        let text = |name: &str| {
            let place = header.iter().position(|own| own.eq_ignore_ascii_case(name));
            place
                .and_then(|place| record.get(place))
                .ok_or_else(|| Error::Usage(format!("`{name}` is missing")))
        };
        fn number<T: FromStr>(name: &str, text: &str) -> Result<T, Error> {
            text.parse().map_err(|_| Error::Usage(format!("`{name}` cannot be {text:?}")))
        }
        Ok(Self {
            collective: text("collective")?.into(),
            op: text("op")?.into(),
            dtype: text("dtype")?.into(),
            ranks: number("ranks", text("ranks")?)?,
            count: number("count", text("count")?)?,
            arch: number("arch", text("arch")?)?,
            nvls: number("nvls", text("nvls")?)?,
            min_ctas: number("min_ctas", text("min_ctas")?)?,
            max_ctas: number("max_ctas", text("max_ctas")?)?,
            sym_ctas: number("sym_ctas", text("sym_ctas")?)?,
            sym_kernel: Some(text("sym_kernel")?.into()).filter(|name: &String| !name.is_empty()),
            implemented: false,
            kernel: None,
            blocks: None,
            warps: None,
            est_time_us: None,
        })
    }

    fn answered(self, version: Version) -> Result<Self, Error> {
        let collective = names::collective(&self.collective)?;
        let mut call = Call::new(collective, names::datatype(&self.dtype)?, self.count);
        call.op = names::reduction(&self.op)?;
        let faults = [
            (self.ranks == 0, "`ranks` must be at least 1"),
            (self.count == 0, "`count` must be at least 1"),
            (self.arch < 100, "`arch` is the compute capability times 100, such as 900"),
            (self.nvls > 1, "`nvls` must be 0 or 1"),
            (
                self.min_ctas == 0 || self.max_ctas == 0,
                "`min_ctas` and `max_ctas` must be at least 1",
            ),
            (
                self.count.checked_mul(size::step(&call, self.ranks)).is_none(),
                "the whole buffer's size overflows 64 bits",
            ),
        ];
        if let Some((_, fault)) = faults.into_iter().find(|(applies, _)| *applies) {
            return Err(Error::Usage(fault.into()));
        }
        let mut comm = Communicator::new(version, self.ranks, self.arch);
        (comm.min_ctas, comm.max_ctas, comm.sym_ctas) =
            (self.min_ctas, self.max_ctas, self.sym_ctas);
        comm.nvls = self.nvls == 1;
        comm.allowed = Allowed::from_variable(self.sym_kernel.as_deref().unwrap_or_default());
        let best = symmetric::pick(&call, &comm).ok();
        Ok(Self {
            implemented: symmetric::is_implemented(&call, version),
            kernel: best.map(|best| best.kernel.name()),
            blocks: best.map(|best| best.blocks),
            warps: best.map(|_| WARPS),
            est_time_us: best
                .map(|best| if comm.is_forced() { 0.0 } else { nine_digits(best.time_us) }),
            ..self
        })
    }
}
