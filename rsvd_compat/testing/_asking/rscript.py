"""An R in another process, started by any command that ends in `Rscript`."""

import os
import secrets
import shlex
import subprocess
import sys
import tempfile
from contextlib import ExitStack, suppress
from importlib.resources import files
from pathlib import Path

# How long R has to leave by itself, and how much of its last output an error shows.
_SECONDS_TO_QUIT = 5
_LAST_CHARACTERS = 2000


def r_source(name: str) -> str:
    return files(__package__).joinpath(name).read_text("utf-8")


class Rscript:
    """Carries requests to the driver. R starts at the first, and again after it has died.

    Everything goes through R's standard input and output, so R need not share our files.
    """

    def __init__(self, command: str) -> None:
        self.command = command
        self._process: subprocess.Popen[bytes] | None = None
        self._resources = ExitStack()
        # Tells a reply from whatever else R prints.
        self._marker = secrets.token_hex(16)

    def __call__(self, request: bytes) -> list[bytes]:
        try:
            if self._process is None or self._process.poll() is not None:
                self.close()
                self._start()
            return self._exchange(request.hex(), "R stopped while it ran this code")
        except BaseException:
            # After an interrupt, R's next reply would be to the wrong request.
            if self._process:
                self._process.kill()
            self.close()
            raise

    def close(self) -> None:
        if process := self._process:
            self._process = None
            with suppress(subprocess.TimeoutExpired, OSError):
                process.communicate(timeout=_SECONDS_TO_QUIT)
            process.kill()
            process.wait()
        self._resources.close()

    def _start(self) -> None:
        self._errors = self._resources.enter_context(tempfile.TemporaryFile("a+b"))  # noqa: SIM115
        self._errors_shown = 0
        try:
            self._process = subprocess.Popen(
                [*self._arguments(), "-"],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=self._errors,
                env=os.environ | {"LANGUAGE": "en"},
            )
        except (OSError, ValueError) as error:
            raise RuntimeError(f"cannot start R with {self.command!r}: {error}") from None
        # One expression, so that R has read all of it before the server reads a request.
        program = f'({r_source("server.R")})({r_source("driver.R")}, "{self._marker}")'
        hint = "It must end in Rscript and pass on standard input, as 'docker run -i' does"
        self._exchange(program, f"cannot start R with {self.command!r}. {hint}")

    def _arguments(self) -> list[str]:
        if Path(self.command).is_file():
            return [self.command]
        is_posix = os.name == "posix"
        words = shlex.split(self.command, posix=is_posix)
        return [os.path.expanduser(w) if is_posix else w.strip('"') for w in words]  # noqa: PTH111

    def _exchange(self, text: str, failure: str) -> list[bytes]:
        process = self._process
        assert process and process.stdin and process.stdout  # noqa: PT018
        with suppress(BrokenPipeError):
            process.stdin.write(text.encode() + b"\n")
            process.stdin.flush()
        for line in process.stdout:
            printed, marker, reply = line.partition(self._marker.encode())
            sys.stdout.write(printed.decode(errors="replace"))
            if marker:
                sys.stderr.write(self._new_errors())
                return [bytes.fromhex(part.decode()) for part in reply.split()]
        status = process.wait()
        said = self._new_errors()[-_LAST_CHARACTERS:]
        raise RuntimeError(f"{failure} (exit status {status})\n{said}".strip())

    def _new_errors(self) -> str:
        self._errors.seek(self._errors_shown)
        text = self._errors.read()
        self._errors_shown += len(text)
        return text.decode(errors="replace")
