"""The `owlery` command. Each command imports what it needs when it runs, so that all start quickly."""

import json
import signal
import sys
import traceback
from pathlib import Path
from typing import Annotated, Literal

import typer
from pydantic import ValidationError

from owlery_core import VERSION
from owlery_core.errors import Refusal, StoreFault
from owlery_core.schemas import DEFAULT_SESSIONS, MOST_SESSIONS, StageName
from owlery_core.settings import Settings

USAGE, UNDECIDED = 2, 3

app = typer.Typer(help="Prove Owl protocols secure, and compile them to verified Rust.", no_args_is_help=True)
token_app = typer.Typer(help="Tokens for a server's users.", no_args_is_help=True)
toolchain_app = typer.Typer(help="The tools that the stages use.", no_args_is_help=True)
attest_app = typer.Typer(help="The signed statements that come with crates.", no_args_is_help=True)
app.add_typer(token_app, name="token")
app.add_typer(toolchain_app, name="toolchain")
app.add_typer(attest_app, name="attest")

Data = Annotated[Path | None, typer.Option(metavar="DIR", help="The service's data folder.", file_okay=False)]


def _settings(data: Path | None = None) -> Settings:
    return Settings(data_dir=data) if data else Settings()


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"owlery {VERSION}")
        raise typer.Exit


@app.callback()
def options(
    version: Annotated[bool, typer.Option("--version", callback=_print_version, help="Print the version.")] = False,
) -> None:
    pass


@app.command()
def serve(
    host: Annotated[str, typer.Option(help="On any address but loopback, callers need a token.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free port.")] = 8000,
    data: Data = None,
    workers: Annotated[bool, typer.Option(help="Run workers too.")] = True,
) -> None:
    """Serve the API and the IDE, with workers."""
    from owlery import servers

    servers.serve(_settings(data), host, port, with_workers=workers)


@app.command()
def worker(data: Data = None) -> None:
    """Run workers for a server that shares their stores."""
    from owlery import servers

    servers.work(_settings(data))


@app.command()
def run(
    project: Annotated[Path, typer.Argument(metavar="FILE|DIR", exists=True, help="An entry file, or a folder.")],
    server: Annotated[str | None, typer.Option(metavar="URL", help="Run there, not here.")] = None,
    token: Annotated[str | None, typer.Option(envvar="OWLERY_TOKEN", help="For the server.")] = None,
    through: Annotated[StageName, typer.Option(help="The last stage to run.")] = "bench",
    out: Annotated[Path | None, typer.Option(metavar="DIR", file_okay=False, help="Save the artifacts here.")] = None,
    require_verus: Annotated[bool, typer.Option("--require-verus", help="Undecided unless Verus ran.")] = False,
    allow_holes: Annotated[
        bool, typer.Option("--allow-holes", help="Allow every hole, named in Owl.toml or not.")
    ] = False,
    fresh: Annotated[bool, typer.Option("--fresh", help="Run again what the server has run before.")] = False,
    sessions: Annotated[
        int, typer.Option(metavar="N", min=1, max=MOST_SESSIONS, help="The bound of the search after a rejection.")
    ] = DEFAULT_SESSIONS,
    sarif: Annotated[Path | None, typer.Option(metavar="FILE", dir_okay=False, help="Write diagnostics.")] = None,
    junit: Annotated[Path | None, typer.Option(metavar="FILE", dir_okay=False, help="Write test results.")] = None,
    name: Annotated[str | None, typer.Option("--project", metavar="ID", help="For its history and badge.")] = None,
    verbose: Annotated[bool, typer.Option("--verbose", "-v", help="Show the stages' logs.")] = False,
) -> None:
    """Take one project through the stages. Exits with 0 if accepted, 1 if rejected, and 3 if undecided."""
    from owlery import run as command

    # CI systems stop a job with SIGTERM, which must clean up as Ctrl-C does.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    outputs = command.Outputs(out, sarif, junit)
    outputs.clear()
    with command.connect(_settings(), server, token) as service:
        root, request = command.read_request(
            service,
            project,
            through=through,
            require_verus=require_verus,
            allow_holes=allow_holes,
            fresh=fresh,
            sessions=sessions,
            project=name,
        )
        status = command.run(service, root, request, outputs, verbose=verbose)
    raise typer.Exit(status)


@app.command()
def doctor(data: Data = None) -> None:
    """Say what is missing, and how to get it."""
    from owlery import doctor as command

    raise typer.Exit(0 if command.examine(_settings(data)) else UNDECIDED)


@app.command()
def openapi() -> None:
    """Print the API's OpenAPI document."""
    from owlery_api.app import create_app

    print(json.dumps(create_app(None).openapi(), indent=2))


