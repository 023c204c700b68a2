"""Starts profsift's recorder when the program imports PyTorch, and costs nothing until then."""

from __future__ import annotations

import importlib.machinery
import importlib.util
import os
import sys
from types import ModuleType
from typing import Any


class TorchWatcher:
    """An import finder that lets the others find torch, and acts once that has been run."""

    def __init__(self) -> None:
        self.searching = False

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> Any:
        if name != "torch" or self.searching:
            return None
        self.searching = True
        try:
            spec: Any = importlib.util.find_spec(name)
        finally:
            self.searching = False
        if spec is None or spec.origin is None:
            return spec
        run_module = spec.loader.exec_module

        def run_and_record(module: ModuleType) -> None:
            run_module(module)
            if module.__name__ == "torch" and self in sys.meta_path:
                sys.meta_path.remove(self)
                start_recorder(module)

        spec.loader.exec_module = run_and_record
        return spec


def start_recorder(torch: ModuleType) -> None:
    try:
        # By its path, since the program may have replaced sys.path.
        run_from([HERE], "profsift_recorder").install(torch)
    except Exception as error:
        print(f"profsift: cannot record this PyTorch: {error!r}", file=sys.stderr)


def run_from(folders: list[str], name: str) -> Any:
    spec = importlib.machinery.PathFinder.find_spec(name, folders)
    if spec is None or spec.loader is None:
        return None
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


HERE = os.path.dirname(os.path.abspath(__file__))

if "PROFSIFT_TORCH_FOLDER" in os.environ:
    sys.meta_path.insert(0, TorchWatcher())

# Python runs only the first sitecustomize on its path, and the installation may have its own.
run_from([folder for folder in sys.path if os.path.abspath(folder) != HERE], "sitecustomize")
