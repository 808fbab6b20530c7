"""The apps, by name."""

from benchmarks.apps.catalog import components, documentation, frameworks, grids, viewers

_MODULES = (grids, documentation, frameworks, components, viewers)
APPS = {app.name: app for module in _MODULES for app in module.APPS}
