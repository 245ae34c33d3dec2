"""Prefect and Dask: the embedded server, submitting tasks, retries, artifacts, and the checks before a run."""
