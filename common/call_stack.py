"""Room for deeply nested calls, such as those of large imports and of tracing a graph.

CPython keeps its frames in blocks of 16 kB. A loop that calls across the end of a block maps and
unmaps a new one at every call, which can take a quarter of a command's time.
"""

from collections.abc import Callable

_FRAME_SLOTS = 2**16


def with_room_for_calls[Result](work: Callable[[], Result]) -> Result:
    """`work()`, from a frame so large that it gets a block of 1 MB and leaves half of that free."""
    return work()


with_room_for_calls.__code__ = with_room_for_calls.__code__.replace(co_stacksize=_FRAME_SLOTS)
