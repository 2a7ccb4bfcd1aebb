"""What the mirror holds for each stack that the tests use."""

from __future__ import annotations

from dataclasses import dataclass


@dataclass(frozen=True)
class Stock:
    python: str
    conda: tuple[str, ...] = ()
    # One `pip download` each, so that a project can be held in several versions.
    pip: tuple[str, ...] = ()
    # For a stack that is not an example.
    manifest: str = ""
    # Stacks that must be stocked first.
    after: tuple[str, ...] = ()
    platform: str = "linux-64"


_TOOLS = "pip setuptools wheel"
_TOO_NEW = "--no-deps protobuf numpy h5py gast"
_PYTHON_35 = f"protobuf<3.18 numpy<1.17 {_TOOLS}"


def _one_line(version: str, python: str, caps: str, *conda: str, more: str = "") -> Stock:
    wheels = (f"tensorflow=={version}.* {caps} {_TOOLS}", _TOO_NEW)
    return Stock(python, conda, wheels, f"stack: {{tensorflow: {version}{more}}}")


def _windows(name: str, python: str, wheels: str) -> Stock:
    """Pure wheels and source distributions are those of the Linux example."""
    return Stock(python, pip=(wheels, "protobuf<3.18"), after=(name,), platform="win-64")


def _of_its_day(python: str, pins: str, *more: str) -> Stock:
    """For a file of shared/data/userfiles: what was current at its last commit."""
    wheels = "--no-deps " + pins.replace("=", "==")
    return Stock(python, pip=(_TOOLS, wheels, *more), manifest=f"stack: {{python: {python}}}")


