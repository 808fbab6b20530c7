"""Modules that have moved, and still import under the paths that users' settings may name."""

import importlib
from collections.abc import Sequence
from importlib.machinery import ModuleSpec
from types import ModuleType

_FORMATS = "csv dot edges markdown parquet rss sitemap sitemap_txt sqlite template tree xml"
_NEW_PATHS = {
    "downloader": "network.downloader",
    "handler": "network.handler",
    "tiers.verdict": "tiers.validity.verdict",
    **{f"exporters.{name}": f"exporters.formats.{name}" for name in _FORMATS.split()},
}
_PREFIX = f"{__package__}."


class MovedModuleFinder:
    """For the end of ``sys.meta_path``. An old module gets the new one's own objects."""

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        is_moved = name.startswith(_PREFIX) and name.removeprefix(_PREFIX) in _NEW_PATHS
        return ModuleSpec(name, self) if is_moved else None  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        new = importlib.import_module(_PREFIX + _NEW_PATHS[module.__name__.removeprefix(_PREFIX)])
        vars(module).update({name: one for name, one in vars(new).items() if name[0] != "_"})
