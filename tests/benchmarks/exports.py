"""The memory of exports, for few and for many pages of 2 MB."""

import random

from nginx import serving_folders
from stopwatch import crawl, timed

from support.processes import BIN, free_port

FORMATS = ("warc", "duckdb")


def measure(folder):
    (root := folder / "site").mkdir()
    for number in range(250):
        words = random.Random(number).randbytes(890_000).hex(" ", 4)
        (root / f"{number}.html").write_text(f"<title>{number}</title><p>{words}")
    with serving_folders(folder, {("127.0.0.1", port := free_port()): root}):
        for count in (25, 250):
            _, lake = crawl(folder, [f"http://127.0.0.1:{port}/{n}.html" for n in range(count)], "--delay", 0)
            for name in FORMATS:
                out = folder / f"{count}.{name}"
                cost = timed(BIN / "linklake", "export", "--format", name, "--out", out, "--lake", lake.path)
                yield f"{count} pages as {name}: {cost.seconds:.1f} s, {cost.megabytes:.0f} MB"
