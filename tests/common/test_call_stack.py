import pytest

from common.call_stack import with_room_for_calls

resource = pytest.importorskip("resource")


def loops_at_every_depth(depth=400):
    for _ in range(5000):
        (lambda: None)()
    return loops_at_every_depth(depth - 1) if depth else "done"


def test_no_depth_of_calls_maps_new_memory_at_every_call():
    before = resource.getrusage(resource.RUSAGE_SELF).ru_minflt
    assert with_room_for_calls(loops_at_every_depth) == "done"
    assert resource.getrusage(resource.RUSAGE_SELF).ru_minflt - before < 2500
