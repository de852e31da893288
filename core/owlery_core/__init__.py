"""What the API and the workers both need: settings, stores, schemas, queues and the sandbox."""

from importlib.metadata import version

VERSION = version("owlery")
