"""What Prometheus reads. It names no room."""

from collections import Counter
from collections.abc import Iterator

from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from earspan.server.house import House


class Metrics(Collector):
    def __init__(self, house: House, statuses: Counter[int]) -> None:
        self._house, self._statuses = house, statuses

    def collect(self) -> Iterator[Metric]:
        house, turns = self._house, self._house.turns
        lags = (lag for room in house.rooms.values() for lag in room.measured_lag.values())
        for name, meaning, value in (
            ("rooms", "Stored rooms", len(house.rooms)),
            ("workers", "Threads or cluster workers for talks", turns.workers),
            ("talks", "Speakers who are connected", turns.talks),
            ("listeners", "Connected listeners", house.listeners),
            ("load_ratio", "The share of the workers' time that talks take", turns.load),
            ("worst_lag_seconds", "The greatest measured lag in any room", max(lags, default=0)),
        ):
            yield GaugeMetricFamily(f"earspan_{name}", meaning, value)
        yield CounterMetricFamily("earspan_talk_seconds", "Compute for talks", turns.busy_seconds)
        responses = CounterMetricFamily("earspan_responses", "HTTP responses", labels=["status"])
        for status, count in sorted(self._statuses.items()):
            responses.add_metric([str(status)], count)
        yield responses
