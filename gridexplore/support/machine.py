"""How many cores and how much memory this process may use."""

import os
from collections.abc import Iterator
from pathlib import Path

import psutil

# For each version of Linux's control groups: its folder, its files for the limit and the usage, and the line
# of memory.stat that gives the cached files which the kernel can drop.
_CGROUP_VERSIONS = {
    "": ("memory.max", "memory.current", "inactive_file"),
    "memory": ("memory.limit_in_bytes", "memory.usage_in_bytes", "total_inactive_file"),
}
_CGROUP_ROOT, _OWN_CGROUPS = Path("/sys/fs/cgroup"), Path("/proc/self/cgroup")


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def available_memory() -> int:
    """The bytes that can still be taken without swapping, or passing the limit of a container or a batch job."""
    return min([psutil.virtual_memory().available, *_room_in_cgroups()])


def _room_in_cgroups() -> Iterator[int]:
    """psutil sees only the whole machine. A limit may be set on this process's group, or on any above it."""
    for line in _OWN_CGROUPS.read_text(errors="replace").splitlines() if _OWN_CGROUPS.exists() else ():
        _, controller, name = line.split(":", 2)
        if controller not in _CGROUP_VERSIONS:
            continue
        limit, usage, droppable = _CGROUP_VERSIONS[controller]
        own = Path(name.lstrip("/"))
        for folder in (_CGROUP_ROOT / controller / group for group in (own, *own.parents)):
            try:
                room = int((folder / limit).read_bytes()) - int((folder / usage).read_bytes())
                stats = dict(map(str.split, (folder / "memory.stat").read_text("ascii").splitlines()))
            except (OSError, ValueError):  # the group is not visible from here, or its limit is "max"
                continue
            yield room + int(stats.get(droppable, 0))
