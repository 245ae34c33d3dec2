"""The threads that requests wait on."""

import weakref
from contextlib import closing
from types import SimpleNamespace

from linklake.fetch.threads import RequestThreads
from linklake.workers.pool import in_background
from support.processes import until


class Body:
    pass


def test_an_idle_thread_keeps_no_reply_in_memory():
    with closing(RequestThreads(lambda request: Body())) as threads:
        for _ in range(5):
            threads.send(SimpleNamespace(request=None))
        replies = [weakref.ref(threads.next_reply(60)[1]) for _ in range(5)]
        until(lambda: not any(reply() for reply in replies))
        assert threads.count == 5


def test_a_wait_ends_though_its_time_is_up_as_it_begins():
    def wait_briefly():
        with closing(RequestThreads(lambda request: None)) as threads:
            for _ in range(20_000):
                threads.send(SimpleNamespace(request=None))
                assert threads.next_reply(60)
                assert threads.next_reply(1e-9) is None

    in_background(wait_briefly).result(120)
