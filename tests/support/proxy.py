"""Two replicas behind nginx on the loopback address, set up as docs/deploying.md says."""

import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from tests.support import live

GUIDE = Path(__file__).parents[2] / "docs" / "deploying.md"
NAME = "lab.example.org"  # the proxy's, in the guide
NGINX = shutil.which("nginx", path=os.pathsep.join([*os.get_exec_path(), "/usr/sbin"]))


@contextmanager
def replicas(*options: str, user: str = "") -> Iterator[live.Server]:
    """Start them with these options. With `user`, a line of a password file, the proxy asks visitors to sign in."""
    options = (*options, "--allow-host", NAME)
    with live.server(*options) as first, live.server(*options) as second, tempfile.TemporaryDirectory() as name:
        folder, port = Path(name), live.free_port()
        folder.chmod(0o755)  # nginx's workers may be another user's
        site = re.findall(r"```nginx\n(.*?)```", GUIDE.read_text("utf-8"), re.DOTALL)[0]
        ports = {"8500": f"127.0.0.1:{port}", "8501": str(first.port), "8502": str(second.port)}
        site = re.sub(r"\b850[012]\b", lambda found: ports[found[0]], site)
        if user:
            site = site.replace("# auth_basic", "auth_basic").replace("/etc/nginx", name)
            (folder / "softmax-lab.users").write_text(user)
        spools = "".join(f"{kind}_temp_path {kind};" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
        whole = f"daemon off; pid nginx.pid; events {{}} http {{ access_log off; {spools} {site} }}"
        (folder / "nginx.conf").write_text(whole)
        with subprocess.Popen([str(NGINX), "-p", name, "-c", "nginx.conf", "-e", "stderr"]) as process:
            try:
                live.wait_for(process, port)
                yield live.Server(port, process.pid)
            finally:
                process.terminate()
