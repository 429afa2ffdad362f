"""The limit on a process's open files, which every connection counts against. macOS starts it at 256."""

import resource

# macOS calls its hard limit infinite, yet may refuse a soft limit above this, its OPEN_MAX.
WANTED = 10_240


def raise_open_file_limit() -> None:
    """Raise the limit of this process and its later children, as far as is wanted and allowed."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    if _capped(soft) < _capped(hard):
        resource.setrlimit(resource.RLIMIT_NOFILE, (_capped(hard), hard))


def most_open_files() -> int:
    """Return how many files this process can count on opening."""
    return _capped(resource.getrlimit(resource.RLIMIT_NOFILE)[0])


def _capped(limit: int) -> int:
    return WANTED if limit == resource.RLIM_INFINITY else min(limit, WANTED)
