"""The Prefect server: finding or starting one, and what a run sends to it and hears from it."""
