"""What the tasks do, as plain Python that worker processes can import without Prefect."""
