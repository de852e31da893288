"""Celery workers, the sandbox, and the five stages."""
