"""`owl lsp` in a sandbox, with LSP's framing taken off."""

import asyncio
import re
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import replace

from owlery_core import sandbox, toolchain
from owlery_core.scratch import scratch_folder
from owlery_core.settings import MIB, Settings

_CONTENT_LENGTH = re.compile(rb"content-length: *(\d+)", re.IGNORECASE)


class LanguageServer:
    def __init__(self, box: sandbox.Sandbox, process: asyncio.subprocess.Process) -> None:
        assert process.stdin and process.stdout
        self._box, self._pid, self._input, self._output = box, process.pid, process.stdin, process.stdout

    async def send(self, message: str) -> None:
        body = message.encode()
        self._input.write(b"Content-Length: %d\r\n\r\n%b" % (len(body), body))
        await self._input.drain()

    async def receive(self) -> str:
        header = _CONTENT_LENGTH.search(await self._output.readuntil(b"\r\n\r\n"))
        if header is None:
            raise EOFError
        if int(header[1]) > self._box.limits.output_mib * MIB:
            raise sandbox.LimitExceeded(f"{self._box.limits.output_mib} MiB in one message")
        return (await self._output.readexactly(int(header[1]))).decode(errors="replace")

    def enforce_limits(self) -> None:
        self._box.enforce_limits(self._pid)


@asynccontextmanager
async def start_language_server(settings: Settings) -> AsyncIterator[LanguageServer]:
    owl, z3 = toolchain.owl(), toolchain.z3()
    limits = replace(sandbox.Limits.for_stages(settings), memory_mib=settings.lsp_memory_mib)
    with scratch_folder(settings.scratch) as scratch:
        box = sandbox.Sandbox(scratch, limits, [owl, z3], variables={"OWL_Z3": str(z3), "OWL_CACHE_DIR": "proofs"})
        process = await asyncio.create_subprocess_exec(
            *box.wrap([owl, "lsp"]),
            cwd=scratch,
            env=box.environment,
            stdin=asyncio.subprocess.PIPE,
            stdout=asyncio.subprocess.PIPE,
            stderr=asyncio.subprocess.DEVNULL,
            start_new_session=True,
        )
        try:
            yield LanguageServer(box, process)
        finally:
            if process.returncode is None:
                sandbox.kill(process.pid)
            await process.communicate()
