"""The report, which is one HTML file, and the charts of the notebooks."""
