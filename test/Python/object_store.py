"""A MinIO on loopback, and a proxy before it that counts requests and spoils them."""

import contextlib
import http.client
import http.server
import os
import socket
import ssl
import subprocess
import threading
import time
from dataclasses import dataclass

import pyarrow.fs

KEY = "segfold-tests"
# AWS's secret keys have such characters.
SECRET = "never/shown+in-output"
REGION = "us-east-1"
# With these and an endpoint, the SDK asks no other address for anything.
SETTINGS = {
    "AWS_EC2_METADATA_DISABLED": "true",
    "AWS_ACCESS_KEY_ID": KEY,
    "AWS_SECRET_ACCESS_KEY": SECRET,
    "AWS_REGION": REGION,
    "AWS_DEFAULT_REGION": REGION,
    "AWS_CONFIG_FILE": os.devnull,
    "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
    "no_proxy": "127.0.0.1",
}


def _is_ready(port, is_secure):
    unchecked = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    unchecked.check_hostname, unchecked.verify_mode = False, ssl.CERT_NONE
    server = (
        http.client.HTTPSConnection("127.0.0.1", port, context=unchecked)
        if is_secure
        else http.client.HTTPConnection("127.0.0.1", port)
    )
    with contextlib.closing(server), contextlib.suppress(OSError):
        server.request("GET", "/minio/health/cluster")
        return server.getresponse().status == 200
    return False


def make_certificate(folder):
    """Makes `run_minio` serve HTTPS there. Returns the certificate, which signs itself."""
    (certs := folder / "certs").mkdir(parents=True)
    command = "openssl req -x509 -newkey rsa:2048 -nodes -keyout private.key -out public.crt"
    command += " -subj /CN=127.0.0.1 -addext subjectAltName=IP:127.0.0.1"
    subprocess.run(command.split(), cwd=certs, check=True, capture_output=True)
    return certs / "public.crt"


@contextlib.contextmanager
def run_minio(folder, buckets=()):
    """Gives the port."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    for bucket in buckets:
        (folder / "data" / bucket).mkdir(parents=True)
    settings = {
        "PATH": os.environ["PATH"],
        "HOME": str(folder),
        "MINIO_ROOT_USER": KEY,
        "MINIO_ROOT_PASSWORD": SECRET,
        "MINIO_UPDATE": "off",
        "MINIO_BROWSER": "off",
        "MINIO_CALLHOME_ENABLE": "off",
    }
    command = ["minio", "server", "--quiet", f"--address=127.0.0.1:{port}", "--certs-dir=certs"]
    is_secure = (folder / "certs/public.crt").exists()
    with subprocess.Popen([*command, "data"], cwd=folder, env=settings) as server:
        try:
            deadline = time.monotonic() + 60
            while not _is_ready(port, is_secure):
                assert server.poll() is None, "MinIO has stopped"
                assert time.monotonic() < deadline, "MinIO does not answer"
                time.sleep(0.1)
            yield port
        finally:
            server.kill()


@dataclass
class Request:
    method: str
    path: str
    # Of the reply.
    size: int = 0

    def is_read(self):
        return self.method == "GET" and "?" not in self.path


class _Forwarder(http.server.BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *args):
        pass

    def read_body(self):
        if self.headers["Transfer-Encoding"] != "chunked":
            return self.rfile.read(int(self.headers["Content-Length"] or 0))
        body = b""
        while True:
            line = self.rfile.readline()
            body += line + self.rfile.read((size := int(line, 16)) + 2)
            if not size:
                return body

    def forward(self):
        request, sent = Request(self.command, self.path), self.read_body()
        fault = self.server.spoil(request)
        status, headers, body = 503, [("Content-Length", "0")], b""
        if fault != "refuse":
            minio = http.client.HTTPConnection("127.0.0.1", self.server.minio)
            with contextlib.closing(minio):
                minio.request(self.command, self.path, sent or None, self.headers)
                reply = minio.getresponse()
                status, headers, body = reply.status, reply.getheaders(), reply.read()
        request.size = len(body)
        self.server.requests.append(request)
        self.send_response_only(status)
        for name, value in headers:
            if name not in ("Content-Length", "Transfer-Encoding") or self.command == "HEAD":
                self.send_header(name, value)
        if self.command != "HEAD":
            self.send_header("Content-Length", len(body) - (fault == "shorten"))
        self.end_headers()
        self.wfile.write({"cut": body[: len(body) // 2], "shorten": body[:-1]}.get(fault, body))
        self.close_connection |= fault == "cut"

    do_GET = do_HEAD = do_PUT = do_POST = do_DELETE = forward


class Proxy(http.server.ThreadingHTTPServer):
    """`spoil` may have a request refused, or its reply cut off, or shortened with its length."""

    request_queue_size = 64

    def __init__(self, minio):
        super().__init__(("127.0.0.1", 0), _Forwarder)
        self.minio, self.requests, self.spoil = minio, [], lambda request: None
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def handle_error(self, *args):
        """A client that has failed drops its other requests."""

    def fetched(self):
        """Returns the reads of objects since the last call."""
        requests, self.requests = self.requests, []
        return list(filter(Request.is_read, requests))


class Bucket:
    """A new bucket. pyarrow fills it directly, and segfold goes through the proxy."""

    def __init__(self, minio, name):
        self.name, self.proxy = name, Proxy(minio)
        self.endpoint = f"127.0.0.1:{self.proxy.server_port}"
        self.files = pyarrow.fs.S3FileSystem(
            access_key=KEY,
            secret_key=SECRET,
            region=REGION,
            endpoint_override=f"http://127.0.0.1:{minio}",
            allow_bucket_creation=True,
        )
        self.files.create_dir(name)

    def __truediv__(self, key):
        return f"s3://{self.name}/{key}"

    def with_secret(self, key, secret=SECRET):
        query = f"endpoint_override={self.endpoint}&scheme=http&region={REGION}"
        return f"s3://{KEY}:{secret}@{self.name}/{key}?{query}"

    def put(self, key, data):
        with self.files.open_output_stream(f"{self.name}/{key}", compression=None) as stream:
            stream.write(data)
        return self / key

    def get(self, key):
        with self.files.open_input_file(f"{self.name}/{key}") as file:
            return file.read()

    def delete(self, key):
        self.files.delete_file(f"{self.name}/{key}")
