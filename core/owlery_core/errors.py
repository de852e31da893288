"""Refusals that a user can act on. The API sends them as problem documents, and the command line prints them."""


class Refusal(Exception):
    """The message is a whole sentence that names the cause."""

    status = 400
    retry_after: int | None = None


class SignInNeeded(Refusal):
    status = 401


class NotFound(Refusal):
    status = 404


class Conflict(Refusal):
    status = 409


class Lost(Refusal):
    """It was stored, and asking again will not bring it back."""

    status = 410


class TooLarge(Refusal):
    status = 413


class Invalid(Refusal):
    status = 422


class OverQuota(Refusal):
    status = 429

    def __init__(self, message: str, retry_after: int) -> None:
        super().__init__(message)
        self.retry_after = retry_after


class Unavailable(Refusal):
    """Something that Owlery needs is missing or away."""

    status = 503
    retry_after = 5


class StoreFault(Unavailable):
    """The database, the artifact store or a folder is away, full or read-only. It may mend with no restart."""

    @property
    def for_operators(self) -> str:
        """With the driver's own words, which may name hosts and paths."""
        return f"{self} ({' '.join(str(self.__cause__).split())})" if self.__cause__ else str(self)


class MissingTool(Unavailable):
    """A job that meets this is undecided, not failed."""
