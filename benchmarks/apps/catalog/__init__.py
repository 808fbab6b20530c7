"""The apps, by name."""

from benchmarks.apps.catalog import documentation, frameworks, grids

APPS = {app.name: app for module in (grids, documentation, frameworks) for app in module.APPS}
