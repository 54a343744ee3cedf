"""Starting a process that cannot outlive this one, and whose own children cannot either.

Neither process can be trusted to see to that. This one may be killed without warning, and the other may be
stuck in C code that holds the GIL, where none of its threads can run. So something outside both does it.
"""

import contextlib
import os
import signal
import subprocess
import sys
from collections.abc import Callable, Mapping, Sequence
from typing import Any

ProcessTree = tuple["subprocess.Popen[bytes]", Callable[[], None]]


def start_process_tree(command: Sequence[str], environment: Mapping[str, str], *, quiet: bool) -> ProcessTree:
    """Return the process, which has pipes for stdin and stdout, and a function to call once to kill the tree.

    Ctrl-C does not reach the process. If it is `quiet`, it cannot write to the terminal either.
    """
    stderr = subprocess.DEVNULL if quiet else None
    return _start(
        command, quiet, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=stderr, env=environment
    )


if sys.platform != "win32":

    def _start(command: Sequence[str], quiet: bool, **options: Any) -> ProcessTree:
        """The tree is a process group. A shell waits on a pipe from this process, and kills the group
        when that pipe closes, which it does however this process ends."""
        process = subprocess.Popen(command, start_new_session=True, **options)
        watchdog = subprocess.Popen(
            ["/bin/sh", "-c", f"read line; kill -s KILL -- -{process.pid}"],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
        owner = os.getpid()

        def kill() -> None:
            if os.getpid() == owner:  # and not a fork of it that is exiting
                with watchdog, contextlib.suppress(ProcessLookupError, PermissionError):
                    watchdog.kill()
                    os.killpg(process.pid, signal.SIGKILL)

        return process, kill

else:
    import ctypes
    from ctypes import wintypes

    import psutil

    _CREATE_SUSPENDED = 0x4
    _EXTENDED_LIMIT_INFORMATION = 9
    _LIMIT_KILL_ON_JOB_CLOSE = 0x2000
    _PROCESS_SET_QUOTA_AND_TERMINATE = 0x101

    class _JobLimits(ctypes.Structure):
        """JOBOBJECT_EXTENDED_LIMIT_INFORMATION on 64-bit Windows. Only its flags are set."""

        _fields_ = (("times", ctypes.c_byte * 16), ("flags", wintypes.DWORD), ("rest", ctypes.c_byte * 124))

    _kernel32 = ctypes.WinDLL("kernel32", use_last_error=True)
    _kernel32.CreateJobObjectW.restype = _kernel32.OpenProcess.restype = wintypes.HANDLE

    def _checked(result: int | None) -> int:
        if not result:
            raise ctypes.WinError(ctypes.get_last_error())
        return result

    def _start(command: Sequence[str], quiet: bool, **options: Any) -> ProcessTree:
        """The tree is a job object. Windows kills a job when its last handle closes, and only this process
        has one. The process starts suspended, so that it is in the job before it can start any other."""
        job = wintypes.HANDLE(_checked(_kernel32.CreateJobObjectW(None, None)))
        limits = _JobLimits(flags=_LIMIT_KILL_ON_JOB_CLOSE)
        _checked(
            _kernel32.SetInformationJobObject(
                job, _EXTENDED_LIMIT_INFORMATION, ctypes.byref(limits), ctypes.sizeof(limits)
            )
        )
        flags = _CREATE_SUSPENDED | subprocess.CREATE_NEW_PROCESS_GROUP | subprocess.CREATE_NO_WINDOW * quiet
        process = subprocess.Popen(command, creationflags=flags, **options)
        handle = wintypes.HANDLE(_kernel32.OpenProcess(_PROCESS_SET_QUOTA_AND_TERMINATE, False, process.pid))
        try:
            _checked(_kernel32.AssignProcessToJobObject(job, handle))
        finally:
            _kernel32.CloseHandle(handle)
            psutil.Process(process.pid).resume()

        def kill() -> None:
            _kernel32.CloseHandle(job)

        return process, kill