@token_app.command("create")
def create_token(
    owner: str, label: Annotated[str, typer.Option(help="What it is for.")] = "", data: Data = None
) -> None:
    """Print a new token for OWNER. It cannot be shown again."""
    from owlery_core.store import database, owners

    print(owners.create_token(database.open_database(_settings(data)), owner, label))


@token_app.command("list")
def list_tokens(data: Data = None) -> None:
    """List each token's id, owner, state and label."""
    from owlery_core.store import database, owners

    for token in owners.list_tokens(database.open_database(_settings(data))):
        print(token["id"], token["owner"], "revoked" if token["revoked_at"] else "valid", token["label"], sep="\t")


@token_app.command("revoke")
def revoke_token(
    token_id: Annotated[str | None, typer.Argument(metavar="ID")] = None,
    every: Annotated[bool, typer.Option("--all", help="Every owner's tokens, as after a restore.")] = False,
    data: Data = None,
) -> None:
    """Make a token useless from now on."""
    from owlery_core.store import database, owners

    if every == (token_id is not None):
        raise typer.BadParameter("Give either a token's ID or --all.")
    opened = database.open_database(_settings(data))
    if token_id is None:
        owners.revoke_all_tokens(opened)
    else:
        owners.revoke_token(opened, token_id)


@toolchain_app.command()
def install(
    tool: Literal["verus"],
    archive: Annotated[
        Path | None, typer.Option("--from", metavar="FILE", exists=True, dir_okay=False, help="A local release zip.")
    ] = None,
    sha256: Annotated[str | None, typer.Option(help="The archive's hash, if it is not the official release.")] = None,
) -> None:
    """Install the release of Verus that generated crates are written for."""
    from owlery import verus

    verus.install(archive, sha256)


@toolchain_app.command()
def prepare(
    provider: Annotated[
        list[str] | None, typer.Option(help="`libcrux` (the default) or `fast`; may be repeated.")
    ] = None,
    confined: Annotated[bool, typer.Option("--sandbox/--no-sandbox", help="An image's build cannot have one.")] = True,
) -> None:
    """Download and compile what generated crates depend on, so that no job has to."""
    from owlery import run as command
    from owlery_core import sandbox

    if not confined:
        sandbox.switch_off()
    raise typer.Exit(max(command.prepare(_settings(), name) for name in provider or ["libcrux"]))


@attest_app.command("verify")
def verify_attestation(
    archive: Annotated[Path, typer.Argument(exists=True, dir_okay=False, help="A crate.tar.gz.")],
    key: Annotated[Path | None, typer.Option(help="The server's public key. Default: this machine's.")] = None,
    attestation: Annotated[Path | None, typer.Option(help="Default: attestation.json beside the archive.")] = None,
    recheck: Annotated[bool, typer.Option("--recheck", help="Also prove everything again here.")] = False,
    allow_holes: Annotated[
        bool, typer.Option("--allow-holes", help="Pass a proof with a hole that nobody allowed.")
    ] = False,
    sources: Annotated[Path | None, typer.Option(help="Default: sources.tar.gz beside the archive.")] = None,
    data: Data = None,
) -> None:
    """Check offline that a server vouches for exactly this archive. Exits with 1 if not, and 3 if undecided."""
    from owlery import attest

    envelope = attestation or archive.with_name("attestation.json")
    to_recheck = (sources or archive.with_name("sources.tar.gz")) if recheck else None
    raise typer.Exit(attest.verify(_settings(data), archive, envelope, key, to_recheck, allow_holes=allow_holes))


def main() -> None:
    try:
        app()
    except SystemExit as leaving:
        # Typer and Rich answer a closed pipe with 1, which would read as "rejected".
        sys.exit(128 + signal.SIGPIPE if isinstance(leaving.__context__, BrokenPipeError) else leaving.code)
    except Refusal as refusal:
        print(f"owlery: {refusal.for_operators if isinstance(refusal, StoreFault) else refusal}", file=sys.stderr)
        sys.exit(USAGE if refusal.retry_after is None else UNDECIDED)
    except ValidationError as error:
        for problem in error.errors():
            name = str(problem["loc"][0]) if problem["loc"] else error.title
            name = f"OWLERY_{name.upper()}" if error.title == Settings.__name__ else name
            print(f"owlery: {name}: {problem['msg']}", file=sys.stderr)
        sys.exit(USAGE)
    except OSError as error:
        print(f"owlery: {error}", file=sys.stderr)
        sys.exit(USAGE)
    except Exception:
        traceback.print_exc()
        sys.exit(70)  # Python's own 1 would read as "rejected".
