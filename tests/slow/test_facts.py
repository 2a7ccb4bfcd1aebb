"""The catalog's builds, against the machine code and metadata of the real wheels."""

import re

import pytest

from tests.program import User
from tests.slow.wheels import findings

# By project and platform, then the Python to ask for.
WHEELS = {
    ("tensorflow-gpu", "linux-64"): {
        "3.5": "0.12.1 1.0.1 1.1.0 1.2.1 1.3.0 1.4.1 1.5.1 1.6.0 1.7.1 1.8.0 "
        "1.9.0 1.10.1 1.11.0 1.12.0 1.12.2 1.12.3",
        "3.7": "1.13.2 1.14.0 1.15.5 2.0.4",
    },
    ("tensorflow", "linux-64"): {
        "3.7": "2.1.4 2.2.3 2.3.4 2.4.4 2.5.3",
        "3.9": "2.6.5 2.7.4 2.8.4 2.9.3 2.10.1 2.11.1 2.12.1 2.13.1 2.14.1 2.15.1",
        "3.12": "2.16.2 2.17.1 2.18.1 2.19.1 2.20.0 2.21.0 2.22.1",
    },
    ("tensorflow-gpu", "win-64"): {
        "3.5": "0.12.1 1.2.1 1.3.0 1.4.0 1.5.1 1.7.1 1.8.0 1.10.0 1.11.0 1.12.0",
        "3.7": "1.15.5",
    },
    ("tensorflow", "win-64"): {"3.7": "2.3.4 2.4.4 2.10.1"},
    ("torch", "linux-64"): {
        "3.7": "1.0.1 1.1.0 1.2.0 1.3.1 1.4.0 1.5.1 1.6.0 1.7.1 1.8.1 "
        "1.9.1 1.10.2 1.11.0 1.12.1 1.13.1",
        "3.11": "2.0.1 2.1.2 2.2.2 2.3.1 2.4.1 2.5.1 2.6.0 2.7.1 2.8.0 "
        "2.9.1 2.10.0 2.11.0 2.12.1 2.13.0 2.14.1 2.15.0 2.16.0",
    },
    ("jax-cuda12-plugin", "linux-64"): {
        "3.12": "0.4.23 0.4.25 0.4.28 0.4.30 0.4.38 0.5.3 0.6.2 0.7.2 0.10.2 0.12.1"
    },
    ("jax-cuda13-plugin", "linux-64"): {"3.13": "0.7.2 0.12.2"},
    ("onnxruntime-gpu", "linux-64"): {
        "3.11": "1.15.1 1.16.3 1.17.1 1.18.1 1.19.2 1.20.2 1.21.1 1.22.0 1.24.4 1.26.0",
        "3.12": "1.27.0 1.28.0 1.29.0 1.31.1 1.32.0",
    },
    ("cupy-cuda11x", "linux-64"): {"3.11": "13.6.0"},
    ("cupy-cuda12x", "linux-64"): {"3.12": "14.3.0"},
    ("cupy-cuda13x", "linux-64"): {"3.12": "14.3.0"},
    ("vllm", "linux-64"): {
        "3.11": "0.4.3 0.6.6.post1 0.8.5.post1",
        "3.12": "0.9.2 0.11.2 0.15.1 0.19.1 0.20.2 0.28.0 0.36.0",
    },
    ("torch", "linux-aarch64"): {"3.12": "2.11.0 2.12.1 2.13.0 2.14.1 2.15.0 2.16.0"},
    ("jax-cuda12-plugin", "linux-aarch64"): {"3.12": "0.4.30 0.6.2 0.12.1"},
    ("jax-cuda13-plugin", "linux-aarch64"): {"3.13": "0.7.2 0.12.2"},
}


def numbers(text):
    return tuple(map(int, re.findall(r"\d+", text)))


def covers(release, version):
    low, high = (numbers(bound) for bound in (release.split(",") * 2)[:2])
    return low <= numbers(version)[: len(low)] <= high


@pytest.mark.parametrize(
    ("project", "platform", "python", "version"),
    [
        (*key, python, v)
        for key, by_python in WHEELS.items()
        for python, text in by_python.items()
        for v in text.split()
    ],
)
def test_a_build_is_as_the_catalog_says(tmp_path, project, platform, python, version):
    component = {"torch": "pytorch"}.get(project, project.split("-")[0])
    [known] = User(tmp_path).json("search", component, "--gpu", "none", "--platform", platform)[
        "components"
    ]
    [build] = [
        b
        for b in known["builds"]
        if covers(b["release"], version) and not b["label"] and b["package"] in ("", project)
    ]
    found = findings(project, version, python, platform)

    def capabilities(kind):
        """A handful of entries is a special kernel, not the framework."""
        # vLLM has hundreds of kernels that are for one GPU alone.
        few = max(found["code"].values()) / (30 if project == "vllm" else 12)
        return {
            f"{k.split('_')[1][:-1]}.{k[-1]}"
            for k, n in found["code"].items()
            if k.startswith(kind) and n > few
        }

    claimed, real = set(build["kernels"]), capabilities("sm")
    assert claimed <= real
    # PyTorch's libraries hold NVIDIA's and others' kernels too, for more GPUs than its own.
    assert project == "torch" or {numbers(c)[0] for c in real - claimed - {"8.7"}} <= {10, 11}
    if project not in ("torch", "vllm") or build["ptx"]:
        assert build["ptx"] == min(capabilities("compute"), key=numbers, default="")

    notes = "\n".join(found["notes"] + found["libraries"])
    stated = re.search(
        r"(?:^cuda\b.*= '|cuda_version', '(?!64_)|cuda-runtime\S*? ?\(?[=>~]=|cudart\.so\.)"
        r"(\d+(?:\.\d+)?)",
        notes,
        re.MULTILINE,
    )
    if stated:
        shared = min(len(numbers(stated[1])), len(numbers(build["cuda"])))
        assert numbers(stated[1])[:shared] == numbers(build["cuda"])[:shared]
    if build["cudnn"] and (cudnn := re.search(r"cudnn(?:\.so\.|64_)(\d)", notes)):
        assert cudnn[1] == build["cudnn"][0]
