"""What `make run` and `owlery doctor` say on machines that lack something. tests/bare tries a real one."""

import os
import subprocess

import pytest
import yaml

from owlery_core import namespaces
from support.deployment import CHECKOUT

LOOPBACK = "bwrap: loopback: Failed RTM_NEWADDR: Operation not permitted"
NO_NAMESPACE = "bwrap: No permissions to create new namespace, likely because the kernel does not allow it."
DENIED = "bwrap: Creating new namespace failed: Permission denied"
UBUNTU = {"proc/sys/kernel/apparmor_restrict_unprivileged_userns": "1"}
CONTAINER = {".dockerenv": "", "proc/self/status": "Seccomp:\t2"}
PROFILE = "proc/self/attr/current"


@pytest.mark.parametrize(
    ("complaint", "machine", "step"),
    [
        (LOOPBACK, UBUNTU, "apparmor_parser -r /etc/apparmor.d/bwrap"),
        (LOOPBACK, UBUNTU | CONTAINER | {PROFILE: "unconfined"}, "APPARMOR_PROFILE=owlery"),
        ("bwrap: Failed to make / slave", CONTAINER | {PROFILE: "docker-default (enforce)"}, "apparmor.d/owlery"),
        (LOOPBACK, UBUNTU | CONTAINER | {PROFILE: "owlery (unconfined)"}, "must be allowed to make user namespaces"),
        (DENIED, CONTAINER | {PROFILE: "containerd-default (enforce)"}, "components: [apparmor]"),
        (NO_NAMESPACE, UBUNTU | CONTAINER, "deploy/seccomp.json"),
        ("bwrap: Can't mount proc on /newroot/proc", CONTAINER, "procMount: Unmasked"),
        (NO_NAMESPACE, {"proc/sys/user/max_user_namespaces": "0"}, "sysctl user.max_user_namespaces"),
        (NO_NAMESPACE, {"proc/sys/kernel/unprivileged_userns_clone": "0"}, "unprivileged_userns_clone=1"),
        ("bwrap: Unknown option --disable-userns", UBUNTU, "0.8 or later"),
    ],
)
def test_a_refusal_of_the_sandbox_names_the_step(tmp_path, monkeypatch, complaint, machine, step):
    monkeypatch.delenv("container", raising=False)
    for path, text in machine.items():
        (tmp_path / path).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / path).write_text(f"{text}\n")
    refusal = namespaces.refusal(f"{complaint}\n", tmp_path)
    assert (complaint.rstrip(".") in refusal, step in refusal, "\n" in refusal) == (True, True, False)


@pytest.mark.parametrize(
    "command",
    [
        ["make", "preflight"],
        ["owlery", "doctor"],
        ["owlery", "worker"],
        ["owlery", "serve", "--no-workers", "--port=0"],
    ],
    ids=" ".join,
)
def test_each_door_names_the_cause_where_user_namespaces_are_off(tmp_path, command):
    """The limit belongs to a namespace of the test's own."""
    if subprocess.run(["unshare", "--map-root-user", "true"]).returncode:
        pytest.skip("this machine lets only bubblewrap make user namespaces")
    script = 'echo 0 > /proc/sys/user/max_user_namespaces && exec "$@"'
    result = subprocess.run(
        ["unshare", "--map-root-user", "sh", "-c", script, "sh", *command],
        cwd=CHECKOUT,
        env=os.environ | {"OWLERY_DATA_DIR": str(tmp_path)},
        capture_output=True,
        text=True,
        timeout=120,
    )
    assert result.returncode != 0
    assert "User namespaces are switched off" in result.stdout + result.stderr


def test_an_old_compiler_is_named_before_anything_is_built(tmp_path):
    (tmp_path / "node").write_text("#!/bin/sh\necho v20.9.0\n")
    (tmp_path / "node").chmod(0o755)
    environment = os.environ | {"PATH": f"{tmp_path}:{os.environ['PATH']}"}
    result = subprocess.run(CHECKOUT / "scripts/need-compilers", env=environment, capture_output=True, text=True)
    assert (result.returncode, result.stderr.count("\n")) == (1, 1)
    assert "Node.js 20.19 or later, and `node` is 20.9" in result.stderr


def test_containers_name_the_shipped_profile_only_when_asked():
    """A node without AppArmor, or a host that has not loaded a profile, refuses a container that names one."""
    assert "\nprofile owlery flags=" in (CHECKOUT / "deploy/apparmor/owlery").read_text()
    services = yaml.safe_load((CHECKOUT / "docker-compose.yml").read_text())["services"]
    folder = CHECKOUT / "deploy/kubernetes"
    [patch] = yaml.safe_load((folder / "apparmor/kustomization.yaml").read_text())["patches"]
    [change] = yaml.safe_load(patch["patch"])
    assert change["value"] == {"type": "Localhost", "localhostProfile": "owlery"}
    for service, manifest in (("api", "api.yaml"), ("worker", "workers.yaml")):
        assert "apparmor=${APPARMOR_PROFILE:-unconfined}" in services[service]["security_opt"]
        patched = next(yaml.safe_load_all((folder / manifest).read_text()))
        for step in change["path"].split("/")[1:]:
            patched = patched[int(step) if step.isdigit() else step]
        assert patched == {"type": "Unconfined"}


def test_the_workflow_may_do_what_uploading_sarif_takes():
    permissions = yaml.safe_load((CHECKOUT / "integrations/github-workflow.yml").read_text())["permissions"]
    assert permissions == {"actions": "read", "contents": "read", "security-events": "write"}
