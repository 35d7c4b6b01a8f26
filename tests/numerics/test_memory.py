"""The limits on memory that a request is held to."""

import subprocess
import sys

import numpy as np
import pytest

from rsvd_compat import cor
from rsvd_compat._numerics.sources import memory

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="these limits are Linux's")

MB = 2**20
CONTAINERS = {
    "version 2": ("0::/", {"memory.max": 300 * MB}),
    "version 2, set above": ("0::/a/b", {"a/b/memory.max": "max", "a/memory.max": 300 * MB}),
    "version 1": (
        "5:cpu:/\n4:memory:/a\n0::/",
        {"memory/a/memory.limit_in_bytes": 300 * MB, "memory/memory.limit_in_bytes": 2**63 - 4096},
    ),
    "version 1, seen from inside": ("4:memory:/a/b", {"memory/memory.limit_in_bytes": 300 * MB}),
}


@pytest.mark.parametrize(("groups", "limits"), CONTAINERS.values(), ids=CONTAINERS)
def test_a_containers_limit_less_what_the_process_holds(monkeypatch, tmp_path, groups, limits):
    import resource

    pages = MB // resource.getpagesize()
    usage = f"{900 * pages} {150 * pages} {50 * pages} 0 0 {400 * pages} 0"
    for name, text in {"cgroup": groups, "statm": usage, **limits}.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(f"{text}\n")
    monkeypatch.setattr(memory, "_PROCESS", tmp_path)
    monkeypatch.setattr(memory, "_CGROUPS", tmp_path)
    assert memory.fits_in_memory(200 * MB)
    assert not memory.fits_in_memory(201 * MB)
    with pytest.raises(MemoryError, match=r"5,000 x 5,000, and this process has room for 0\.2 Gb"):
        cor(np.broadcast_to(1.0, (3, 5000)))


def test_a_system_without_those_files_has_its_physical_memory(monkeypatch, tmp_path):
    monkeypatch.setattr(memory, "_PROCESS", tmp_path)
    assert memory.fits_in_memory(500 * MB)
    assert not memory.fits_in_memory(2**50)


def test_the_limits_of_the_process_agree_with_what_can_be_allocated():
    script = """
import resource
import numpy as np
from rsvd_compat._numerics.sources.memory import fits_in_memory

def allocates(size):
    try:
        return np.empty(size, np.uint8).size == size
    except MemoryError:
        return False

for kind, field in (resource.RLIMIT_AS, 0), (resource.RLIMIT_DATA, 5):
    used = int(open("/proc/self/statm").read().split()[field]) * resource.getpagesize()
    before = resource.getrlimit(kind)
    resource.setrlimit(kind, (used + 200 * 2**20, before[1]))
    print(*(ask(mb * 2**20) for mb in (180, 220) for ask in (fits_in_memory, allocates)))
    resource.setrlimit(kind, before)
"""
    output = subprocess.check_output([sys.executable, "-c", script], text=True)
    assert output.splitlines() == ["True True False False"] * 2
