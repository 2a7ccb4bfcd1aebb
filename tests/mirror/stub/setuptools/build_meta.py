"""A build backend that only names the source, so that pip downloads it without running it."""

import os
from pathlib import Path


def prepare_metadata_for_build_wheel(folder: str, config_settings: object = None) -> str:
    name, version = os.environ["WANTED_RELEASE"].split("==")
    info = Path(folder, name.replace("-", "_") + ".dist-info")
    info.mkdir()
    (info / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n")
    return info.name


class __legacy__:
    prepare_metadata_for_build_wheel = staticmethod(prepare_metadata_for_build_wheel)
