"""Where the model is, which API it speaks and which key opens it."""

import os
import re
from dataclasses import dataclass, field
from urllib.parse import SplitResult, urlsplit

from ..errors import ModelError
from ..settings import Settings

DEFAULT_MODEL = "gpt-6.1-terra"
DEFAULT_TIMEOUT_MS = 120_000
_OPENAI_URL = "https://api.openai.com/v1"
_OPENAI_HOST = re.compile(r"(.+\.)?api\.openai\.com")
_AZURE_HOST = re.compile(r".+\.(openai|cognitiveservices|services\.ai)\.azure\.(com|us|cn)")


@dataclass(frozen=True)
class Endpoint:
    # Kept out of the repr, which `pytest -l` prints. A URL can hold credentials too.
    url: SplitResult = field(repr=False)
    key: str = field(repr=False)
    model: str
    api: str
    timeout_seconds: float

    @property
    def address(self) -> str:
        """The base URL without credentials or query, fit to print."""
        return f"{self.url.scheme}://{self.url.netloc.rpartition('@')[2]}{self.url.path}"

    def without_credentials(self, text: str) -> str:
        """Mask what a server echoed of the key, whole or in part."""
        for secret in filter(None, (self.key, self.url.password, self.url.query)):
            # A dummy key such as `x` must not garble every word that holds that letter.
            text = re.sub(re.escape(secret) if len(secret) >= 8 else rf"\b{re.escape(secret)}\b", "***", text)
        return " ".join("***" if "****" in word else word for word in text.split())


def read_endpoint(settings: Settings) -> Endpoint | None:
    """Read the environment as it is now. None means that nothing asks for a model."""
    # Credentials stay out of local variables, since `pytest -l` prints those.
    if not (_variable("OPENAI_API_KEY") or _variable("OPENAI_BASE_URL") or settings.model):
        return None
    host = _base_url().hostname or ""
    hosted = bool(_OPENAI_HOST.fullmatch(host) or _AZURE_HOST.fullmatch(host))
    model = settings.model or DEFAULT_MODEL
    if hosted and not _variable("OPENAI_API_KEY"):
        raise ModelError(
            f"The model {model} at {host} needs a key, and OPENAI_API_KEY is not set.",
            fix="set OPENAI_API_KEY, or set OPENAI_BASE_URL to a server that needs no key",
        )
    if not re.fullmatch(r"[ -~]*", _variable("OPENAI_API_KEY")):
        raise ModelError("OPENAI_API_KEY holds a line break or a character that no key has.", fix="copy the key again")
    api = settings.api or ("responses" if hosted else "chat")
    return Endpoint(_base_url(), _variable("OPENAI_API_KEY"), model, api, _timeout_seconds())


def _variable(name: str) -> str:
    return os.environ.get(name, "").strip()


def _base_url() -> SplitResult:
    if not _is_web_address(_variable("OPENAI_BASE_URL") or _OPENAI_URL):
        raise ModelError(
            "OPENAI_BASE_URL is not an http or https URL.", fix="give one such as http://localhost:11434/v1"
        )
    url = urlsplit(_variable("OPENAI_BASE_URL") or _OPENAI_URL)
    path = url.path.rstrip("/")
    if _AZURE_HOST.fullmatch(url.hostname or "") and path in ("", "/openai"):
        path = "/openai/v1"  # Azure's portal shows the resource's address without it.
    return url._replace(path=path, fragment="")


def _is_web_address(text: str) -> bool:
    try:
        url = urlsplit(text)
        return url.scheme in ("http", "https") and bool(url.hostname) and url.port != 0 and text.isprintable()
    except ValueError:
        return False


def _timeout_seconds() -> float:
    text = _variable("PAGEAI_MODEL_TIMEOUT") or str(DEFAULT_TIMEOUT_MS)
    if not re.fullmatch(r"[1-9][0-9]{0,8}", text):
        raise ModelError(f"PAGEAI_MODEL_TIMEOUT is {text!r}: expected a number of milliseconds above 0")
    return int(text) / 1000
