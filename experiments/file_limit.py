import contextlib
import sys

WANTED = 65_536


def raise_file_limit() -> None:
    """Each socket is an open file, and the usual soft limit is 1,024 or, on macOS, 256."""
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        with contextlib.suppress(ValueError, OSError):
            wanted = WANTED if hard == resource.RLIM_INFINITY else min(WANTED, hard)
            resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, wanted), hard))
