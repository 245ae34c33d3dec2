"""Prefect tasks, one stage a file."""
