"""The namespaces that the sandbox asks of the kernel, and why a machine may refuse them.

`make setup` runs this file before it installs or builds anything, so it imports only the standard library.
"""

import os
import shutil
import subprocess
import sys
from pathlib import Path

ISOLATION = (
    *("--unshare-all", "--unshare-user", "--disable-userns", "--die-with-parent"),
    *("--cap-drop", "ALL", "--uid", "1000", "--gid", "1000", "--hostname", "sandbox"),
    *("--proc", "/proc", "--dev", "/dev"),
)
"""Options of bubblewrap's."""

NOT_INSTALLED = "The sandbox is not installed. Install the package `bubblewrap`."


def _read(path: Path) -> str:
    try:
        return path.read_text().strip()
    except OSError:
        return ""


def _load_profile(name: str) -> str:
    return f"`sudo cp deploy/apparmor/{name} /etc/apparmor.d/ && sudo apparmor_parser -r /etc/apparmor.d/{name}`"


def _cause(complaint: str, root: Path) -> str:
    kernel, status = root / "proc/sys/kernel", _read(root / "proc/self/status")
    in_container = "container" in os.environ or (root / ".dockerenv").exists()  # Our images set that variable.
    if "Unknown option" in complaint:
        return "This bubblewrap is too old. Install 0.8 or later, as Debian 12 and Ubuntu 24.04 have."
    if _read(root / "proc/sys/user/max_user_namespaces") == "0":
        return "User namespaces are switched off. On the host, run `sudo sysctl user.max_user_namespaces=15000`."
    if _read(kernel / "unprivileged_userns_clone") == "0":
        return "Only root may make user namespaces. On the host, run `sudo sysctl kernel.unprivileged_userns_clone=1`."
    if "Can't mount proc" in complaint:
        return (
            "Parts of /proc are masked. Give the container `systempaths=unconfined`, or in Kubernetes"
            " `procMount: Unmasked`."
        )
    # Bubblewrap says this for a seccomp filter's EPERM. AppArmor answers EACCES, or refuses a later step.
    if in_container and "Seccomp:\t2" in status and "No permissions to creat" in complaint:
        return "The container's seccomp profile refuses user namespaces. Give it deploy/seccomp.json."
    profile = _read(root / "proc/self/attr/current")
    is_restricted = _read(kernel / "apparmor_restrict_unprivileged_userns") == "1"
    if in_container and (profile.endswith("(enforce)") or (is_restricted and not profile.startswith("owlery "))):
        return (
            "AppArmor keeps this container from using user namespaces. On the host, in Owlery's source folder, run"
            f" {_load_profile('owlery')}. Then put APPARMOR_PROFILE=owlery in Compose's `.env`, or add"
            " `components: [apparmor]` to deploy/kubernetes/kustomization.yaml, and start the containers again."
        )
    if is_restricted and not in_container:
        return (
            "AppArmor keeps bubblewrap from using user namespaces, as it does on Ubuntu 24.04. To allow that, run"
            f" {_load_profile('bwrap')} in Owlery's source folder."
        )
    return "It must be allowed to make user namespaces, which a chroot and most containers forbid."


def refusal(complaint: str, root: Path = Path("/")) -> str:
    """One line, with what bubblewrap said, the cause, and the step that removes it."""
    return f"The sandbox does not start ({' '.join(complaint.split()).rstrip('.')}). {_cause(complaint, root)}"


def _try_them() -> str | None:
    if not (bwrap := shutil.which("bwrap")):
        return NOT_INSTALLED
    trial = subprocess.run([bwrap, "--ro-bind", "/", "/", *ISOLATION, "true"], capture_output=True, text=True)
    return refusal(trial.stderr) if trial.returncode else None


if __name__ == "__main__":
    sys.exit(_try_them())
