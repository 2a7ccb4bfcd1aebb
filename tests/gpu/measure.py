"""Times the probe beside PyTorch and beside cuBLAS itself, on this Python's CUDA libraries.
Then it times a cold install of PyTorch, beside uv if that is on the PATH.

With the `lib` folder of a CUDA 10.0 as its argument, it also says what the probe makes of that.
"""

from __future__ import annotations

import ctypes
import os
import shutil
import subprocess
import sys
import sysconfig
import tempfile
import time
from pathlib import Path

from tests.gpu import local_mirror

TFPROV = Path(__file__).resolve().parents[2] / "build" / "tfprov"
SIZE = 10_000
PYTORCH = """
import torch
a = torch.ones(1, 1, 64, 64, device="cuda")
print(torch.mm(a[0, 0], a[0, 0]).sum().item(), torch.nn.functional.conv2d(a, a).item())
"""


def find_libraries(folder: Path, names: tuple[str, ...]) -> list[str]:
    return [str(next(folder.glob(f"**/lib{name}.so.*"))) for name in names]


def best_seconds(command: list[str]) -> tuple[float, str]:
    runs = []
    for _ in range(3):
        start = time.perf_counter()
        output = subprocess.check_output(command, text=True)
        runs.append((time.perf_counter() - start, output))
    return min(runs)


def cublas_directly(cudart: str, cublas: str, size: int) -> float:
    """TFLOP/s."""
    runtime, blas = ctypes.CDLL(cudart), ctypes.CDLL(cublas)
    handle, a, b, c = (ctypes.c_void_p() for _ in range(4))
    # Like the probe's, the factors are small whole numbers: a GPU runs zeros faster.
    values = (ctypes.c_float * 1021)(*(i * 7 % 17 - 8 for i in range(1021)))
    data = (bytes(values) * (size * size // 1021 + 1))[: 4 * size * size]
    for matrix in (a, b, c):
        assert runtime.cudaMalloc(ctypes.byref(matrix), ctypes.c_size_t(len(data))) == 0
        assert runtime.cudaMemcpy(matrix, data, ctypes.c_size_t(len(data)), 1) == 0
    assert blas.cublasCreate_v2(ctypes.byref(handle)) == 0
    one, zero = ctypes.byref(ctypes.c_float(1)), ctypes.byref(ctypes.c_float(0))
    times = []
    for _ in range(5):
        start = time.perf_counter()
        assert (
            blas.cublasSgemm_v2(
                handle, 0, 0, size, size, size, one, a, size, b, size, zero, c, size
            )
            == 0
        )
        assert runtime.cudaDeviceSynchronize() == 0
        times.append(time.perf_counter() - start)
    return 2e-12 * size**3 / min(times)


def time_cold_installs() -> None:
    """From local files, with an empty cache each time. tfprov flushes to disk, and uv does not."""
    variables = os.environ | local_mirror.variables()
    python = Path(sys.executable).resolve()
    commands = {
        "tfprov": f"{TFPROV} apply --no-verify stack.yaml",
        "tfprov with its checks": f"{TFPROV} apply stack.yaml",
        "uv": f"uv pip install --no-config --python {python} --cache-dir cache --target site "
        f"--index-url {variables['TFPROV_PYPI_INDEX']} torch numpy pip",
    }
    for name, command in commands.items():
        if not shutil.which(command.split()[0]):
            print(f"Cold install, {name}: skipped, since it is not installed.")
            continue
        seconds = []
        for _ in range(3):
            with tempfile.TemporaryDirectory() as folder:
                Path(folder, "stack.yaml").write_text('stack: {pytorch: "*"}\npip: [numpy]')
                own = variables | {"TFPROV_HOME": f"{folder}/home"}
                os.sync()
                start = time.perf_counter()
                subprocess.run(
                    command.split(), cwd=folder, env=own, check=True, capture_output=True
                )
                seconds.append(time.perf_counter() - start)
        print(f"Cold install on {os.cpu_count()} cores, {name}: {sorted(seconds)[1]:.1f} s.")


def main() -> None:
    files = find_libraries(
        Path(sysconfig.get_path("purelib"), "nvidia"), ("cudart", "cublas", "cudnn")
    )
    ours, said = best_seconds([str(TFPROV), "probe", "check", *files])
    print(*(line for line in said.splitlines() if not line.startswith("starting")), sep="\n")
    theirs, _ = best_seconds([sys.executable, "-c", PYTORCH])
    print(
        f"The probe: {ours:.2f} s. PyTorch: {theirs:.2f} s. "
        f"Ratio {ours / theirs:.2f}; goal 0.5 or less."
    )

    timed = subprocess.check_output([TFPROV, "probe", str(SIZE), *files], text=True)
    probe = float(timed.split("passed\t")[1].split("\t")[1].split()[0])
    direct = cublas_directly(files[0], files[1], SIZE)
    print(
        f"The probe: {probe:.3g} TFLOP/s. cuBLAS: {direct:.3g}. "
        f"Ratio {probe / direct:.3f}; goal 0.95 to 1.05."
    )

    time_cold_installs()

    if not sys.argv[1:]:
        print("CUDA 10.0: skipped, since no folder of it was given.")
        return
    old = find_libraries(Path(sys.argv[1]), ("cudart", "cublas"))
    result = subprocess.run(
        [TFPROV, "probe", "check", *old, ""], capture_output=True, text=True, check=False
    )
    print(
        f"CUDA 10.0 (exit status {result.returncode}):", *result.stdout.splitlines()[-4:], sep="\n"
    )


if __name__ == "__main__":
    main()
