# Programs that must succeed before a stack becomes active. Those with `gpu` need one; the others see none.
# They run on every Python from 2.7 on, and the last line they print is shown.
catalog: 1

# Set for every built-in check.
check_env:
  # TensorFlow and JAX would take most of a GPU's memory, whoever else needs it.
  TF_FORCE_GPU_ALLOW_GROWTH: "true"
  XLA_PYTHON_CLIENT_PREALLOCATE: "false"
  # TF32 rounds more than the comparisons with the CPU allow.
  NVIDIA_TF32_OVERRIDE: "0"

# Only here for their anchors. Each takes `cpu` or `gpu`, and then perhaps a size to time.
scripts:
  tensorflow: &tensorflow |
    import os, sys, time
    import numpy as np
    import tensorflow as tf
    where, size = sys.argv[1], int(sys.argv[2]) if sys.argv[2:] else 0
    v1 = getattr(getattr(tf, "compat", None), "v1", tf)
    release = tuple(int(n) for n in tf.__version__.split(".")[:2])
    # From 2.11 on, training needs XLA. Before, it is checked where the stack has set it up.
    has_xla = release >= (2, 11) or (release >= (2, 5) and "cuda_data_dir" in os.environ.get("XLA_FLAGS", ""))
    config = v1.ConfigProto(allow_soft_placement=False)
    config.gpu_options.allow_growth = True
    random = np.random.RandomState(0)
    inputs = [random.randint(-4, 5, s).astype("float32") for s in ((65, 33), (33, 17), (2, 9, 9, 3), (3, 3, 3, 4))]
    if size:
        inputs = [np.ones((size, size), "float32")]

    def run(device):
        with tf.Graph().as_default():
            places = [v1.placeholder(tf.float32, value.shape) for value in inputs]
            with tf.device("/%s:0" % device):
                if size:
                    kept = tf.Variable(places[0])
                    results = [tf.reduce_max(tf.matmul(kept, kept))]
                else:
                    a, b, images, filters = places
                    results = [tf.matmul(a, b), tf.nn.conv2d(images, filters, [1, 1, 1, 1], "VALID"), tf.tanh(a)]
                    if has_xla:
                        results.append(tf.function(lambda x: tf.sin(x) * tf.exp(x), jit_compile=True, autograph=False)(a))
            with v1.Session(config=config) as session:
                if not size:
                    return session.run(results, dict(zip(places, inputs)))
                session.run(kept.initializer, dict(zip(places, inputs)))
                for _ in range(2 if device == "gpu" else 1):
                    start = time.time()
                    assert session.run(results) == [size]
                return time.time() - start

    if size:
        seconds = run(where)
        print("%.3g s, %.3g TFLOP/s" % (seconds, 2e-12 * size ** 3 / seconds))
    else:
        expected = run("cpu")
        assert (expected[0] == inputs[0].dot(inputs[1])).all(), "the product gives other numbers than NumPy"
        for name, got, want in zip(["product", "convolution", "tanh", "XLA function"], run(where), expected):
            assert np.allclose(got, want, 1e-3, 1e-2), "the %s gives other numbers than the CPU" % name
        print("TensorFlow %s multiplies, convolves and runs %s on the %s"
              % (tf.__version__, "XLA" if has_xla else "its own kernels", where.upper()))
  pytorch: &pytorch |
    import sys, time
    import torch
    where, size = sys.argv[1], int(sys.argv[2]) if sys.argv[2:] else 0
    device = "cuda" if where == "gpu" else "cpu"
    if size:
        a = torch.ones(size, size, device=device)
        for _ in range(2 if where == "gpu" else 1):
            start = time.time()
            assert torch.mm(a, a).max().item() == size
        seconds = time.time() - start
        print("%.3g s, %.3g TFLOP/s" % (seconds, 2e-12 * size ** 3 / seconds))
        sys.exit()
    torch.manual_seed(0)
    inputs = [torch.randint(-4, 5, s).float() for s in ((65, 33), (33, 17), (2, 3, 9, 9), (4, 3, 3, 3))]

    # These releases' NVRTC does not know capability 8.9. The plan warns of that, and the rest works.
    cannot_compile = where == "gpu" and torch.__version__.startswith(("1.11.", "1.12.")) and torch.cuda.get_device_capability() == (8, 9)
    def run(device):
        a, b, images, filters = [value.to(device) for value in inputs]
        # From 1.11 on, erfinv is compiled at its first use, with NVRTC.
        results = [torch.mm(a, b), torch.nn.functional.conv2d(images, filters), (torch.tanh if cannot_compile else torch.erfinv)(a / 5)]
        assert all(result.device.type == device for result in results), "it fell back to the CPU"
        return [result.cpu() for result in results]

    expected = run("cpu")
    assert torch.equal(expected[0], (inputs[0][:, :, None] * inputs[1]).sum(1)), "the product gives other numbers than its sum"
    for name, got, want in zip(["product", "convolution", "compiled function"], run(device), expected):
        assert torch.allclose(got, want, 1e-3, 1e-2), "the %s gives other numbers than the CPU" % name
    print("PyTorch %s multiplies, convolves and runs its own kernels on the %s%s"
          % (torch.__version__, where.upper(), ", but for those that it compiles as it runs" if cannot_compile else ""))
  jax: &jax |
    import os, sys, time
    where, size = sys.argv[1], int(sys.argv[2]) if sys.argv[2:] else 0
    if where == "cpu":
        os.environ["JAX_PLATFORMS"] = "cpu"
    import jax
    import numpy as np
    put = lambda value, device: jax.device_put(value, jax.devices(device)[0])
    if size:
        a = put(np.ones((size, size), "float32"), where)
        product = jax.jit(lambda x: jax.numpy.matmul(x, x, precision="highest")).lower(a).compile()
        start = time.time()
        result = product(a).block_until_ready()
        seconds = time.time() - start
        assert result.max() == size
        print("%.3g s, %.3g TFLOP/s" % (seconds, 2e-12 * size ** 3 / seconds))
        sys.exit()
    random = np.random.RandomState(0)
    inputs = [random.randint(-4, 5, s).astype("float32") for s in ((65, 33), (33, 17), (2, 3, 9, 9), (4, 3, 3, 3))]
    work = jax.jit(lambda a, b, x, w: (a @ b, jax.lax.conv(x, w, (1, 1), "VALID"), jax.numpy.sin(a) * jax.numpy.exp(a)))
    run = lambda device: [np.asarray(result) for result in work(*[put(value, device) for value in inputs])]
    expected = run("cpu")
    assert (expected[0] == inputs[0].dot(inputs[1])).all(), "the product gives other numbers than NumPy"
    for name, got, want in zip(["product", "convolution", "compiled function"], run(where), expected):
        assert np.allclose(got, want, 1e-3, 1e-2), "the %s gives other numbers than the CPU" % name
    print("JAX %s multiplies, convolves and compiles on the %s" % (jax.__version__, where.upper()))
  onnxruntime: &onnxruntime |
    import sys
    import numpy as np
    import onnxruntime
    where = sys.argv[1]

    def field(number, *parts):  # The model is written as protobuf, so that this needs no `onnx`.
        data = b"".join(parts)
        return bytes([number << 3 | 2, len(data)]) + data

    def run(provider, operation, a, b):
        floats = field(2, field(1, b"\x08\x01"))
        node = field(1, field(1, b"a"), field(1, b"b"), field(2, b"c"), field(4, operation))
        values = [field(number, field(1, name), floats) for number, name in ((11, b"a"), (11, b"b"), (12, b"c"))]
        model = b"\x08\x04" + field(7, node, field(2, b"check"), *values) + field(8, b"\x10\x09")
        session = onnxruntime.InferenceSession(model, providers=[provider])
        assert session.get_providers()[0] == provider, "it fell back to the CPU"
        session.disable_fallback()
        return session.run(None, {"a": a, "b": b})[0]

    provider = "CUDAExecutionProvider" if where == "gpu" else "CPUExecutionProvider"
    random = np.random.RandomState(0)
    a, b, images, filters = [random.randint(-4, 5, s).astype("float32") for s in ((65, 33), (33, 17), (2, 3, 9, 9), (4, 3, 3, 3))]
    assert np.allclose(run(provider, b"MatMul", a, b), a.dot(b), 1e-3, 1e-2), "the product gives other numbers than NumPy"
    corner = run(provider, b"Conv", images, filters)[:, :, 0, 0]
    assert np.allclose(corner, np.einsum("ncij,kcij->nk", images[:, :, :3, :3], filters), 1e-3, 1e-2), "the convolution gives other numbers than NumPy"
    print("ONNX Runtime %s multiplies and convolves on the %s" % (onnxruntime.__version__, where.upper()))

