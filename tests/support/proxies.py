"""What stands between a client and the server: nginx as deploy/ sets it up, and a company's proxy."""

import select
import socket
import socketserver
import ssl
import subprocess
import threading
from contextlib import contextmanager, suppress

from tests.support import tools
from tests.support.server import ROOT
from tests.support.services import Service, free_port

# The clients use no proxy for loopback. This is 127.0.0.1 too, in a spelling that they do not know.
NOT_KNOWN_AS_LOOPBACK = "127.1"


class Nginx(Service):
    tool = "nginx"

    def command(self):
        return [self.program, "-p", self.folder, "-e", "stderr", "-c", self.folder / "nginx.conf"]

    def configure(self, servers, names="IP:127.0.0.1"):
        self.plain_port = free_port()
        site = (ROOT / "deploy/nginx.conf").read_text()
        for shipped, ours in {
            "127.0.0.1:8001 ": f"127.0.0.1:{servers[0].port} ",
            "127.0.0.1:8002 ": f"127.0.0.1:{servers[-1].port} ",
            "listen 80;": f"listen 127.0.0.1:{self.plain_port};",
            "listen 443 ": f"listen 127.0.0.1:{self.port} ",
            "/etc/letsencrypt/live/elicit.example.com": str(self.folder),
            "/var/log/nginx": str(self.folder),
        }.items():
            assert shipped in site
            site = site.replace(shipped, ours)
        kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
        scratch = "".join(f"{kind}_temp_path {kind};" for kind in kinds)
        head = "daemon off; master_process off; pid pid; events {}"
        (self.folder / "nginx.conf").write_text(f"{head} http {{ access_log off; {scratch}\n{site} }}")
        certificate = "req -x509 -newkey rsa:2048 -nodes -keyout privkey.pem -out fullchain.pem -days 1"
        subject = f"-subj /CN=127.0.0.1 -addext subjectAltName={names}"
        command = [tools.require("OpenSSL"), *certificate.split(), *subject.split()]
        subprocess.run(command, cwd=self.folder, check=True, capture_output=True)


class Tinyproxy(Service):
    tool = "Tinyproxy"

    def command(self):
        settings = [f"Port {self.port}", "Listen 127.0.0.1", "BasicAuth agent s3cret", "LogLevel Connect"]
        (self.folder / "tinyproxy.conf").write_text("\n".join([*settings, "Timeout 600", ""]))
        return [self.program, "-d", "-c", "tinyproxy.conf"]

    def url(self, password="s3cret"):
        return f"http://agent:{password}@127.0.0.1:{self.port}"

    def tunnels(self):
        return (self.folder / "log").read_text().count("CONNECT 127.")


@contextmanager
def tls_in_front_of(port, certificates):
    """Gives a port that speaks TLS, with nginx's certificate, and passes the bytes on."""
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificates / "fullchain.pem", certificates / "privkey.pem")

    def carry(request, *_):
        outer = context.wrap_socket(request, server_side=True)
        with outer, socket.create_connection(("127.0.0.1", port)) as inner, suppress(OSError):
            while data := (source := select.select([outer, inner], [], [])[0][0]).recv(65536):
                (inner if source is outer else outer).sendall(data)

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), carry) as front:
        threading.Thread(target=front.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield front.server_address[1]
        finally:
            front.shutdown()
