"""Build folders for `check`."""


def build(root, files):
    """A value is a file's text or bytes, or the target of a symlink in a list."""
    for name, content in files.items():
        (path := root / name).parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, list):
            path.symlink_to(*content)
        else:
            path.write_bytes(content.encode() if isinstance(content, str) else content)
    return root


def lines_of_links(*hrefs):
    """The first link is on line 2."""
    return "\n".join(["<!doctype html><title>Links</title>", *(f'<a href="{href}">link</a>' for href in hrefs)])
