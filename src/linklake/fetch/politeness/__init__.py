"""When a host may be asked: pauses, retries and outages."""
