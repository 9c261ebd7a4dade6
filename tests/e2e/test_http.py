"""What HTTP asks of a client, beyond the faults of test_faults.py."""

import time
from email.utils import formatdate

import pytest

from support.index import Response
from support.packages import wheel


def with_headers(index, headers):
    def answer(request):
        response = index.respond(request)
        response.headers |= headers
        return response

    index.fault = answer


@pytest.mark.parametrize(
    ("headers", "is_reused"),
    [
        ({"Expires": formatdate(time.time() + 3600, usegmt=True)}, True),
        ({"Expires": "0"}, False),
        ({"Expires": formatdate(1000, usegmt=True), "Date": "yesterday"}, False),
        ({"Cache-Control": "max-age=600", "cache-control": "no-cache"}, False),
        ({"Cache-Control": "public", "cache-control": "max-age=600"}, True),
        ({"Cache-Control": "max-age=600", "Age": "600"}, False),
    ],
)
def test_freshness(abilock, index, headers, is_reused):
    with_headers(index.add(wheel("a", "1")), headers)
    abilock.resolve("a")
    index.add(wheel("a", "2"))
    assert abilock.resolve("a").pins == {"a": "1" if is_reused else "2"}


def test_retry_after_may_be_a_date(abilock, index):
    index.add(wheel("a", "1"))
    opens = []

    def answer(_):
        opens.append(opens[0] if opens else int(time.time()) + 2)
        refusal = Response(429, b"", {"Retry-After": formatdate(opens[0] + 1, usegmt=True)})
        return refusal if time.time() < opens[0] else None

    index.fault = answer
    assert abilock.resolve("a", "--retries", "1").pins == {"a": "1"}


def test_archives_are_asked_for_as_they_are(abilock, index):
    index.pep658 = False
    with_headers(index.add(wheel("a", "1")), {})
    abilock.resolve("a")
    encodings = {request.path.split("/")[1]: request.headers["Accept-Encoding"] for request in index.requests}
    assert "gzip" in encodings["simple"]
    assert encodings["files"] == "identity"


def test_waiting_for_a_connection_is_no_stall(abilock, index):
    """Without HTTP/2, three rounds of requests share the connections."""
    names = [f"p{n}" for n in range(90)]
    index.add(*(wheel(name, "1") for name in names))
    index.fault = lambda request: time.sleep(1.2 * request.path.startswith("/simple"))
    assert len(abilock.resolve("\n".join(names), "--timeout", "2", "--retries", "0").pins) == len(names)
