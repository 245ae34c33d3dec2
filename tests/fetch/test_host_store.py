import time

import pytest

from linklake.fetch.politeness.hosts import HostStore
from linklake.fetch.politeness.pauses import Politeness
from linklake.lake.layout import Lake
from linklake.settings import Settings


@pytest.mark.parametrize("pause", [0, 1, 10, 60])
def test_a_wait_that_is_longer_than_the_pause_outlasts_a_kill(tmp_path, pause):
    store, now = HostStore(Lake(tmp_path)), time.monotonic()
    politeness = Politeness(Settings(delay=pause), store.states, bool, 0, now)
    politeness.back_off("a.test", 1, at_least=5)
    store.save(politeness.take_unsaved())
    assert HostStore(Lake(tmp_path)).states["a.test"].opens_at == pytest.approx(now + pause + 5, abs=0.5)
