"""Holds `pick --batch` and the replay against a folder of NCCL's own answers."""

import csv
import gzip
import subprocess
import sys
from pathlib import Path

INPUT_COLUMNS = 11
PICKER_ROWS = 70_000


def run(binary: str, arguments: list[str], stdin: str = "") -> list[str]:
    command = [binary, *arguments, "--format", "csv"]
    done = subprocess.run(command, input=stdin, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        sys.exit(done.stderr)
    return done.stdout.splitlines()


def check_picker(binary: str, folder: Path) -> bool:
    """Nine digits name one f32, so equal text means equal times."""
    matched = 0
    for table in sorted(folder.glob("sym-*.csv.gz")):
        expected = gzip.decompress(table.read_bytes()).decode().splitlines()
        inputs = "".join(",".join(row.split(",")[:INPUT_COLUMNS]) + "\n" for row in expected)
        version = table.name.removeprefix("sym-").removesuffix(".csv.gz")
        actual = run(binary, ["pick", "--batch", "-", "--nccl", version], inputs)
        wrong = [pair for pair in zip(expected, actual, strict=True) if pair[0] != pair[1]]
        for row, answer in wrong[:3]:
            print(f"  expected {row}\n       got {answer}")
        rows = len(expected) - 1
        print(f"{table.name}: {rows - len(wrong)} of {rows} rows match")
        matched += rows - len(wrong)
    return matched == PICKER_ROWS


def check_replay(binary: str, folder: Path) -> bool:
    """A log that lacks something must say so on every row, and still not be contradicted."""
    passed = []
    for log in csv.DictReader((folder / "REPLAY.tsv").read_text().splitlines(), delimiter="\t"):
        table = run(binary, ["parse", str(folder / log["file"]), "--table", "nccl.choices"])
        rows = list(csv.DictReader(table))
        complete = log["assumed"] == "nothing"
        compared = ["algo", "protocol", "channels"] if complete else ["algo", "protocol"]
        good = sum(
            int(row["calls"])
            for row in rows
            if all(row[column] == row[f"model_{column}"] for column in compared)
            and row["model_channels"] in ("", row["channels"])
            and row["model_note"].startswith("missing: ") != complete
        )
        lines = sum(int(row["calls"]) for row in rows)
        print(f"{log['file']}: {good} of {lines} tuning lines", *{r["model_note"] for r in rows})
        passed.append(0 < good == lines and (not complete or lines == int(log["tuning_lines"])))
    return bool(passed) and all(passed)


if __name__ == "__main__":
    checks = [check(sys.argv[1], Path(sys.argv[2])) for check in (check_picker, check_replay)]
    sys.exit(0 if all(checks) else 1)
