# A project with a CUDA operator of its own. tfprov brings the compilers.
name: operator
stack: {pytorch: 2.8}
pip: [-e .]
target: {gpu: RTX 4090}
