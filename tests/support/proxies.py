"""What stands between a client and the server: nginx as deploy/ sets it up, and a company's proxy."""

import subprocess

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
