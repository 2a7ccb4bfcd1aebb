"""`scaled_add(x, y, factor)` is `x + factor * y`, for tensors of 32-bit floats."""

import torch  # noqa: F401  It loads the libraries that the extension links to.

from ._C import scaled_add

__all__ = ["scaled_add"]
