"""The `owlery` command: the one package that knows both the API and the workers."""
