"""Keeps the tests, and the commands that they run, from the user's cache and from the network."""

import os
import uuid

import object_store
import pytest

os.environ["SEGFOLD_CACHE"] = "off"
for name in [name for name in os.environ if name.startswith("AWS_")]:
    del os.environ[name]
os.environ.update(object_store.SETTINGS)


@pytest.fixture(scope="session")
def minio(tmp_path_factory):
    with object_store.run_minio(tmp_path_factory.mktemp("minio")) as port:
        yield port


@pytest.fixture
def bucket(minio, monkeypatch):
    made = object_store.Bucket(minio, uuid.uuid4().hex)
    monkeypatch.setenv("AWS_ENDPOINT_URL", f"http://{made.endpoint}")
    with made.proxy:
        yield made
        made.proxy.shutdown()
