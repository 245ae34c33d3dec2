"""A real Dask cluster on loopback, each process in a folder of its own."""

import contextlib

import distributed
import psutil

from support.processes import background, free_port, until

LOOPBACK = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")


class Cluster(contextlib.ExitStack):
    def __init__(self, folder, env=()):
        super().__init__()
        self.folder, self.started, port = folder, 0, free_port()
        self.address = f"tcp://127.0.0.1:{port}"
        self.scheduler = self._start("scheduler", "--port", port, env=env)
        self.client = self.enter_context(distributed.Client(self.address, timeout=120, set_as_default=False))

    def add_worker(self, **options):
        before = set(self.client.nthreads())
        worker = self._start("worker", self.address, "--nthreads", 1, "--no-nanny", **options)
        (worker.address,) = until(lambda: set(self.client.nthreads()) - before)
        return worker

    def remove(self, worker):
        worker.kill()
        until(lambda: worker.address not in self.client.nthreads())

    def tasks_done(self):
        """For each worker's address, the names of the tasks that it has finished."""
        logs = self.client.run(lambda dask_worker: list(dask_worker.state.log))
        return {
            address: {entry[0].partition("-")[0] for entry in log if entry[1] == "put-in-memory"}
            for address, log in logs.items()
        }

    def _start(self, *arguments, **options):
        self.started += 1
        (home := self.folder / f"member-{self.started}").mkdir()
        return self.enter_context(background(*arguments, *LOOPBACK, program="dask", cwd=home, **options))


def is_fetching(worker, sites):
    """Whether a child of this worker holds a connection to one of the sites."""
    hosts = {site.host for site in sites}
    with contextlib.suppress(psutil.NoSuchProcess):
        children = psutil.Process(worker.pid).children()
        return any(link.raddr and link.raddr.ip in hosts for child in children for link in child.net_connections())
