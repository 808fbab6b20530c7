"""For scrapyd-deploy, which would otherwise write one that leaves out the package's data."""

from setuptools import setup

setup()
