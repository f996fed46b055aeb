"""`on_failure` and the Prometheus metrics."""

import socket
import time
from contextlib import closing
from http.client import HTTPConnection

import pytest
from prometheus_client.parser import text_string_to_metric_families

from tests.servers.process import free_port


@pytest.fixture
def alerts(sorter):
    sorter.configure(on_failure='echo "$MAILSORTER_ACCOUNT: $MAILSORTER_ERROR" >> alerts')
    (file := sorter.folder / "alerts").touch()
    return lambda: file.read_text("utf-8").splitlines()


def test_on_failure_runs_once_and_again_only_after_the_account_has_worked(owner, sorter, alerts):
    counts = []
    for password in "wrong", "wrong", owner.user.password, "wrong":
        sorter.configure(password=password)
        sorter.once(exit_code=None)
        counts.append(len(alerts()))
    assert counts == [1, 1, 1, 2]
    assert alerts()[0].startswith("pat: ")


def test_on_failure_waits_out_a_short_outage(sorter, proxy, alerts, monkeypatch):
    proxy.cut_before("CAPABILITY")
    sorter.once(exit_code=1)
    assert alerts() == []
    monkeypatch.setattr(time, "time", lambda now=time.time: now() + 2 * 3600)
    proxy.cut_before("CAPABILITY")
    sorter.once(exit_code=1)
    assert len(alerts()) == 1


def test_an_on_failure_that_fails_is_logged(sorter):
    sorter.configure(password="wrong", on_failure="exit 3")
    assert "on_failure exited with 3" in sorter.once(exit_code=1).output


def serve_metrics(sorter, port):
    with sorter.config_file.open("a") as config:
        config.write(f"metrics: {port}\n")


def scrape(port):
    with closing(HTTPConnection("127.0.0.1", port)) as connection:
        connection.request("GET", "/metrics")
        families = text_string_to_metric_families(connection.getresponse().read().decode())
    return {(s.name, *s.labels.values()): s.value for family in families for s in family.samples}


def test_metrics_count_moves_and_show_a_failing_account(owner, trained):
    trained.add_account("bad", owner, password="wrong")
    serve_metrics(trained, port := free_port())
    with trained.daemon() as daemon:
        daemon.wait_until(lambda: "watching" in daemon.log())
        daemon.junks(owner)
        daemon.wait_until(lambda: scrape(port)["mailsorter_messages_total", "pat", "moved"] == 1)
        daemon.wait_until(lambda: scrape(port)["mailsorter_account_up", "bad"] == 0)
        daemon.wait_until(lambda: scrape(port)["mailsorter_last_pass_timestamp_seconds", "pat"])
        assert scrape(port)["mailsorter_account_up", "pat"] == 1


def test_a_metrics_port_that_is_taken_is_named(sorter):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        serve_metrics(sorter, port := taken.getsockname()[1])
        result = sorter.process("run")
    assert result.returncode == 1
    assert f"Cannot serve metrics on 127.0.0.1:{port}" in result.stderr.decode()
