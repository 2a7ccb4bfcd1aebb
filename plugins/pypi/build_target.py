"""Has PyTorch answer a build script for the target, and not for the machine that builds.

Many scripts compile their kernels only if `torch.cuda.is_available()`, and ask it for the
architecture too. Runs on every Python from 2.7 on, hence the type comments.
"""

import os
import sys

MYPY = False
if MYPY:
    from typing import Any  # noqa: F401


class Properties(object):
    def __init__(self, capability):
        # type: (str) -> None
        self.major, self.minor = (int(part) for part in capability.split("+")[0].split("."))
        self.name = "GPU of compute capability " + capability


def answer_for(cuda, gpus):
    # type: (Any, list[str]) -> None
    devices = [Properties(capability) for capability in gpus]

    def device(index=None):
        # type: (Any) -> Properties
        return devices[index if isinstance(index, int) else 0]

    cuda.is_available = lambda: True
    cuda.device_count = lambda: len(devices)
    cuda.current_device = lambda: 0
    cuda.get_device_properties = device
    cuda.get_device_name = lambda index=None: device(index).name
    cuda.get_device_capability = lambda index=None: (device(index).major, device(index).minor)


class Watcher(object):
    """An import hook that changes two of PyTorch's modules, once each has been imported."""

    def __init__(self, gpus):
        # type: (list[str]) -> None
        self.gpus = gpus

    def change(self, module):
        # type: (Any) -> None
        if module.__name__ == "torch" and self.gpus and hasattr(module, "cuda"):
            answer_for(module.cuda, self.gpus)
        if module.__name__ != "torch" and "CUDA_HOME" not in os.environ:
            module.CUDA_HOME = None  # It has found the machine's own, in its usual place.

    def find_spec(self, name, path=None, target=None):
        # type: (str, Any, Any) -> Any
        if name not in ("torch", "torch.utils.cpp_extension"):
            return None
        from importlib.machinery import PathFinder

        spec = PathFinder.find_spec(name, path)  # type: Any
        if spec and spec.loader:
            execute = spec.loader.exec_module

            def execute_and_change(module):
                # type: (Any) -> None
                execute(module)
                self.change(module)

            spec.loader.exec_module = execute_and_change
        return spec


def stand_in_for_the_target(gpus):
    # type: (list[str]) -> None
    if sys.version_info >= (3, 5):
        sys.meta_path.insert(0, Watcher(gpus))
