"""A hash of gridexplore's own source, which changes with any edit, even between releases."""

import functools
import hashlib
from pathlib import Path


@functools.cache
def package_digest() -> str:
    """Hash the name and text of every .py file in the package.

    The hash does not depend on where the package is installed, or on its line endings.
    """
    package = Path(__file__).parents[1]
    sources = {path.relative_to(package).as_posix(): path for path in package.rglob("*.py") if path.is_file()}
    digest = hashlib.sha256()
    for name, path in sorted(sources.items()):
        digest.update(b"\0".join([name.encode(), path.read_bytes().replace(b"\r\n", b"\n"), b""]))
    return digest.hexdigest()[:16]
