"""Loads the MCP SDK for `pincers mcp` without the parts that a server on standard input never uses.

A host may start its first turn without a server that is slow to list its tools, and nearly all of that time
is the SDK's import. This changes the whole process, so it is for the command and not for a library.
"""

import contextlib
import gc
import importlib.util
import sys
from collections.abc import Iterator
from typing import Any


@contextlib.contextmanager
def loading_quickly() -> Iterator[None]:
    gc.disable()
    import pydantic

    # The SDK defines some 600 models, and a session uses a dozen. Each is then built on first use.
    pydantic.BaseModel.model_config["defer_build"] = True
    # These two import the client and the high-level server, only to offer their names.
    for package in ("mcp", "mcp.server"):
        if package not in sys.modules:
            _postpone(package)
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()


def _postpone(package: str) -> None:
    """Its modules can be imported at once, and its `__init__` runs when one of its own names is asked for."""
    spec = importlib.util.find_spec(package)
    assert spec and spec.loader
    module, loader = importlib.util.module_from_spec(spec), spec.loader

    def load_for(name: str) -> Any:
        del vars(module)["__getattr__"]
        loader.exec_module(module)
        return getattr(module, name)

    vars(module)["__getattr__"] = load_for
    sys.modules[package] = module
    parent, _, child = package.rpartition(".")
    if parent:
        setattr(sys.modules[parent], child, module)
