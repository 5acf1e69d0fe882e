"""An HTTP server that a toolkit may talk to, and no other."""

import base64
import contextlib
import re
import time
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import httpx2

from ...errors import PageAIError, ToolError
from .credentials import Credentials, credentials_in_headers, names_a_credential

__tracebackhide__ = True  # pytest would print these frames' arguments, which hold credentials

MAX_REDIRECTS = 5


@dataclass(frozen=True, repr=False)
class Reply:
    status: int
    headers: httpx2.Headers
    content: bytes
    encoding: str


class Endpoint:
    """`label` names the server in errors, where its URL could give a credential away."""

    def __init__(
        self, label: str, url: str, headers: Mapping[str, Any], *, max_bytes: int, hidden: Iterable[str] = ()
    ) -> None:
        self.label = label
        self._max_bytes = max_bytes
        given = _parse(label, url)
        self._base = given.copy_with(userinfo=b"", query=None, fragment=None, path=given.path.rstrip("/") + "/")
        self.query = dict(given.params)
        self._headers = {name: _header_value(label, name, value) for name, value in headers.items()}
        if given.userinfo and "authorization" not in map(str.lower, headers):
            pair = base64.b64encode(f"{given.username}:{given.password}".encode()).decode()
            self._headers["Authorization"] = f"Basic {pair}"
        in_query = [value for name, value in self.query.items() if names_a_credential(name)]
        self.credentials = Credentials(
            [given.password or given.username, *credentials_in_headers(self._headers), *in_query, *hidden]
        )

    @contextlib.contextmanager
    def connect(self) -> Iterator[httpx2.Client]:
        is_local = self._base.host in ("localhost", "127.0.0.1", "::1")  # which no proxy can reach
        with httpx2.Client(headers=self._headers, trust_env=not is_local) as client:
            yield client

    def send(
        self,
        client: httpx2.Client,
        method: str,
        path: str,
        *,
        seconds: float,
        query: Mapping[str, Any] | None = None,
        body: Any = None,
    ) -> Reply:
        """`path` is quoted already. Redirects are followed as long as they stay under the base URL."""
        deadline = time.monotonic() + seconds
        try:
            url = str(self._base) + path.lstrip("/")
            params = {**(query or {}), **self.query}
            request = client.build_request(method, url, params=params, json=body, timeout=seconds)
            for _ in range(MAX_REDIRECTS + 1):
                with contextlib.closing(client.send(request, stream=True)) as response:
                    if response.next_request is None:
                        content = self._read(response, deadline)
                        return Reply(response.status_code, response.headers, content, response.encoding or "utf-8")
                request = response.next_request
                self._refuse_leaving(request.url)
        except httpx2.TimeoutException:
            raise ToolError(f"{self.label} did not answer within {seconds:g} seconds.") from None
        except (httpx2.HTTPError, httpx2.InvalidURL) as error:
            where = self._base.netloc.decode()
            raise ToolError(self.credentials.hide(f"The request to {self.label} at {where} failed: {error}")) from None
        raise ToolError(f"{self.label} redirected more than {MAX_REDIRECTS} times.")

    def _refuse_leaving(self, url: httpx2.URL) -> None:
        same_origin = (url.scheme, url.netloc) == (self._base.scheme, self._base.netloc)
        if not same_origin or not f"{url.path}/".startswith(self._base.path) or ".." in url.path.split("/"):
            target = self.credentials.hide(f"{url.scheme}://{url.netloc.decode()}{url.path}")
            raise ToolError(f"{self.label} redirected to {target}, which is outside its base URL.")

    def _read(self, response: httpx2.Response, deadline: float) -> bytes:
        content = bytearray()
        for chunk in response.iter_bytes():
            content += chunk
            if len(content) > self._max_bytes:
                raise ToolError(f"{self.label} sent more than the limit of {self._max_bytes:,} bytes.")
            if time.monotonic() > deadline:  # The client's own timeout starts anew with each byte.
                raise httpx2.ReadTimeout("")
        return bytes(content)


def _parse(label: str, url: str) -> httpx2.URL:
    with contextlib.suppress(httpx2.InvalidURL):
        parsed = httpx2.URL(str(url).strip())
        if parsed.scheme in ("http", "https") and parsed.host:
            return parsed
    raise PageAIError(f"{label} needs a URL that starts with http:// or https://.")


def _header_value(label: str, name: str, value: Any) -> str:
    """Checked here, because the HTTP client's own error would quote the value."""
    text = str(value).strip()
    if value is None or not re.fullmatch(r"[\t -~]*", text):
        raise PageAIError(f"The header {name} of {label} must be one line of ASCII text.")
    return text
