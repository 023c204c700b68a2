"""Records small models with CPU PyTorch, and holds profsift's FLOPs against flop_counter's.

usage: check_torch_flops.py PROFSIFT
"""

import csv
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch
from torch import nn
from torch.nn.attention import SDPBackend, sdpa_kernel
from torch.profiler import ProfilerActivity, profile
from torch.utils import flop_counter

Step = Callable[[], None]
aten = torch.ops.aten


def training(model: nn.Module, *shape: int) -> Step:
    batch = torch.randn(shape)
    return lambda: model(batch).square().mean().backward()


def convnet() -> Step:
    return training(
        nn.Sequential(
            nn.Conv2d(3, 8, 3, stride=2, padding=1),
            nn.BatchNorm2d(8),
            nn.ReLU(),
            nn.Conv2d(8, 12, (3, 1), dilation=2, bias=False),
            nn.MaxPool2d(2),
            nn.ConvTranspose2d(12, 6, 3, stride=2, padding=1, output_padding=1),
            nn.Flatten(2),
            nn.Conv1d(6, 4, 5, stride=3),
            nn.AdaptiveAvgPool1d(4),
            nn.Flatten(),
            nn.Linear(16, 10),
        ),
        *(4, 3, 33, 29),
    )


def grouped_inference() -> Step:
    """Forward only: flop_counter forgets the groups in a weight's gradient."""
    model = nn.Sequential(nn.Conv3d(8, 8, 3, groups=8), nn.ConvTranspose3d(8, 4, 2, groups=2))
    batch = torch.randn(2, 8, 5, 6, 7)
    return lambda: model(batch)


def transformer(backend: SDPBackend) -> Step:
    step = training(nn.TransformerEncoderLayer(64, 4, 96, 0.0, "gelu", batch_first=True), 3, 20, 64)

    def run() -> None:
        with sdpa_kernel(backend):
            step()

    return run


def fused_forward(*shapes: Any, **_: Any) -> int:
    return int(flop_counter.sdpa_flop_count(*shapes[:3]))


def fused_backward(*shapes: Any, **_: Any) -> int:
    return int(flop_counter.sdpa_backward_flop_count(*shapes[:4]))


def counted(step: Step) -> Counter[str]:
    # flop_counter has the formulas for fused attention, but lists only the GPU's operators.
    fused = {
        aten._scaled_dot_product_flash_attention_for_cpu: fused_forward,
        aten._scaled_dot_product_flash_attention_for_cpu_backward: fused_backward,
    }
    with flop_counter.FlopCounterMode(display=False, custom_mapping=fused) as counter:
        step()
    counts = counter.get_flop_counts()["Global"]
    return Counter({str(op).replace(".", "::"): flops for op, flops in counts.items()})


def reported(step: Step, profsift: str) -> Counter[str]:
    with profile(
        activities=[ProfilerActivity.CPU], record_shapes=True, with_stack=True
    ) as profiler:
        step()
    with tempfile.TemporaryDirectory() as folder:
        trace = str(Path(folder, "trace.json"))
        profiler.export_chrome_trace(trace)
        command = [profsift, "parse", trace, "--strict", "--table", "ops.cpu", "--format", "csv"]
        table = subprocess.check_output(command, text=True)
    flops: Counter[str] = Counter()
    for row in csv.DictReader(table.splitlines()):
        if row["class"] in ("gemm", "conv", "attention") and row["flops"]:
            flops[row["op"]] += int(row["flops"])
    return flops


def main() -> int:
    cases = {
        "convolutional net": (convnet(), "aten::convolution_backward"),
        "grouped convolutions": (grouped_inference(), "aten::convolution"),
        "transformer, plain attention": (transformer(SDPBackend.MATH), "aten::bmm"),
        "transformer, fused attention": (
            transformer(SDPBackend.FLASH_ATTENTION),
            "aten::_scaled_dot_product_flash_attention_for_cpu_backward",
        ),
    }
    failures = 0
    for name, (step, telling_op) in cases.items():
        theirs, ours = counted(step), reported(step, sys.argv[1])
        agrees = ours == theirs and theirs[telling_op] > 0
        print(f"{name}: {'agrees on' if agrees else f'WRONG: {dict(ours)} for'} {dict(theirs)}")
        failures += not agrees
    return int(failures > 0)


if __name__ == "__main__":
    sys.exit(main())
