"""Failures that users have reported, with their manifests unchanged, on real packages."""

import shutil
import subprocess

import pytest

from tests.mirror.dated import DatedPool, dated_root
from tests.mirror.fill import fill
from tests.mirror.server import serve
from tests.program import TFPROV, User, statuses, versions

CPU = "target: {gpu: none}\n"


@pytest.fixture
def pool():
    if not shutil.which("micromamba"):
        pytest.skip("filling the mirror needs micromamba")
    return DatedPool(*(f"3.{minor}" for minor in range(7, 14)))


@pytest.fixture
def user(pool, tmp_path):
    class Reporter(User):
        def start(self, *arguments, **options):
            pool.publish_changes()
            return super().start(*arguments, **options)

    with serve(pool.root, "rich") as server:
        yield Reporter(tmp_path, server.variables)
    shutil.rmtree(tmp_path)


@pytest.mark.parametrize("prefer", ["", "prefer: newest"])
def test_f33_diffusers_gets_a_hub_of_its_time(pool, user, prefer):
    pool.stock_with_its_time("diffusers", "0.22.1", "3.10")
    report = user.apply(CPU + f"stack: {{python: 3.10}}\npip: [diffusers==0.22.1]\n{prefer}")
    assert versions(report)["huggingface-hub"].startswith("0.18.")
    assert [lesson["package"] for lesson in report["lessons"]] == ["huggingface-hub"] * bool(prefer)
    user.python("from diffusers import DiffusionPipeline")


def test_f34_pytorchs_tensorboard_gets_six_and_an_earlier_pillow(pool, user):
    pool.stock_with_its_time("torchvision", "0.13.1", "3.8", "tensorboard")
    pool.stock("tensorboard", "3.8", "--exclude-newer=2023-09-27")
    user.apply(
        CPU + "stack: {python: 3.8, pytorch: 1.12.1}\npip: [torchvision==0.13.1, tensorboard]"
    )
    user.python(
        "import torch; from torch.utils.tensorboard import SummaryWriter\n"
        "SummaryWriter().add_image('a', torch.rand(3, 8, 8))"
    )


def test_f36_one_project_owns_cv2(pool, user):
    pool.stock("opencv-python==4.1.2.30 albumentations pip", "3.7", "--exclude-newer=2022-06-05")
    pool.stock_with_its_time("opencv-python", "4.1.2.30", "3.7")
    manifest = "stack: {python: 3.7}\npip: [opencv-python==4.1.2.30, albumentations]\n"
    found = versions(user.apply(CPU + manifest + "as_of: 2022-06-05"))
    assert [name for name in found if "opencv" in name] == ["opencv-python"]
    assert user.python("import albumentations, cv2; print(cv2.__version__)") == "4.1.2"


def test_f37_opencv_gets_libgl_where_the_machine_has_none(pool, user):
    fill(dated_root(), "libgl")
    pool.records = DatedPool().records
    pool.stock("opencv-python pip", "3.9")
    hide = (
        f"folder=/usr/lib/x86_64-linux-gnu top={user.root}/top && mkdir -p $top && "
        "mount -t tmpfs none $top && mkdir $top/files $top/work && mount -t overlay none "
        "-o lowerdir=$folder,upperdir=$top/files,workdir=$top/work,userxattr $folder && "
        'rm -f $folder/libGL.so* $folder/libg*-2.0.so* && exec "$@"'
    )
    start = ["-Urm", "sh", "-c", hide, "sh"]
    if subprocess.run(["unshare", *start, "true"], check=False).returncode != 0:
        pytest.skip("hiding the machine's libGL needs user namespaces")
    user.write(CPU + "stack: {python: 3.9}\npip: [opencv-python]")
    result = user.tfprov(*start, TFPROV, "apply", program="unshare")
    assert "Trying libgl" in result.stderr
    user.tfprov(*start, TFPROV, "run", "--", "python", "-c", "import cv2", program="unshare")


def test_f38_sklearn_is_scikit_learn(pool, user):
    pool.stock("numpy scikit-learn pip", "3.13")
    user.tfprov("init", "--from", user.write("numpy\nsklearn\n", "requirements.txt"))
    assert statuses(user.json("apply", "--gpu", "none"))["import scikit-learn"] == "passed"
    user.python("import sklearn")


def test_f39_onnx_runtime_gets_the_cuda_that_it_is_built_for(pool, user):
    fill(dated_root(), "onnxruntime-cuda")
    pool.records = DatedPool().records
    pool.stock_with_its_time("onnxruntime-gpu", "1.18.0", "3.10")
    pool.stock("onnxruntime-gpu==1.19.2", "3.10")
    rest = "pip: [onnxruntime-gpu==1.18.0]\ntarget: {gpu: RTX 3090}\n"
    error = user.fails(3, "stack: {python: 3.10, cuda: 12.1}\n" + rest)
    assert "onnxruntime-gpu (stack.yaml:2) to 1." in error

    report = user.apply("stack: {python: 3.10}\n" + rest)
    assert report["stack"]["cuda"].startswith("11.")
    assert statuses(report)["libraries"] == statuses(report)["import onnxruntime"] == "passed"
    provider = next(user.prefix().glob("lib/*/*/onnxruntime/capi/*providers_cuda.so"))
    assert "not found" not in user.run("ldd", provider)


def test_f41_an_open_python_is_one_with_a_wheel_of_tokenizers(pool, user):
    pool.stock_with_its_time("transformers", "4.30.2", "3.11")
    pool.stock("tokenizers==0.13.3 pip", "3.13", "--no-deps")
    pool.stock("transformers pip", "3.13")
    report = user.apply(CPU + "pip: [transformers==4.30.2]")
    assert report["stack"]["python"].startswith("3.11.")
    user.python("import tokenizers")
