"""The report, exports, and the files of `discover`, `save` and `urls`."""
