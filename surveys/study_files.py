"""Study files: TOML to a design and back."""

from pathlib import Path

import msgspec
import tomli_w

from surveys.design import Design
from surveys.errors import InputError

PRESETS = Path(__file__).with_name("presets")


def preset_names() -> list[str]:
    return sorted(path.stem for path in PRESETS.glob("*.toml"))


def load_study(study: str | Path) -> Design:
    """Read a preset by name, or a study file by path."""
    path = PRESETS / f"{study}.toml" if study in preset_names() else Path(study)
    if not path.is_file():
        raise InputError(f"“{study}” is neither a file nor a preset ({', '.join(preset_names())}).")
    return parse_study(path.read_text("utf-8"))


def parse_study(toml: str) -> Design:
    try:
        return msgspec.toml.decode(toml, type=Design)
    except msgspec.DecodeError as error:
        raise InputError(str(error)) from error


def dump_study(design: Design) -> str:
    return tomli_w.dumps(_without_none(msgspec.to_builtins(design)), multiline_strings=True)


def _without_none(table: dict) -> dict:
    def clean(value: object) -> object:
        if isinstance(value, dict):
            return _without_none(value)
        return [clean(entry) for entry in value] if isinstance(value, list | tuple) else value

    return {key: clean(value) for key, value in table.items() if value is not None}
