"""Serves TensorZero's gateway from tensorzero.toml, and writes its address to tensorzero.url."""

import signal
from pathlib import Path

from tensorzero.tensorzero import _start_http_gateway

databases = dict.fromkeys(["clickhouse_url", "postgres_url", "valkey_url"])
gateway = _start_http_gateway(config_file="tensorzero.toml", async_setup=False, **databases)
Path("tensorzero.url").write_text(gateway.base_url + "\n")
signal.pause()
