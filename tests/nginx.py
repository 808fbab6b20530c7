"""A real nginx on loopback."""

import os
import shutil
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

from tests.crawling import wait_for
from tests.needs import need
from tests.ports import free_port, is_listening

_CONFIG = """
daemon off; master_process off; pid {folder}/pid; error_log {folder}/errors;
events {{}}
http {{
    types {{ text/html html; text/css css; text/javascript js; text/plain txt; image/png png; }}
    default_type application/octet-stream;
    log_format sizes '$status $bytes_sent $request_uri';
    access_log {log} sizes;
    client_body_temp_path {folder}; proxy_temp_path {folder}; fastcgi_temp_path {folder};
    uwsgi_temp_path {folder}; scgi_temp_path {folder};
    server {{ listen 127.0.0.1:{port}; root {root}; }}
}}
"""


@contextmanager
def nginx(root, log=os.devnull):
    """Gives its origin. Each line of the ``log`` is a status, the bytes sent and a path."""
    program = need(shutil.which("nginx") or shutil.which("/usr/sbin/nginx"), "nginx")
    with tempfile.TemporaryDirectory() as folder:
        port, config = free_port(), Path(folder, "nginx.conf")
        config.write_text(_CONFIG.format(folder=folder, port=port, root=root, log=log))
        with subprocess.Popen([program, "-c", config, "-e", f"{folder}/errors"]) as server:
            try:
                wait_for(lambda: is_listening(port))
                yield f"http://127.0.0.1:{port}"
            finally:
                server.terminate()
