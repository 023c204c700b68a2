"""Holds `ops.kernels` against PyProf's own CSV, row by row.

Where PyProf is wrong, the right value is worked out here from PyProf's own Params column.

usage: check_pyprof.py PROFSIFT FOLDER
"""

import ast
import csv
import math
import re
import subprocess
import sys
from collections import Counter
from pathlib import Path

import numpy as np

Row = dict[str, str]
Cost = tuple[int | None, int | None]

SAME = {
    "Idx": "index",
    "SeqId": "seq",
    "AltSeqId": "altseq",
    "Layer": "layer",
    "Direction": "direction",
    "Sub": "sub",
    "Module": "module",
    "Op": "op",
    "Kernel": "kernel",
    "Sil(ns)": "duration_ns",
}


def param(row: Row, name: str) -> str:
    found = re.search(rf"\b{name}=(\[.*?\]|\(.*?\)|\d+)", row["Params"])
    assert found, f"no {name} in {row['Params']}"
    return found[1]


def size(row: Row, name: str) -> int:
    return int(np.prod(ast.literal_eval(param(row, name))))


def expected(row: Row, op_class: str) -> tuple[str, Cost]:
    """The correction that applies, if any, and the cost."""
    flops, moved = int(float(row["FLOPs"])), int(float(row["Bytes"]))
    width = 2 if "fp16" in row["Params"] else 4
    op = row["Op"]
    # PyProf ends the Params of an operator that it has no class for with a list of types.
    if row["Params"] == "na=na," or row["Params"].endswith("]"):
        return "unknown is empty", (None, None)
    if op == "linear":
        m, n, k = (size(row, name) for name in "MNK")
        return "linear bytes", (flops, width * (m * n + m * k + n * k))
    if op in ("matmul", "__matmul__"):
        results = flops // 2 // ast.literal_eval(param(row, "A"))[-1]
        return "matmul bytes", (flops, width * (size(row, "A") + size(row, "B") + results))
    if op_class == "pointwise" and op != "bias":
        results = math.prod(np.broadcast_shapes(*ast.literal_eval(param(row, "T"))))
        return "pointwise FLOPs", (results * (2 if op.startswith("addc") else 1), moved)
    if op == "reshape":
        return "reshape copies", (flops, 2 * width * size(row, "T"))
    if op == "gather":
        # The reference's index has the shape of its source.
        return "gather reads its index", (flops, moved + 8 * size(row, "T"))
    return "as PyProf", (flops, moved)


def main() -> int:
    profsift, folder = sys.argv[1:]
    outcomes: Counter[str] = Counter()
    for reference in sorted(Path(folder).glob("*.pyprof.csv")):
        records = reference.with_name(reference.name.replace(".pyprof.csv", ".dict"))
        command = [profsift, "parse", str(records), "--table", "ops.kernels", "--format", "csv"]
        rows = csv.DictReader(subprocess.check_output(command, text=True).splitlines())
        with reference.open() as lines:
            for theirs, ours in zip(csv.DictReader(lines), rows, strict=True):
                outcome, cost = expected(theirs, ours["class"])
                wanted = {own: theirs[name].strip("-") for name, own in SAME.items()}
                wanted["flops"], wanted["bytes"] = ("" if n is None else str(n) for n in cost)
                if theirs["TC"] in ("0", "1"):
                    wanted["tensor_core"] = theirs["TC"]
                wrong = {
                    own: (ours[own], want) for own, want in wanted.items() if ours[own] != want
                }
                if wrong:
                    print(f"{records}:{ours['line']}: {theirs['Op']}: (got, wanted) {wrong}")
                outcomes["WRONG" if wrong else outcome] += 1
    print(f"PyProf: {outcomes.total()} rows: {dict(outcomes.most_common())}")
    return int("WRONG" in outcomes or not outcomes)


if __name__ == "__main__":
    sys.exit(main())
