import torch
from setuptools import setup
from torch.utils.cpp_extension import BuildExtension, CppExtension, CUDAExtension

if torch.cuda.is_available():
    extension = CUDAExtension(
        "scaled_add._C",
        ["csrc/operator.cc", "csrc/kernel.cu"],
        define_macros=[("WITH_CUDA", None)],
    )
else:
    extension = CppExtension("scaled_add._C", ["csrc/operator.cc"])

setup(
    name="scaled-add",
    version="1.0",
    packages=["scaled_add"],
    install_requires=["torch"],
    ext_modules=[extension],
    cmdclass={"build_ext": BuildExtension},
)
