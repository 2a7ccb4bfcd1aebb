# The host compiler that comes with the `nvcc` component.
catalog: 1

rules:
  nvcc-host-compiler:
    when: {cuda: "*"}
    part: nvcc
    platform: linux-64
    with: ["conda:gxx_linux-64"]
    reason: nvcc compiles host code with it
  nvcc-host-compiler-arm:
    when: {cuda: "*"}
    part: nvcc
    platform: linux-aarch64
    with: ["conda:gxx_linux-aarch64"]
    reason: nvcc compiles host code with it
  nvcc-for-pytorch:
    when: {cuda: "*", pytorch: "*"}
    part: nvcc
    with: ["conda:ninja", "pypi:setuptools"]
    reason: torch.utils.cpp_extension compiles with them
  nvcc-on-windows:
    when: {cuda: "*"}
    part: nvcc
    platform: win-64
    always: true
    warn: true
    reason: nvcc needs Visual Studio's compiler, which is not installed with it
  nvcc-home:
    when: {cuda-nvcc: "*"}
    platform: linux-*
    env: {CUDA_HOME: "${prefix}", CUDA_PATH: "${prefix}"}
    reason: build systems look for nvcc there

  nvcc-home-on-windows:
    when: {cuda-nvcc: "*"}
    platform: win-64
    env: {CUDA_HOME: "${prefix}/Library", CUDA_PATH: "${prefix}/Library"}
    reason: build systems look for nvcc there
  nvcc-8-gcc:
    {when: {cuda: "8"}, part: nvcc, limit: {gxx_linux-64: "<=5"}, reason: its nvcc refuses later ones}
  nvcc-9.1-gcc:
    {when: {cuda: ">=9.0,<=9.1"}, part: nvcc, limit: {gxx_linux-64: "<=6"}, reason: its nvcc refuses later ones}
  nvcc-10.0-gcc:
    {when: {cuda: ">=9.2,<=10.0"}, part: nvcc, limit: {gxx_linux-64: "<=7"}, reason: its nvcc refuses later ones}
  nvcc-10.2-gcc:
    {when: {cuda: ">=10.1,<=10.2"}, part: nvcc, limit: {gxx_linux-64: "<=8"}, reason: its nvcc refuses later ones}
  nvcc-11.0-gcc:
    {when: {cuda: "11.0"}, part: nvcc, limit: {gxx_linux-64: "<=9", gxx_linux-aarch64: "<=9"},
     reason: its nvcc refuses later ones}
  nvcc-11.3-gcc:
    {when: {cuda: ">=11.1,<=11.3"}, part: nvcc, limit: {gxx_linux-64: "<=10", gxx_linux-aarch64: "<=10"},
     reason: its nvcc refuses later ones}
  nvcc-11.8-gcc:
    {when: {cuda: ">=11.4,<=11.8"}, part: nvcc, limit: {gxx_linux-64: "<=11", gxx_linux-aarch64: "<=11"},
     reason: its nvcc refuses later ones}
  nvcc-12.3-gcc:
    {when: {cuda: ">=12.0,<=12.3"}, part: nvcc, limit: {gxx_linux-64: "<=12", gxx_linux-aarch64: "<=12"},
     reason: its nvcc refuses later ones}
  nvcc-12.6-gcc:
    {when: {cuda: ">=12.4,<=12.6"}, part: nvcc, limit: {gxx_linux-64: "<=13", gxx_linux-aarch64: "<=13"},
     reason: its nvcc refuses later ones}
  nvcc-12.9-gcc:
    {when: {cuda: ">=12.8,<=12.9"}, part: nvcc, limit: {gxx_linux-64: "<=14", gxx_linux-aarch64: "<=14"},
     reason: its nvcc refuses later ones}
  nvcc-13-gcc:
    {when: {cuda: ">=13.0,<=13.3"}, part: nvcc, limit: {gxx_linux-64: "<=15", gxx_linux-aarch64: "<=15"},
     reason: its nvcc refuses later ones}
