"""Prometheus metrics. They name accounts, and nothing from any message."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from prometheus_client import CollectorRegistry, ProcessCollector, start_http_server
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from mailsorter.daemon.runner import Runner
from mailsorter.errors import MailsorterError
from mailsorter.store.log import Action


class _Accounts(Collector):
    def __init__(self, runners: Callable[[], list[Runner]]) -> None:
        self._runners = runners

    def collect(self) -> Iterator[Metric]:
        up = GaugeMetricFamily("mailsorter_account_up", "1 unless it fails.", labels=["account"])
        last_pass = GaugeMetricFamily(
            "mailsorter_last_pass_timestamp_seconds", "The last finished pass.", labels=["account"]
        )
        done = CounterMetricFamily(
            "mailsorter_messages", "Messages kept, moved and learned.", labels=["account", "action"]
        )
        for runner in self._runners():
            name = runner.account.name
            up.add_metric([name], runner.failure is None)
            last_pass.add_metric([name], runner.last_pass)
            for action in (Action.STAYED, Action.MOVED, Action.LEARNED):
                done.add_metric([name, action], runner.done[action])
        yield from (up, last_pass, done)


@contextmanager
def serve(address: tuple[str, int], runners: Callable[[], list[Runner]]) -> Iterator[None]:
    host, port = address
    registry = CollectorRegistry()
    registry.register(_Accounts(runners))
    ProcessCollector(registry=registry)
    try:
        server, _ = start_http_server(port, host, registry)
    except OSError as error:
        raise MailsorterError(
            f"Cannot serve metrics on {host}:{port}: {error.strerror}."
        ) from error
    with server:
        yield
        server.shutdown()
