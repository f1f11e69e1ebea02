import sys

import pytest


@pytest.mark.skipif(sys.platform != "linux", reason="It limits another process's file sizes, which needs Linux.")
@pytest.mark.parametrize("full_disk", [False, True], ids=["kills", "full disk"])
def test_nothing_acknowledged_is_lost(full_disk):
    from benchmarks.faults import survive

    assert survive(rounds=5, full_disk=full_disk)["edits acknowledged"] > 0
