import signal
import subprocess

from truemark.ops.processes import spawn, stop
from truemark.ops.supervisor import next_delay


def test_a_child_that_ignores_the_request_to_stop_is_killed():
    with spawn(["sh", "-c", "trap '' TERM; echo ready; sleep 20"], stdout=subprocess.PIPE) as child:
        child.stdout.readline()
        stop([child], grace=0.1)
        assert child.returncode == -signal.SIGKILL


def test_restarts_slow_down_while_a_child_keeps_dying_young():
    delays = [0]
    for _ in range(8):
        delays.append(next_delay(delays[-1], lifetime=1))
    assert delays[1:] == [0.25, 0.5, 1, 2, 4, 8, 10, 10]
    assert next_delay(10, lifetime=60) == 0.25
