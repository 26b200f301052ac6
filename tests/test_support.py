"""The tests' own clean-up ends what they started, and nothing else."""

import subprocess

import pytest

from support import processes
from support.waiting import eventually

pytestmark = [pytest.mark.engine, pytest.mark.posix]


def test_a_process_ends_with_its_group(box):
    leader = box.spawn(["sh", "-c", "sleep 600 & echo $!; wait"], stdout=subprocess.PIPE)
    member = int(leader.stdout.readline())
    processes.end(leader)
    eventually(lambda: not processes.is_running(member), "the rest of the group to end")


def test_a_reused_id_gets_no_signal(box):
    finished, successor = box.spawn(["true"]), box.spawn(["cat"], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    finished.wait()
    finished.pid = successor.pid
    processes.end(finished)
    assert successor.communicate("alive")[0] == "alive"
