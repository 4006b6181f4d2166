import socket
import ssl
from pathlib import Path
from typing import Annotated

import typer

from central_grading.commands.start import start
from firmware_app.domain.addresses import is_loopback
from firmware_app.domain.errors import InputError
from firmware_app.terminal import say

_Pem = Annotated[Path | None, typer.Option(metavar="FILE.pem", help="For TLS.")]


def serve(
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free port.")] = 8000,
    host: Annotated[str, typer.Option(help="Any but loopback needs TLS.")] = "127.0.0.1",
    workers: Annotated[int, typer.Option(min=1, max=64)] = 1,
    certificate: _Pem = None,
    key: _Pem = None,
) -> None:
    """Serve the graders' pages and the devices."""
    start()
    from django.conf import settings
    from django.contrib.auth.models import User

    from central_grading.site.server import Server

    if not is_loopback(host) and not (certificate and settings.SESSION_COOKIE_SECURE):
        raise InputError("Beyond this machine, give --certificate and set EYECAMP_CENTRAL_URL.")
    try:
        if certificate:
            ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER).load_cert_chain(certificate, key)
    except OSError as error:
        raise InputError(f"The certificate and its key cannot be used: {error}") from error
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    listener = socket.create_server((host, port), family=family, backlog=2048)
    if not User.objects.exists():
        say("Nobody can sign in yet. Add a manager: eyecamp-central add-user NAME --manager")
    name = f"[{host}]" if ":" in host else host
    say(f"Serving on http{'s' * bool(certificate)}://{name}:{listener.getsockname()[1]}")
    tls = {"certfile": str(certificate), "keyfile": str(key or certificate)} if certificate else {}
    Server(bind=f"fd://{listener.detach()}", workers=workers, **tls).run()
