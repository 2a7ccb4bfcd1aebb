# Python's modules: who has them, and what a failure to import one means.
catalog: 1

modules:
  # A project is added for a missing module only if it is listed here, or in an extra of the importer.
  projects: {
    absl: absl-py, attr: attrs, bs4: beautifulsoup4, Bio: biopython, cv2: opencv-python-headless,
    dateutil: python-dateutil, docx: python-docx, dotenv: python-dotenv, faiss: faiss-cpu, fitz: pymupdf,
    git: gitpython, google.protobuf: protobuf, grpc: grpcio, hydra: hydra-core, imblearn: imbalanced-learn,
    jwt: pyjwt, mpl_toolkits: matplotlib, OpenGL: pyopengl, OpenSSL: pyopenssl, past: future, PIL: pillow,
    pylab: matplotlib, pywt: pywavelets, serial: pyserial, skimage: scikit-image, sklearn: scikit-learn,
    tree: dm-tree, umap: umap-learn, yaml: pyyaml, zmq: pyzmq,
    pkg_resources: setuptools, distutils: setuptools,
    # Earlier Pythons had these.
    aifc: python, asynchat: python, asyncore: python, audioop: python, cgi: python, chunk: python,
    crypt: python, imghdr: python, imp: python, lib2to3: python, pipes: python, sndhdr: python,
    sunau: python, telnetlib: python}
  same_name: [
    accelerate, aiohttp, cachetools, certifi, cffi, chardet, click, cloudpickle, colorama, Cython, datasets,
    decorator, diffusers, dill, easydict, einops, filelock, fsspec, ftfy, future, h5py, httpx, huggingface_hub,
    imageio, importlib_metadata, importlib_resources, IPython, jax, jaxlib, jinja2, joblib, jsonschema, keras,
    librosa, lmdb, loguru, lxml, markdown, markupsafe, matplotlib, msgpack, networkx, nltk, numba, numpy,
    omegaconf, onnx, packaging, pandas, plotly, psutil, pyarrow, pycocotools, pydantic, pygments, pyparsing,
    pytest, pytz, regex, requests, rich, safetensors, scipy, seaborn, sentencepiece, setuptools, shapely, six,
    soundfile, sympy, tabulate, tensorboard, tensorboardX, tensorflow, termcolor, threadpoolctl, timm,
    tokenizers, toml, tomli, torch, torchaudio, torchvision, tqdm, transformers, typing_extensions, urllib3,
    wheel, wrapt]
  # An extension that links to one of these libraries is imported after the module that loads it.
  loaders: {libc10*.so: torch, libtorch*.so: torch, c10.dll: torch, torch_*.dll: torch,
            libtensorflow_framework.so*: tensorflow}
  # `init` takes these for the projects above. As projects they are stubs, or do not exist.
  not_projects: [sklearn, skimage, cv2, PIL, yaml, dateutil, absl]
  # Libraries import these as if every Python had them, so a lack is no optional feature.
  assumed: [six, packaging, pkg_resources, setuptools, distutils, typing_extensions]
  # These come with some wheels by accident, and are not imported.
  not_libraries: [test, tests, testing, unittests, conftest, example, examples, sample, samples, demo, demos,
                  doc, docs, benchmark, benchmarks, script, scripts, tools, bin, build, setup, tutorials,
                  notebooks, third_party, sitecustomize]

  # An import whose error has one of these texts is skipped.
  no_display: ["'DISPLAY'", $DISPLAY, DisplayNameError, DisplayConnectionError, NoSuchDisplayException,
               cannot connect to X, could not connect to display, failed to acquire X connection,
               "couldn't connect to display", "Can't open display", cannot open display]
  no_driver: [libcuda.so, libnvidia-ml.so, nvcuda.dll, NVML Shared Library Not Found, Found no NVIDIA driver,
              No CUDA GPUs are available, cudaErrorInsufficientDriver, cudaErrorNoDevice, CUDA_ERROR_NO_DEVICE,
              CUDA driver version is insufficient, no CUDA-capable device, 0 active drivers,
              CUDA driver library cannot be found]
  no_network: [gaierror, URLError, Name or service not known, Temporary failure in name resolution,
               Network is unreachable, Max retries exceeded with url, "ProxyError:", "ConnectTimeout:"]

# Never held to the time of a package that needs them.
keep_fresh: [certifi, ca-certificates, tzdata, python-tzdata, pytz, pip]

# Flavours of one project, with those that each can stand in for. Best first.
stand_ins:
  opencv-contrib-python: [opencv-contrib-python-headless, opencv-python, opencv-python-headless]
  opencv-contrib-python-headless: [opencv-contrib-python, opencv-python, opencv-python-headless]
  opencv-python: [opencv-python-headless]
  opencv-python-headless: [opencv-python]
  onnxruntime-gpu: [onnxruntime]
