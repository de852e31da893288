"""Every setting, read from `OWLERY_*` variables. docs/operating.md describes them."""

import os
from contextlib import suppress
from pathlib import Path
from typing import Literal

from pydantic import Field, NonNegativeInt, PositiveFloat, PositiveInt
from pydantic_settings import BaseSettings, SettingsConfigDict

MIB = 1024 * 1024
_PACKAGE = Path(__file__).parent


def user_data_dir() -> Path:
    return Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local/share") / "owlery"


def _user_cache_dir() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "owlery"


def _shipped(in_wheel: str, in_checkout: str) -> Path:
    bundled = _PACKAGE / "bundled"
    return bundled / in_wheel if bundled.is_dir() else _PACKAGE.parents[1] / in_checkout


EXPLANATIONS = _shipped("explain", "toolchain/crates/owl-cli/explain")
"""The page of each diagnostic code."""


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="OWLERY_", env_ignore_empty=True, hide_input_in_errors=True)

    data_dir: Path = Field(default_factory=lambda: user_data_dir() / "data")
    cache_dir: Path = Field(default_factory=_user_cache_dir)
    scratch_dir: Path | None = None
    frontend_dir: Path = _shipped("frontend", "frontend/dist")
    examples_dir: Path = _shipped("examples", "examples")

    database_url: str | None = None
    broker_url: str | None = None
    artifacts_url: str | None = None
    signing_key_file: Path | None = None
    verus_mounts: str = ""

    access: Literal["auto", "token", "anonymous"] = "auto"
    token_over_http: bool = False
    log_format: Literal["text", "json"] = "text"

    owner_jobs_per_minute: PositiveInt = 120
    owner_active_jobs: PositiveInt = 20
    owner_storage_mib: PositiveInt = 1024
    retention_days: PositiveFloat = 30

    check_slots: NonNegativeInt = 1
    build_slots: NonNegativeInt = 1
    silence_seconds: PositiveFloat = 20
    drain_seconds: PositiveFloat = 60

    stage_seconds: PositiveInt = 900
    stage_cpu_seconds: PositiveInt = 1800
    stage_memory_mib: PositiveInt = 4096
    stage_processes: PositiveInt = 128
    stage_disk_mib: PositiveInt = 2048
    stage_output_mib: PositiveInt = 16
    search_seconds: PositiveInt = 60

    lsp_servers: PositiveInt = 16
    lsp_servers_per_owner: PositiveInt = 8
    lsp_memory_mib: PositiveInt = 2048
    lsp_idle_seconds: PositiveFloat = 900

    @property
    def database(self) -> str:
        return self.database_url or f"sqlite:///{self.data_dir.resolve() / 'owlery.db'}"

    @property
    def scratch(self) -> Path:
        return (self.scratch_dir or self.data_dir / "scratch").resolve()

    @property
    def signing_key(self) -> Path:
        return self.signing_key_file or self.data_dir / "signing-key.pem"

    def make_data_dir(self) -> None:
        self.data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
        # A folder that was there already, such as a restored backup, may be open to the machine's other users.
        if self.database_url is None:
            with suppress(FileExistsError):
                (self.data_dir / "owlery.db").touch(mode=0o600, exist_ok=False)
        if self.artifacts_url is None:
            (self.data_dir / "artifacts").mkdir(mode=0o700, exist_ok=True)
        for path in (*self.data_dir.glob("owlery.db*"), self.data_dir / "artifacts"):
            with suppress(OSError):
                path.chmod(path.stat().st_mode & 0o770)
