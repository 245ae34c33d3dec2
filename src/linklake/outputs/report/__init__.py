"""The report: one HTML file, with its charts drawn as SVG."""
