"""Prometheus metrics. No label names a person, a channel or a space."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import accumulate

from prometheus_client import Metric, ProcessCollector, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, HistogramMetricFamily
from prometheus_client.utils import floatToGoString

from bot.errors import StorageError
from bot.monitoring.health import Health, Report
from bot.services import Services
from bot.spending import EVERYONE
from bot.status import BOUNDS, Traffic
from bot.store import spending
from bot.store.gauges import Backlog
from bot.store.spending import Spent

CONTENT_TYPE = "text/plain; version=0.0.4; charset=utf-8"
TOKEN_KINDS = ("input", "output", "cache_read", "cache_write")


@dataclass(frozen=True, slots=True)
class _Scrape:
    report: Report
    traffic: Traffic
    spent_today: Sequence[Spent]

    def collect(self) -> Iterator[Metric]:
        yield _health(self.report)
        yield from _traffic(self.traffic)
        if self.report.backlog:
            yield from _backlog(self.report.backlog)
            yield from _spending(self.spent_today)
        yield from ProcessCollector(registry=None).collect()


async def exposition(core: Services, health: Health) -> bytes:
    """Return the metrics as text. Those that come from the database are left out if it is down."""
    report = await health.report()
    spent_today: list[Spent] = []
    if report.backlog:
        with suppress(StorageError):
            async with core.database.read() as session:
                spent_today = await spending.since(session, [EVERYONE], str(core.clock().date()))
    return generate_latest(_Scrape(report, core.traffic, spent_today))


def _health(report: Report) -> Metric:
    healthy = GaugeMetricFamily("wellkept_healthy", "1 if this part is healthy.", labels=["part"])
    for finding in report.findings:
        healthy.add_metric([finding.subject], finding.ok)
    return healthy


def _traffic(traffic: Traffic) -> Iterator[Metric]:
    yield HistogramMetricFamily(
        "wellkept_message_seconds",
        "Time from receiving a message to the end of its reply, in this process.",
        buckets=list(zip(map(floatToGoString, BOUNDS), accumulate(traffic.within), strict=True)),
        sum_value=traffic.seconds,
    )
    errors = CounterMetricFamily(
        "wellkept_faults", "Failed messages, in this process.", labels=["kind"]
    )
    for kind, count in traffic.errors.items():
        errors.add_metric([kind], count)
    yield errors


def _backlog(backlog: Backlog) -> Iterator[Metric]:
    jobs = GaugeMetricFamily("wellkept_jobs", "Jobs, in all processes.", labels=["state"])
    for state in ("due", "failing", "given_up"):
        jobs.add_metric([state], getattr(backlog, state))
    yield jobs
    yield GaugeMetricFamily(
        "wellkept_backlog_seconds", "The longest wait for a worker.", backlog.late_seconds
    )
    yield GaugeMetricFamily(
        "wellkept_open_conversations", "In all processes.", backlog.open_conversations
    )


def _spending(today: Sequence[Spent]) -> Iterator[Metric]:
    since = "since midnight UTC, in all processes."
    requests = CounterMetricFamily("wellkept_model_requests", f"Requests {since}", labels=["model"])
    dollars = CounterMetricFamily("wellkept_model_dollars", f"Cost {since}", labels=["model"])
    tokens = CounterMetricFamily(
        "wellkept_model_tokens", f"Tokens {since}", labels=["model", "kind"]
    )
    for spent in today:
        requests.add_metric([spent.model], spent.requests)
        dollars.add_metric([spent.model], spent.cost)
        for kind in TOKEN_KINDS:
            tokens.add_metric([spent.model, kind], getattr(spent, f"{kind}_tokens"))
    yield from (requests, dollars, tokens)
