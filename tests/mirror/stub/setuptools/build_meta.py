"""A build backend that only names the source, so that pip downloads it without running it."""

import email
from pathlib import Path


def prepare_metadata_for_build_wheel(folder: str, config_settings: object = None) -> str:
    own = email.message_from_bytes(Path("PKG-INFO").read_bytes())
    info = Path(folder, own["Name"].replace("-", "_") + ".dist-info")
    info.mkdir()
    text = f"Metadata-Version: 2.1\nName: {own['Name']}\nVersion: {own['Version']}\n"
    (info / "METADATA").write_text(text)
    return info.name


class __legacy__:
    prepare_metadata_for_build_wheel = staticmethod(prepare_metadata_for_build_wheel)
