import queue

import pytest

from linklake.workers.pool import in_background
from linklake.workers.queues import TimedQueue


def test_a_wait_ends_though_its_time_is_up_as_it_begins():
    def wait_briefly():
        for number in range(20_000):
            (inbox := TimedQueue()).put(number)
            assert inbox.get() == number
            with pytest.raises(queue.Empty):
                inbox.get(1e-9)

    in_background(wait_briefly).result(120)
