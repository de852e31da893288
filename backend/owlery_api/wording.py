"""A problem's `message`: what went wrong and what to do, for a person who did not write the request."""

from collections.abc import Mapping
from typing import Any

from owlery_core.errors import NotFound, OverQuota, Refusal, SignInNeeded, TooLarge, Unavailable

OUT_OF_STEP = "The server did not understand the page. Reload it, since Owlery may have been upgraded."
FAILED = "Owlery failed on the server. Try again, and if it fails again, ask the server's operator to read its log."

_ABSENT = {
    "shares": "No shared snapshot has this link. Check that you copied all of it, or ask for it again.",
    "projects": "None of your projects has this link. Check that you copied all of it, or choose a project by name.",
    "jobs": "The server does not have this part of the run. Old runs expire, so run the project again.",
}

# The fields that a person types. The page fills in the others.
_TYPED = {
    "name": "A project's name must be one line of at most 200 characters, with no tab. Rename the project.",
    "token": "That is too long to be a token. Paste the token alone.",
}


def absent(path: str) -> str:
    """For an address that leads to nothing, whether or not it is well formed."""
    return _ABSENT.get(path.removeprefix("/api/v1/").partition("/")[0], OUT_OF_STEP)


def invalid(error: Mapping[str, Any], path: str) -> str:
    """For one of Pydantic's errors, whose own words may be a regular expression."""
    match error["loc"]:
        case ("path", *_):
            return absent(path)
        case ("body", field) if error["type"].startswith("string_"):
            return _TYPED.get(field, OUT_OF_STEP)
    return OUT_OF_STEP


def refused(refusal: Refusal, path: str) -> str:
    match refusal:
        case SignInNeeded() if path.endswith("/session"):
            return f"{refusal} Check that you copied all of it, or ask the server's operator for a new one."
        case SignInNeeded():
            return "This needs you to be signed in. Sign in, and try again."
        case NotFound():
            return absent(path) if path.startswith("/api/") else f"{refusal} Check the address."
        case OverQuota(retry_after=int(seconds)) if seconds <= 61:
            return f"{refusal} Wait a little, and try again."
        case TooLarge():
            return f"{refusal} Remove some files, and try again."
        case Unavailable():
            return f"{refusal} Try again in a moment, and tell the server's operator if it lasts."
    return str(refusal)
