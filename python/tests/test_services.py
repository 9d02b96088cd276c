"""The real services of examples/services, on loopback. bench/services.py learns them in full."""

import os
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from dfalearn import check, draft


@pytest.fixture
def services(root, monkeypatch):
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")
    return root / "examples/services"


def require_module(name):
    if not os.environ.get("DFALEARN_REQUIRE_TOOLS"):
        pytest.importorskip(name)


@pytest.mark.parametrize(
    ("name", "module", "run"),
    [
        ("radicale", "radicale", "PUT/409 MKCALENDAR/201 PUT/201 GET/200 DELETE_CALENDAR/200 GET/404"),
        ("smtp_starttls", "aiosmtpd", "EHLO/250 MAIL/530 STARTTLS/220 EHLO/250 MAIL/250 RCPT/250 DATA/354+250"),
        ("git", "os", "ADD/128 WRITE/0 COMMIT/1 ADD/0 COMMIT/0 REMOVE/0 REMOVE/128"),
    ],
)
def test_a_service_follows_its_protocol(services, name, module, run):
    require_module(module)
    inputs, outputs = zip(*(step.split("/") for step in run.split()), strict=True)
    assert check(system=services / f"{name}.toml", replay=[(inputs, outputs), (inputs[:2], outputs[:2])])


def test_a_draft_finds_the_fault_of_the_shop_and_uses_no_proxy(services, monkeypatch):
    require_module("fastapi")
    script = "import json, shop; print(json.dumps(shop.app.openapi()))"
    Path("openapi.json").write_bytes(subprocess.check_output([sys.executable, "-c", script], cwd=services))
    start = f"python3 -m uvicorn shop:app --app-dir '{services}' --port {{port}}"
    Path("shop.toml").write_text(draft("openapi.json", start=start))
    with socket.create_server(("127.0.0.1", 0)) as proxy:
        for variable in ["http_proxy", "HTTP_PROXY", "ALL_PROXY"]:
            monkeypatch.setenv(variable, f"http://127.0.0.1:{proxy.getsockname()[1]}")
        for variable in ["no_proxy", "NO_PROXY"]:
            monkeypatch.delenv(variable, raising=False)
        outcome = check(system="shop.toml", ltl='G("CANCEL/200" -> (!"PAY/200" W "CREATE/201"))')
        proxy.setblocking(False)
        with pytest.raises(BlockingIOError):
            proxy.accept()
    assert outcome.inputs == ("CREATE", "PAY", "CANCEL", "PAY")
