"""Fetchers and parsers on a Dask cluster, under --dask."""
