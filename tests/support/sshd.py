"""A real sshd on loopback, with keys of its own, that lets in only the user who started it."""

import getpass
import os
import shutil
import socket
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

SSHD = shutil.which("sshd", path=f"{os.environ['PATH']}:/usr/sbin")
SERVER = """ListenAddress 127.0.0.1:{port}
HostKey {home}/key
AuthorizedKeysFile {home}/key.pub
PidFile none
StrictModes no
PasswordAuthentication no
UsePAM yes
"""
CLIENT = """Host worker
HostName 127.0.0.1
Port {port}
User {user}
IdentityFile {home}/key
IdentitiesOnly yes
BatchMode yes
UserKnownHostsFile {home}/known
"""


@contextmanager
def ssh_workers(home, count):
    """Yields xdist's specification of each worker. Each has a folder of its own in `home`."""
    subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", home / "key"], check=True)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    (home / "server").write_text(SERVER.format(port=port, home=home))
    (home / "client").write_text(CLIENT.format(port=port, home=home, user=getpass.getuser()))
    (home / "known").write_text(f"[127.0.0.1]:{port} {(home / 'key.pub').read_text()}")
    if os.geteuid() == 0:  # Otherwise only the service manager makes it.
        Path("/run/sshd").mkdir(exist_ok=True)
    command = [SSHD, "-D", "-f", home / "server", "-e"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            assert any("Server listening" in line for line in server.stderr)
            spec = f"ssh=worker//ssh_config={home / 'client'}//python={sys.executable}"
            yield [f"{spec}//chdir={home / f'worker-{n}'}" for n in range(count)]
        finally:
            server.terminate()
