"""Celery workers and the five stages. They know nothing of HTTP."""
