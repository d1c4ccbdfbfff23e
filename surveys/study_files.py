"""Study files: TOML to a design and back. This module stays quick to import."""

import re
import tomllib
from decimal import Decimal
from pathlib import Path
from typing import Any

from surveys.design import Design
from surveys.errors import InputError
from surveys.problems import quoted, refuse, suggest
from surveys.question_checks import design_problems
from surveys.study_attachments import attach_files, read_bytes
from surveys.study_reading import build
from surveys.study_writing import dump_study

__all__ = ["dump_study", "load_study", "parse_study", "preset_names", "study_text"]

PRESETS = Path(__file__).with_name("presets")
MAX_STUDY_BYTES = 25_000_000
TOO_LARGE = f"The study is larger than the limit of {MAX_STUDY_BYTES // 10**6} MB."
TOO_DEEP = "The study file is nested far more deeply than any study can be."
# tomllib's time grows with the square of the number of parts in a dotted key.
LONG_DOTTED_KEY = re.compile(r"""(?:\.[ \t]*+(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')[ \t]*+){50}""")


def preset_names() -> list[str]:
    return sorted(path.stem for path in PRESETS.glob("*.toml"))


def load_study(study: str | Path) -> Design:
    """Read a preset by name, or a study file by path together with the files that it names."""
    path = PRESETS / f"{study}.toml" if study in preset_names() else Path(study)
    if not path.is_file():
        raise InputError(f"“{study}” is neither a file nor a preset. {suggest(str(study), preset_names())}")
    design = _design(study_text(read_bytes(path, MAX_STUDY_BYTES)), path.parent)
    refuse(design_problems(design))
    return design


def parse_study(toml: str) -> Design:
    """Read a study that is complete in itself. Whether it makes sense is left to the checks."""
    return _design(toml, None)


def study_text(data: bytes) -> str:
    if len(data) > MAX_STUDY_BYTES:
        raise InputError(TOO_LARGE)
    try:
        if b"\x00" not in data:
            return data.decode("utf-8-sig")
    except UnicodeDecodeError:
        pass
    from surveys.text_files import decode_text  # slow to import, and TOML is nearly always UTF-8

    return decode_text(data)


def _design(toml: str, folder: Path | None) -> Design:
    tree = _tree(toml)
    refuse(attach_files(tree, folder))
    return build(tree, Design)


def _tree(toml: str) -> dict[str, Any]:
    if len(toml) > MAX_STUDY_BYTES:
        raise InputError(TOO_LARGE)
    if LONG_DOTTED_KEY.search(toml):
        raise InputError(TOO_DEEP)
    try:
        return tomllib.loads(toml, parse_float=Decimal)
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"The study file is not valid TOML: {error}{_culprit(toml, str(error))}") from None
    except RecursionError:
        raise InputError(TOO_DEEP) from None
    except (ValueError, ArithmeticError):
        raise InputError("The study file holds a number with too many digits.") from None


def _culprit(toml: str, error: str) -> str:
    found = re.search(r"\(at line (\d+), column \d+\)$", error)
    if found is None:
        return ". Is a quotation mark or a bracket left open?"
    line = toml.split("\n")[int(found[1]) - 1].strip()
    if re.search("= *[“”„‘’]", line):
        hint = ' Use straight quotation marks ("), not curly ones.'
    elif re.search(r"= *-?\d+,\d", line):
        hint = " Write numbers as 1500 or 1.5, without commas."
    else:
        hint = " Text needs quotation marks; true and false are in small letters." * ("value" in error)
    return f", in {quoted(line)}.{hint}"
