"""Real small disks, in a mount namespace that only the processes under test enter."""

import errno
import subprocess
from pathlib import Path

from support.backends import ENDS_WITH_US


class Disks:
    def __init__(self):
        command = ["unshare", "--map-root-user", "--mount", "sh", "-c", "echo; exec cat"]
        self._holder = subprocess.Popen([*ENDS_WITH_US, *command], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        assert self._holder.stdout.readline()
        self.enter = ["nsenter", f"--target={self._holder.pid}", "--user", "--mount", "--preserve-credentials"]
        """Put before a command that should see the disks."""

    def run(self, *command):
        subprocess.run([*self.enter, *command], check=True)

    def mount(self, folder, mib):
        self.run("mkdir", "-p", folder)
        self.run("mount", "-t", "tmpfs", "-o", f"size={mib}m,mode=700", "none", folder)

    def from_outside(self, path):
        return Path(f"/proc/{self._holder.pid}/root{path}")

    def fill(self, folder):
        with self.from_outside(folder / "filler").open("ab", buffering=0) as filler:
            try:
                while True:
                    filler.write(bytes(2**20))
            except OSError as error:
                assert error.errno == errno.ENOSPC

    def empty(self, folder):
        self.from_outside(folder / "filler").unlink()

    def protect(self, folder):
        """A read-only view over the folder, since Linux will not remount a disk that has a file open for writing."""
        self.run("mount", "--rbind", folder, folder)
        self.run("mount", "-o", "remount,bind,ro", folder)

    def unprotect(self, folder):
        self.run("umount", "--lazy", folder)

    def remove(self):
        self._holder.communicate()
