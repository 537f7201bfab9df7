"""What the figures were measured on."""

import platform
from importlib.metadata import version

import psutil

from explorer import budget
from explorer.runtime import threads


def machine() -> dict[str, str]:
    from llvmlite.binding import get_host_cpu_name

    return {
        "system": f"{platform.system()} {platform.machine()}",
        "processor": get_host_cpu_name(),
        "cores": str(threads.CORES),
        "memory": f"{psutil.virtual_memory().total / budget.GB:.0f} GB",
        "python": platform.python_version(),
        **{package: version(package) for package in ("numpy", "numba", "pysdd")},
    }
