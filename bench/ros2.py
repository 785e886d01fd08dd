"""Plays a robot to `cairn live`. Both sides keep to the loopback interface, without multicast."""

import os
import signal
import subprocess
import tempfile
import time
import uuid
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from cyclonedds.core import Listener, Policy, Qos
from cyclonedds.domain import Domain, DomainParticipant
from cyclonedds.pub import DataWriter
from cyclonedds.sub import DataReader
from cyclonedds.topic import Topic

from bench.process import RunError

DOMAIN = 87
LOOPBACK = '<General><Interfaces><NetworkInterface address="127.0.0.1"/></Interfaces></General>'
# The tag keeps out whatever else is in the domain, such as another run of the tests.
NO_MULTICAST = (
    "<General><AllowMulticast>false</AllowMulticast></General>"
    f"<Discovery><Tag>{uuid.uuid4()}</Tag><ParticipantIndex>auto</ParticipantIndex>"
    '<Peers><Peer address="127.0.0.1"/></Peers></Discovery>'
)
PATIENCE = 60


def configuration(settings: str = LOOPBACK) -> str:
    return f"<CycloneDDS><Domain>{NO_MULTICAST}{settings}</Domain></CycloneDDS>"


def wait_until(condition: Callable[[], object], what: str) -> None:
    deadline = time.monotonic() + PATIENCE
    while not condition():
        if time.monotonic() > deadline:
            raise RunError(f"gave up waiting for {what}")
        time.sleep(0.005)


def quality(reliable: bool, latched: bool, depth: int) -> Any:
    return Qos(
        Policy.Reliability.Reliable(10**9) if reliable else Policy.Reliability.BestEffort,
        Policy.Durability.TransientLocal if latched else Policy.Durability.Volatile,
        Policy.History.KeepLast(depth),
    )


class Heard:
    """The messages of a topic, and when each came by `time.perf_counter`."""

    def __init__(self, participant: Any, topic: Any, latched: bool) -> None:
        self.messages: list[Any] = []
        self.times: list[float] = []
        listener = Listener(on_data_available=self.take)
        self.reader = DataReader(participant, topic, quality(True, latched, 100), listener)

    def take(self, reader: Any) -> None:
        now = time.perf_counter()
        for message in reader.take(100):
            if message.sample_info.valid_data:
                self.times.append(now)
                self.messages.append(message)


class Robot:
    """Make one for each process."""

    def __init__(self) -> None:
        self.domain = Domain(
            DOMAIN, configuration(LOOPBACK + '<Internal><SocketReceiveBufferSize max="8MiB"/></Internal>')
        )
        self.participant = DomainParticipant(DOMAIN)
        self.entities: list[Any] = []

    def topic(self, name: str, kind: Any) -> Any:
        return Topic(self.participant, "rt" + name, kind)

    def advertise(self, name: str, kind: Any, reliable: bool = False, latched: bool = False) -> Any:
        self.entities.append(
            DataWriter(self.participant, self.topic(name, kind), quality(reliable or latched, latched, 10))
        )
        return self.entities[-1]

    def listen(self, name: str, kind: Any, latched: bool = False) -> Heard:
        heard = Heard(self.participant, self.topic(name, kind), latched)
        self.entities.append(heard.reader)
        return heard

    def wait_for_matches(self) -> None:
        """Until Cairn is at the other end of every topic so far, and has had time to learn that too."""

        def matched(entity: Any) -> bool:
            writes = isinstance(entity, DataWriter)
            return bool(entity.get_matched_subscriptions() if writes else entity.get_matched_publications())

        wait_until(lambda: all(map(matched, self.entities)), "Cairn to join the topics")
        time.sleep(0.5)

    def leave_topics(self) -> None:
        while self.entities:
            self.entities.pop().__del__()


class Live:
    """`cairn live` in the robot's domain, whatever this process's own variables say."""

    def __init__(
        self, cairn: str | Path, arguments: Sequence[object], variables: Mapping[str, str] = {}
    ) -> None:
        inherited = {name: value for name, value in os.environ.items() if not name.startswith("ROS_")}
        own = {"ROS_DOMAIN_ID": str(DOMAIN), "CYCLONEDDS_URI": configuration()}
        self.log = tempfile.TemporaryFile()  # noqa: SIM115
        self.process = subprocess.Popen(
            [cairn, "live", *map(str, arguments)],
            stdin=subprocess.DEVNULL,
            stdout=self.log,
            stderr=self.log,
            env={**inherited, **own, **variables},
        )

    def said(self) -> str:
        return os.pread(self.log.fileno(), 1 << 20, 0).decode(errors="replace")

    def memory_mb(self, kind: str) -> float:
        """`VmRSS` for the present, and `VmHWM` for the peak."""
        lines = Path(f"/proc/{self.process.pid}/status").read_text().splitlines()
        return next(int(line.split()[1]) for line in lines if line.startswith(kind)) * 1024 / 1e6

    def interrupt(self) -> int:
        self.process.send_signal(signal.SIGINT)
        return self.process.wait(PATIENCE)

    def close(self) -> None:
        self.process.kill()
        self.process.wait()
        self.log.close()