checks:
  import python:
    when: python
    run:
      - python
      - -c
      - |
        import ctypes, platform, ssl, sysconfig, zlib
        sysconfig.get_config_vars()  # It has the prefix in it, and pip needs it.
        print("Python " + platform.python_version())

  import numpy:
    when: numpy
    run:
      - python
      - -c
      - |
        import numpy
        a = numpy.arange(1.0, 7.0)
        product = numpy.dot(a.reshape(2, 3), a.reshape(3, 2)).tolist()
        assert product == [[22, 28], [49, 64]], product
        print("NumPy %s multiplies correctly" % numpy.__version__)

  import tensorflow:
    when: tensorflow
    run: [python, -c, *tensorflow, cpu]
  cuda tensorflow:
    when: tensorflow
    gpu: true
    run: [python, -c, *tensorflow, gpu]

  import pytorch:
    when: pytorch
    run: [python, -c, *pytorch, cpu]
  cuda pytorch:
    when: pytorch
    gpu: true
    run: [python, -c, *pytorch, gpu]

  import jax:
    when: jax
    run: [python, -c, *jax, cpu]
  cuda jax:
    when: jax
    gpu: true
    run: [python, -c, *jax, gpu]

  import onnxruntime:
    when: onnxruntime
    only_if_named: true
    run: [python, -c, *onnxruntime, cpu]
  cuda onnxruntime:
    when: onnxruntime
    only_if_named: true
    gpu: true
    run: [python, -c, *onnxruntime, gpu]

  cuda cupy:
    when: cupy
    only_if_named: true
    gpu: true
    run:
      - python
      - -c
      - |
        import cupy, numpy
        a = numpy.random.RandomState(0).randint(-4, 5, (33, 33)).astype("float32")
        work = lambda module, x: [x.dot(x), module.sin(x), module.sort(x)]
        for name, got, want in zip(["product", "compiled function", "sort"], work(cupy, cupy.asarray(a)), work(numpy, a)):
            assert numpy.allclose(got.get(), want, 1e-3, 1e-2), "the %s gives other numbers than NumPy" % name
        print("CuPy %s multiplies, compiles and sorts on the GPU" % cupy.__version__)

  cuda vllm:
    when: vllm
    only_if_named: true
    gpu: true
    run:
      - python
      - -c
      - |
        import importlib, importlib.util, torch, vllm
        names = ["vllm._custom_ops", "vllm._C", "vllm.layernorm_ops"]  # Where releases keep their kernels.
        module = importlib.import_module(next(name for name in names if importlib.util.find_spec(name)))
        x = torch.arange(256.0).reshape(4, 64).sin()
        out = torch.empty(4, 64, device="cuda")
        (module if hasattr(module, "rms_norm") else module.ops).rms_norm(out, x.cuda(), torch.ones(64).cuda(), 1e-6)
        assert torch.allclose(out.cpu(), x / (x * x).mean(1, True).sqrt(), 1e-3, 1e-3), "its kernel gives other numbers than the CPU"
        print("vLLM %s runs its own kernel on the GPU" % vllm.__version__)

  cuda triton:
    when: triton
    only_if_named: true
    gpu: true
    run:
      - python
      - -c
      - |
        import importlib, pathlib, sys, tempfile, torch, triton
        with tempfile.TemporaryDirectory() as folder:  # Triton reads a kernel's source from its file.
            pathlib.Path(folder, "doubling.py").write_text(
                "import triton, triton.language as tl\n@triton.jit\ndef double(x):\n"
                "    at = x + tl.arange(0, 128)\n    tl.store(at, tl.load(at) * 2)\n")
            sys.path.insert(0, folder)
            x = torch.arange(128.0).cuda()
            importlib.import_module("doubling").double[(1,)](x)
        assert torch.equal(x.cpu(), torch.arange(128.0) * 2), "its kernel gives other numbers than the CPU"
        print("Triton %s compiles and runs a kernel on the GPU" % triton.__version__)

  import tflearn:
    when: tflearn
    run: [python, -c, "import tflearn; print('TFLearn imports')"]
  import jupyter:
    when: jupyter
    run: [python, -c, "import ipykernel.kernelapp, notebook; print('Jupyter Notebook ' + notebook.__version__)"]
  import spyder:
    when: spyder
    run: [python, -c, "import spyder; print('Spyder ' + spyder.__version__)"]
  import keras:
    when: keras
    run: [python, -c, "import keras; print('Keras ' + keras.__version__)"]

# For `verify --bench`.
benchmarks:
  import speed tensorflow: {when: tensorflow, run: [python, -c, *tensorflow, cpu, "${size}"], timeout: 3600}
  cuda speed tensorflow: {when: tensorflow, gpu: true, run: [python, -c, *tensorflow, gpu, "${size}"], timeout: 3600}
  import speed pytorch: {when: pytorch, run: [python, -c, *pytorch, cpu, "${size}"], timeout: 3600}
  cuda speed pytorch: {when: pytorch, gpu: true, run: [python, -c, *pytorch, gpu, "${size}"], timeout: 3600}
  import speed jax: {when: jax, run: [python, -c, *jax, cpu, "${size}"], timeout: 3600}
  cuda speed jax: {when: jax, gpu: true, run: [python, -c, *jax, gpu, "${size}"], timeout: 3600}
