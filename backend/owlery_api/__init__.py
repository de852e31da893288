"""The HTTP API. It stores jobs and wakes workers, and does not know how a stage runs."""
