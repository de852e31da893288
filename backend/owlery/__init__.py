"""Owlery's API, its stores and the `owlery` command."""

from importlib.metadata import version

VERSION = version("owlery")
