"""Whether a folder is on a network file system, where SQLite's locks cannot be relied on."""

import logging
from functools import cache
from pathlib import Path

import psutil

logger = logging.getLogger(__name__)

_NETWORK_TYPES = frozenset(
    {
        *("nfs", "nfs4", "cifs", "smb3", "smbfs", "afpfs", "afs", "webdav", "davfs", "9p"),
        *("ceph", "ceph-fuse", "glusterfs", "lustre", "gpfs", "beegfs", "juicefs"),
        *("sshfs", "s3fs", "gcsfuse", "rclone"),
    }
)


def network_problem(folder: Path) -> str | None:
    """What is wrong with keeping a database in ``folder``, which need not exist yet."""
    folder = folder.resolve()
    # Of two mounts at one place, the later hides the earlier.
    types = {mount.mountpoint: mount.fstype for mount in psutil.disk_partitions(all=True)}
    nearest = next((types[str(p)] for p in (folder, *folder.parents) if str(p) in types), "")
    if nearest.removeprefix("fuse.") not in _NETWORK_TYPES:
        return None
    return (
        f"{folder} is on a network file system ({nearest}), where a SQLite file can be corrupted, "
        "above all if a second machine opens it. Put JOBDIR and TIERCRAWL_HOME on a local disk; "
        "to share a job between machines, use a PostgreSQL `store`."
    )


@cache
def warn_if_on_network(folder: Path) -> None:
    """Once for each folder. It is no error, since many machines have no other home folder."""
    if problem := network_problem(folder):
        logger.warning("%s", problem)
