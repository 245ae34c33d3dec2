import time

import pytest

from linklake.fetch.politeness import hosts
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


def test_many_hosts_are_merged_into_several_files_and_none_is_lost(tmp_path, monkeypatch):
    monkeypatch.setattr(hosts, "HOSTS_AT_ONCE", 4)
    store, pauses = HostStore(Lake(tmp_path)), {f"h{number}.test": number for number in range(1, 16)}
    for name, pause in pauses.items():
        store.states[name].raised_pause = pause
        store.save([name])
    store.close()
    assert len(list(store.folder.glob("*.json"))) == 4
    assert {name: state.raised_pause for name, state in HostStore(Lake(tmp_path)).states.items()} == pauses
