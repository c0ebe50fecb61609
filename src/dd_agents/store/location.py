"""Where a store is safe: on a disk of this machine, in a folder that nothing syncs.

SQLite's log needs memory that all its users share, which machines on a network do not have. A sync client copies the
database and its log at different moments, and would upload the decrypted files of the scratch folder.
"""

import os
from pathlib import Path, PurePath

from dd_agents.errors import StoreError

_NETWORK_FILE_SYSTEMS = frozenset(
    {
        *("nfs", "nfs4", "cifs", "smb3", "smbfs", "afpfs", "afs", "webdav", "davfs", "ceph", "glusterfs", "lustre"),
        *("gpfs", "beegfs", "sshfs", "rclone", "s3fs", "gcsfuse", "blobfuse", "blobfuse2", "mountpoint-s3"),
    }
)
# What a client keeps at the top of the folder that it syncs. A name such as "Dropbox" could be that of a deal.
_SYNC_MARKS = {
    ".849C9593-D756-4E56-8D6E-42412F2A707B": "OneDrive",
    ".dropbox.cache": "Dropbox",
    ".tmp.driveupload": "Google Drive",
    ".shortcut-targets-by-id": "Google Drive",
    ".nextcloudsync.log": "Nextcloud",
    ".stfolder": "Syncthing",
}
_SYNCED_AT_HOME = {
    "Library/CloudStorage": "a cloud drive",  # on macOS, that of every maker but Apple
    "Library/Mobile Documents": "iCloud",
    # Links to the user's own two folders, when iCloud syncs them.
    "Library/Mobile Documents/com~apple~CloudDocs/Desktop": "iCloud",
    "Library/Mobile Documents/com~apple~CloudDocs/Documents": "iCloud",
    "iCloudDrive": "iCloud",
    "Box": "Box",
}
_ONEDRIVE_VARIABLES = ("OneDrive", "OneDriveCommercial", "OneDriveConsumer")


def refuse_unsafe(folder: Path) -> None:
    """Call this before anything is written to a store's folder."""
    if danger := danger_of(folder):
        raise StoreError(
            f"{folder} {danger}. Give --out a folder on this machine's own disk that is not synced. "
            "If a store is there already, move its folder to that place first."
        )


def danger_of(folder: Path) -> str | None:
    """Why no store may be written in this folder, which need not exist yet."""
    if is_on_network(folder):
        return "is on a network share, where writing can corrupt a store"
    if client := _sync_client(Path(os.path.realpath(folder))):
        return f"is synced by {client}, which can corrupt a store and would upload the room's text"
    return None


def is_on_network(folder: Path) -> bool:
    place = Path(os.path.realpath(folder))  # on Windows, this turns a mapped drive into its share
    return is_share(place) if place.drive else _file_system(place) in _NETWORK_FILE_SYSTEMS


def is_share(path: PurePath) -> bool:
    r"""Whether a Windows path starts as `\\server\share` does. After `\\?\` there may also be a local disk."""
    drive = path.drive.upper()
    return drive.startswith("\\\\?\\UNC") or (drive.startswith("\\\\") and drive[2:4] not in ("?\\", ".\\"))


def _file_system(place: Path) -> str:
    import psutil

    try:
        mounts = psutil.disk_partitions(all=True)
    except OSError:  # a sandbox that does not show them
        return ""
    # The deepest mount counts, and of two at one point the later.
    above = sorted((m for m in mounts if place.is_relative_to(m.mountpoint)), key=lambda mount: len(mount.mountpoint))
    if not above:
        return ""
    return above[-1].device if above[-1].fstype == "fuse" else above[-1].fstype.removeprefix("fuse.")


def _sync_client(place: Path) -> str | None:
    """The client, and what shows it."""
    roots = {f"~/{name}": client for name, client in _SYNCED_AT_HOME.items()}
    roots |= {root: "OneDrive" for variable in _ONEDRIVE_VARIABLES if (root := os.environ.get(variable))}
    for root, client in roots.items():
        root = os.path.realpath(os.path.expanduser(root))  # noqa: PTH111  Path's raises for a user without a home
        if place.is_relative_to(root):
            return f"{client} (it lies in {root})"
    for parent in (place, *place.parents):
        for mark, client in _SYNC_MARKS.items():
            if os.path.lexists(parent / mark):
                return f"{client} (going by {parent / mark})"
    return None
