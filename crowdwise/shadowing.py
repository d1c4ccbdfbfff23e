"""Lets a researcher's own `analysis.py`, `surveys.py` or `experiments/` live beside our packages."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.machinery import PathFinder
from importlib.util import find_spec, module_from_spec
from os.path import dirname, realpath
from types import ModuleType

_PACKAGES = ("surveys", "experiments", "analysis")
_ROOT = dirname(dirname(realpath(__file__)))
_ours: dict[str, ModuleType] = {}


@contextmanager
def own_packages() -> Iterator[None]:
    """Inside the block the three names mean our packages; afterwards, whatever they meant before."""
    shadowed = [name for name in _PACKAGES if _is_shadowed(name)]
    theirs = {name: sys.modules.pop(name) for name in list(sys.modules) if name.partition(".")[0] in shadowed}
    sys.modules.update({name: _ours[name] for name in _ours if name.partition(".")[0] in shadowed})
    try:
        for name in shadowed:
            spec = PathFinder.find_spec(name, [_ROOT])
            if name not in sys.modules and spec and spec.loader:
                sys.modules[name] = module_from_spec(spec)
                spec.loader.exec_module(sys.modules[name])
        yield
    finally:
        _ours.update(
            {name: sys.modules[name] for name in list(sys.modules) if name.partition(".")[0] in shadowed}
        )
        # Our submodules stay, so that later imports and pickles find them by their full names.
        for name in shadowed:
            sys.modules.pop(name, None)
        sys.modules.update(theirs)


def _is_shadowed(name: str) -> bool:
    if name in sys.modules:
        origin = getattr(sys.modules[name], "__file__", None)
    else:
        origin = getattr(find_spec(name), "origin", None)
    return origin is None or dirname(dirname(realpath(origin))) != _ROOT or not origin.endswith("__init__.py")