STOCK = {
    "2018-bert": _of_its_day(
        "3.6",
        "tensorflow=1.11.0 numpy=1.15.3 protobuf=3.6.1 absl-py=0.5.0 astor=0.7.1 gast=0.2.0 "
        "grpcio=1.16.0 h5py=2.8.0 keras-applications=1.0.6 keras-preprocessing=1.0.5 "
        "markdown=3.0.1 six=1.11.0 tensorboard=1.11.0 termcolor=1.1.0 werkzeug=0.14.1 "
        "wheel=0.32.2 setuptools=39.1.0 pip=18.1",
        "--no-deps tensorflow==2.0.0",
    ),
    "2016-lasagne": _of_its_day(
        "3.5",
        "theano=0.8.0 numpy=1.10.4 scipy=0.17.0 six=1.10.0 mock=1.3.0 pbr=1.8.1 numpydoc=0.6.0 "
        "pep8=1.6.2 pytest=2.9.1 py=1.4.31 pytest-cov=2.2.1 coverage=4.0.3 pytest-pep8=1.0.6 "
        "pytest-cache=1.0 execnet=1.4.1 apipkg=1.4 jinja2=2.7.3 markupsafe=0.23 sphinx=1.2.3 "
        "pygments=2.1.3 docutils=0.12 sphinx-rtd-theme=0.1.7 pip=8.1.1 setuptools=20.3.1",
        # These show that the releases were out before their wheels for Linux.
        "--no-deps --only-binary=:all: --platform=macosx_10_9_x86_64 numpy==1.10.4 scipy==0.17.0",
    ),
    "2017-dog-project-pip": _of_its_day(
        "3.6",
        "h5py=2.6.0 matplotlib=2.0.0 numpy=1.12.0 scipy=0.18.1 tqdm=4.11.2 "
        "keras=2.0.2 scikit-learn=0.18.1 pillow=4.0.0 ipykernel=4.6.1 tensorflow-gpu=1.0.0 "
        "tensorflow=1.0.0 six=1.11.0 cycler=0.10.0 pyparsing=2.2.0 python-dateutil=2.6.1 "
        "pytz=2017.3 theano=1.0.0 pyyaml=3.12 olefile=0.44 ipython=6.2.1 tornado=4.5.2 "
        "traitlets=4.3.2 jupyter-client=5.1.0 jupyter-core=4.4.0 pyzmq=16.0.3 decorator=4.1.2 "
        "ipython-genutils=0.2.0 jedi=0.11.0 parso=0.1.0 pexpect=4.3.0 ptyprocess=0.5.2 "
        "pickleshare=0.7.4 prompt-toolkit=1.0.15 wcwidth=0.1.7 pygments=2.2.0 "
        "backports-abc=0.5 singledispatch=3.4.0.3 certifi=2017.11.5 "
        "simplegeneric=0.8.1  protobuf=3.5.0.post1 wheel=0.30.0 setuptools=38.2.3 pip=9.0.1",
    ),
    "tf13": Stock(
        "3.5",
        pip=(
            "tensorflow==1.3.0 keras==2.1.3 protobuf<3.18 numpy<1.17 pip setuptools wheel",
            "--no-deps protobuf numpy keras==2.4.3 tensorflow==1.4.1",
            "--no-deps keras==2.0.8",
        ),
    ),
    "tf115-cuda10": Stock(
        "3.7",
        conda=("cudatoolkit=10.0", "cudnn=7.6"),
        pip=("tensorflow-gpu==1.15.5 protobuf<3.21 h5py<3 pip setuptools wheel", _TOO_NEW),
    ),
    "python313": Stock("3.13", pip=(_TOOLS,), manifest="stack: {python: 3.13}"),
    **{
        f"python3.{minor}": Stock(f"3.{minor}", manifest=f"conda: [python=3.{minor}]")
        for minor in range(6, 14)
    },
    # Only the records: each test fetches the files that its own plan has.
    **{
        f"compilers-{name}": Stock(
            "3.11",
            (*specs.split(), "libxcrypt", "libstdcxx-ng", "make", "ninja"),
            manifest="conda: [python=3.11]",
        )
        for name, specs in {
            "11": "gxx_linux-64=11 sysroot_linux-64=2.28",
            "12.1": "cuda-nvcc=12.1 cuda-cuobjdump",
            "12.8": "cuda-nvcc=12.8 gxx_linux-64=13 cuda-cuobjdump",
            "13": "cuda-nvcc=13.2 gxx_linux-64=13",
            "others": "cmake<4 pkg-config rust gfortran_linux-64=13 zlib",
        }.items()
    },
    "onnxruntime-cuda": Stock(
        "3.10",
        ("cudatoolkit=11.8", "cudnn=8"),
        manifest="stack: {python: 3.10, cuda: 11.8, cudnn: 8}",
        pip=("pip",),
        after=("cuda12.1",),
    ),
    "cuda12.1": Stock(
        "3.10",
        (
            "cuda-cudart=12.1",
            "libcublas",
            "libcufft",
            "libcurand",
            "libcusolver",
            "libcusparse",
            "cudnn=9",
        ),
        manifest="conda: [cuda-cudart=12.1]",
    ),
    "libgl": Stock("3.9", ("libgl", "libglib"), manifest="conda: [python=3.9, libgl, libglib]"),
    "pytorch": Stock("3.13", pip=("torch numpy pip",)),
    "tensorflow": Stock("3.13", pip=("tensorflow[and-cuda] numpy<2.6 setuptools<82 pip", _TOO_NEW)),
    "transformers": Stock(
        "3.13",
        pip=("transformers cowsay",),
        manifest="stack: {pytorch: '*'}\npip: [transformers]",
        after=("pytorch",),
    ),
    "jax": Stock("3.13", pip=("jax[cuda13] pip",)),
    "science": Stock(
        "3.12",
        conda=("numpy", "scipy", "pandas", "notebook"),
        pip=("patsy pip", "--no-deps patsy==1.0.0"),
    ),
    "science-patsy": Stock(
        "3.12",
        ("patsy",),
        manifest="conda: [python=3.12, numpy, scipy, pandas, notebook, patsy]",
        after=("science",),
    ),
    "tf13-keras": Stock(
        "3.5", pip=(f"tensorflow-gpu==1.3.0 scipy==0.19.1 {_PYTHON_35}",), after=("tf13",)
    ),
    "tf12-tflearn": Stock(
        "3.5",
        pip=(
            f"tensorflow-gpu==1.2.1 tensorflow==1.2.1 tflearn==0.3.2 {_PYTHON_35}",
            "--no-deps tflearn",
        ),
    ),
    "tf13-jupyter": Stock(
        "3.6",
        pip=(
            f"tensorflow-gpu==1.3.0 notebook jedi<0.18 numpy<1.17 {_TOOLS}",
            "--no-deps bleach nbconvert html5lib jedi",
        ),
    ),
    "tf17-keras": Stock(
        "3.5.4",
        pip=(f"tensorflow-gpu==1.7.1 keras==2.2.4 h5py<3 gast==0.2.2 {_PYTHON_35}",),
        after=("tf13",),
    ),
    "tf012-spyder": Stock(
        "3.5", pip=(f"tensorflow-gpu==0.12.1 spyder<4 {_PYTHON_35}", "win-unicode-console")
    ),
    "windows/tf13-keras": _windows(
        "tf13-keras", "3.5", "tensorflow-gpu==1.3.0 numpy<1.17 scipy pyyaml"
    ),
    "windows/tf12-tflearn": _windows(
        "tf12-tflearn", "3.5", "tensorflow-gpu==1.2.1 numpy<1.17 pillow"
    ),
    "windows/tf13-jupyter": _windows(
        "tf13-jupyter",
        "3.6",
        "tensorflow-gpu==1.3.0 numpy<1.17 protobuf colorama pywin32 pywinpty pyzmq tornado "
        "markupsafe cffi argon2-cffi-bindings pyrsistent",
    ),
    "windows/tf17-keras": _windows(
        "tf17-keras", "3.5", "tensorflow-gpu==1.7.1 numpy<1.17 scipy h5py<3 grpcio pyyaml"
    ),
    "windows/tf012-spyder": _windows(
        "tf012-spyder",
        "3.5",
        "tensorflow-gpu==0.12.1 numpy<1.17 pyqt5<5.13 pyqt5-sip<13 pyqtwebengine<5.13 pyzmq psutil "
        "tornado markupsafe colorama pywin32 pywin32-ctypes paramiko bcrypt "
        "pynacl cryptography cffi typed-ast<1.5 lazy-object-proxy==1.4.3",
    ),
    "windows-tf13": Stock(
        "3.5",
        pip=("tensorflow==1.3.0 numpy<1.17 scipy pyyaml", "protobuf<3.18"),
        manifest="stack: {tensorflow: 1.3, python: 3.5}\npip: [keras]\n",
        after=("tf13",),
        platform="win-64",
    ),
    "windows-python": Stock(
        "3.9",
        (
            "bzip2",
            "ca-certificates",
            "libffi",
            "libsqlite",
            "libzlib",
            "liblzma",
            "libexpat",
            "openssl",
            "tk",
            "tzdata",
            "vcomp14",
            "xz",
        ),
        ("pip numpy<1.22 setuptools wheel",),
        "stack: {python: 3.9}\npip: [numpy]\n",
        platform="win-64",
    ),
    "arm-numpy": Stock(
        "3.12",
        pip=("numpy pip",),
        manifest="stack: {python: 3.12}\npip: [numpy]\n"
        "target: {platform: linux-aarch64, gpu: none}\n",
        platform="linux-aarch64",
    ),
    "arm-pytorch": Stock(
        "3.12",
        pip=("torch pip", "--no-deps torch==2.10.0"),
        manifest='stack: {pytorch: "*"}\ntarget: {platform: linux-aarch64, gpu: GH200}\n',
        after=("arm-numpy",),
        platform="linux-aarch64",
    ),
    "tf1.13": _one_line("1.13", "3.7", "protobuf<3.21 numpy<1.17 h5py<3 gast==0.2.2"),
    "tf1.15": _one_line("1.15", "3.7", "protobuf<3.21 h5py<3"),
    "tf2.4": _one_line("2.4", "3.8", "protobuf<3.21"),
    "tf2.10": _one_line("2.10", "3.10", "numpy<2 setuptools<82"),
    "tf2.11-cuda": _one_line(
        "2.11",
        "3.10",
        "numpy<2 setuptools<82 nvidia-cuda-nvcc-cu11",
        "cudatoolkit=11.2",
        "cudnn=8",
        more=", cuda: 11.2",
    ),
    "cuda9.2": Stock(
        "3.7", ("cudatoolkit=9.2", "cudnn=7"), manifest="stack: {cuda: 9.2, cudnn: 7}"
    ),
    "nvcc": Stock(
        "3.12", ("cuda-nvcc=12.4",), manifest="stack: {cuda: {version: 12.4, components: [nvcc]}}"
    ),
    "conda-tf13": Stock(
        "3.5",
        ("tensorflow=1.3", "libgfortran=3"),
        manifest="conda: [python=3.5, tensorflow=1.3, libgfortran=3]",
    ),
}
