import time

import pytest

from linklake.fetch.host_store import HostStore
from linklake.fetch.hosts import HostState
from linklake.lake.layout import Lake


@pytest.mark.parametrize(("pause", "wait"), [(0, 5), (1, 5), (10, 15), (60, 65)])
def test_a_wait_that_is_longer_than_the_pause_outlasts_a_kill(tmp_path, pause, wait):
    HostStore(Lake(tmp_path)).update({"a.test": HostState(wait)}, pause, at := time.time())
    assert HostStore(Lake(tmp_path)).opens_at == {"a.test": at + wait}
