"""The response headers that say something of a page which its body does not."""

# A server can change these while the ETag stays, and a 304 need not repeat them (RFC 9110, 15.4.5).
PAGE_HEADERS = ("content-signal", "content-usage", "link", "refresh", "tdm-reservation", "x-robots-tag")
