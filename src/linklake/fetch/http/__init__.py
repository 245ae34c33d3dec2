"""One request and its reply: connections, TLS, proxies and secrets."""
