# What `init --from` knows of other tools' files. Names are patterns, with `-` for `_` and `.`.
catalog: 1

imports:
  starter: [pytorch]  # With no file to go by.
  # From a package to the entry of `stack` that stands for it. Of two, the earlier gives the version.
  lifted:
    python: [python]
    tensorflow: [tensorflow-gpu, tensorflow, tensorflow-cpu, tensorflow-base]
    pytorch: [torch, pytorch, pytorch-gpu, pytorch-cpu]
    jax: [jax]
    keras: [keras, keras-gpu, keras-base]
    tflearn: [tflearn]
    cuda: [pytorch-cuda, cudatoolkit, cuda-version, cuda-toolkit, cuda, cuda-runtime, cuda-cudart,
           nvidia-cuda-runtime, nvidia-cuda-runtime-cu1*]
    cudnn: [cudnn, nvidia-cudnn-cu1*]
  # Entries that keep two numbers of a pin. Their old patch releases are seldom to be had, and seldom matter.
  minor_only: [python, cuda, cudnn]
  # Entries whose wheels tell which Python they take, so that none is derived from the date.
  decide_python: [tensorflow, pytorch]
  # The frameworks come as wheels, and conda's builds of these would bring conda's framework.
  as_wheels: [torch*, pytorch-*, xformers, timm, kornia, lightning, fvcore, accelerate, tensorflow-*,
              tensorboard*, keras-*, jaxlib, flax, optax, chex]
  # conda packages that `stack` derives.
  derived: [pip, python-abi, _*, cpuonly, pytorch-mutex, cuda*0, cuda*2, cuda-*, cudatoolkit-dev,
            libcublas*, libcufft*, libcufile*, libcurand*, libcusolver*, libcusparse*, libnpp*,
            libnv*, nccl, cupti]
  # What an export lists only because other packages need it. Its versions are those of one channel's builds.
  runtime: [lib*, blas, bzip2, ca-certificates, expat, freetype, giflib, gmp, gnutls, icu, intel-openmp, jpeg,
            lame, lcms2, ld-impl-*, lerc, llvm-openmp, lz4-c, mkl*, ncurses, nettle, numpy-base, openh264,
            openjpeg, openssl, readline, sqlite, tbb, tk, tzdata, xorg-*, xz, yaml, zeromq, zlib, zstd]
  not_runtime: [librosa, libcst, libpysal, libsass]
  # What `pip freeze` lists by mistake, or only conda has.
  leftovers: [pkg-resources, mkl-fft, mkl-random, mkl-service, conda, conda-*, anaconda-*, python-apt]
  # By Python's name for the platform.
  only_on:
    win32: [pywin32, pypiwin32, pywinpty, win32-*, win-inet-pton, wincertstore, windows-curses, pyreadline*,
            vc, vc14-*, vs20*, ucrt, icc-rt, m2w64-*, msys2-*, winpty]
    linux: [triton, nvidia-nccl-*, dbus, gcc*, gxx*, sysroot-linux-*]
    darwin: [appnope, pyobjc*, python-app, tensorflow-macos, tensorflow-metal]
  # Channels whose packages are taken from conda-forge or as wheels.
  channels: [defaults, nodefaults, main, anaconda, pytorch*, nvidia*]
