"""Forty well-known libraries, each at an old release and at its newest, with all else open.

`python3 -m tests.slow.libraries` counts how many of them work after a plain `uv pip install`.
"""

from __future__ import annotations

import os
import shutil
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

from tests.mirror.dated import UV, DatedPool
from tests.mirror.server import serve

NEWEST_PYTHON = "3.13"


@dataclass(frozen=True)
class Library:
    name: str
    old: str
    python: str  # One that was usual then. tfprov is not told, and uv is.
    statement: str  # The import with which its users begin.


_TABLE = """
scikit-learn          1.1.3    3.10 from sklearn.ensemble import RandomForestClassifier
xgboost               1.7.3    3.10 from xgboost import DMatrix, train
lightgbm              3.3.5    3.10 from lightgbm import LGBMClassifier
catboost              1.1.1    3.10 from catboost import CatBoostClassifier
spacy                 3.6.1    3.11 from spacy.lang.en import English
gensim                4.2.0    3.10 from gensim.models import Word2Vec
nltk                  3.7      3.10 from nltk.tokenize import word_tokenize
transformers          4.26.1   3.10 from transformers import AutoTokenizer
datasets              2.10.1   3.10 from datasets import load_dataset
tensorflow            2.12.0   3.10 from tensorflow import keras
flax                  0.8.5    3.11 from flax import linen
optuna                3.1.0    3.10 from optuna import create_study
mlflow                2.3.2    3.10 from mlflow import log_metric
wandb                 0.13.10  3.10 from wandb import init
shap                  0.41.0   3.10 from shap import TreeExplainer
umap-learn            0.5.3    3.10 from umap import UMAP
librosa               0.9.2    3.10 from librosa.feature import melspectrogram
scikit-image          0.19.3   3.10 from skimage.transform import resize
statsmodels           0.13.2   3.10 import statsmodels.api
imbalanced-learn      0.10.1   3.10 from imblearn.over_sampling import SMOTE
numba                 0.56.4   3.10 from numba import njit
onnx                  1.13.1   3.10 from onnx import helper
gradio                3.23.0   3.10 from gradio import Interface
gymnasium             0.28.1   3.11 from gymnasium import make
sentence-transformers 2.2.2    3.11 from sentence_transformers import SentenceTransformer
accelerate            0.25.0   3.11 from accelerate import Accelerator
pytorch-lightning     2.1.2    3.11 from pytorch_lightning import Trainer
torchmetrics          1.2.1    3.11 from torchmetrics import Accuracy
timm                  0.9.11   3.11 from timm import create_model
peft                  0.7.0    3.11 from peft import LoraConfig
kornia                0.7.0    3.11 from kornia.filters import sobel
albumentations        1.3.0    3.10 from albumentations import Compose
faiss-cpu             1.7.4    3.11 from faiss import IndexFlatL2
pymc                  5.3.0    3.10 from pymc import Model
prophet               1.1.2    3.10 from prophet import Prophet
sktime                0.19.1   3.11 from sktime.forecasting.naive import NaiveForecaster
ray                   2.4.0    3.10 from ray import remote
tensorboardx          2.5.1    3.10 from tensorboardX import SummaryWriter
langchain             0.0.200  3.11 import langchain.agents
evaluate              0.4.0    3.10 from evaluate import load
"""
LIBRARIES = [Library(*line.split(maxsplit=3)) for line in _TABLE.strip().splitlines()]


def stocked_pool(libraries: list[Library]) -> DatedPool:
    pool = DatedPool("3.10", "3.11", "3.12", NEWEST_PYTHON)
    for library in libraries:
        pool.stock_with_its_time(library.name, library.old, library.python)
        pool.stock(f"{library.name} pip", NEWEST_PYTHON)
    pool.publish_changes()
    return pool


def works_with_uv(folder: Path, index: str, python: Path, requirement: str, statement: str) -> bool:
    variables = {"PATH": os.defpath, "HOME": str(folder), "UV_CACHE_DIR": str(folder / "cache")}
    shutil.rmtree(folder / ".venv", ignore_errors=True)
    commands: list[list[str | Path]] = [
        [UV, "--no-config", "venv", "--python", python],
        [UV, "--no-config", "pip", "install", "--index-url", index, requirement],
        [folder / ".venv/bin/python", "-c", statement],
    ]
    return all(
        subprocess.run(command, cwd=folder, env=variables, capture_output=True).returncode == 0
        for command in commands
    )


def main() -> None:
    pool = stocked_pool(LIBRARIES)
    with serve(pool.root, "rich") as server:
        index = server.variables["TFPROV_PYPI_INDEX"]
        for is_old in (True, False):
            failed = []
            with tempfile.TemporaryDirectory(dir=pool.root) as folder:
                for library in LIBRARIES:
                    python = pool.python(library.python if is_old else NEWEST_PYTHON)
                    pin = f"{library.name}=={library.old}" if is_old else library.name
                    if not works_with_uv(Path(folder), index, python, pin, library.statement):
                        failed.append(pin)
            count = len(LIBRARIES) - len(failed)
            print(
                f"{'Old' if is_old else 'Newest'}: {count} work. Not: {' '.join(failed)}",
                flush=True,
            )


if __name__ == "__main__":
    main()
