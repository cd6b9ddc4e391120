"""Answers requests, and never leaves one waiting on a cluster that is dead."""

import threading
import traceback
from collections.abc import Callable
from concurrent.futures import Future, wait
from functools import partial

from . import jobs
from .background import T, in_background
from .cluster import Cluster, load_ray, no_workers, summary_of
from .heartbeat import Heartbeat
from .wire import ClusterDown, ClusterError, ConnectionStalled, Kind, Reply, Request


class Bridge:
    def __init__(self, address: str, heartbeat: Heartbeat, job_builder: jobs.JobBuilder) -> None:
        self.address, self.heartbeat, self.job_builder = address, heartbeat, job_builder
        self.connection: Future[Cluster] | None = None
        self.lock = threading.Lock()

        # Ray's client does not recover from a broken connection. A new bridge does.
        self.is_broken = False

    def answer(self, request: Request, is_wanted: Callable[[], bool]) -> Reply:
        try:
            cluster = self.connect()
            work = in_background(partial(self.execute, cluster, request, is_wanted))
            return self.watch(work, is_wanted)
        except ClusterError as known:
            fault = known
        except Exception as error:
            traceback.print_exc()
            fault = ClusterDown(f"has broken off ({summary_of(error)})", "check that it still runs")
        if isinstance(fault, ClusterDown) and self.connection:
            self.is_broken = True
        return Reply(fault=fault)

    def connect(self) -> Cluster:
        self.heartbeat.check()
        with self.lock:
            self.connection = self.connection or in_background(self.join)
        return self.watch(self.connection)

    def join(self) -> Cluster:
        """The head starts a process for each client. If that dies, Ray says nothing for 40 s."""
        attempt = in_background(partial(Cluster, load_ray(), self.address))
        if not wait([attempt], min(15 * self.heartbeat.timeout, 30)).done:
            raise ConnectionStalled(
                "does not let us in",
                "check that this is the port of Ray Client, or raise CUWELD_REMOTE_TIMEOUT",
            )
        return attempt.result()

    def watch(self, future: Future[T], is_wanted: Callable[[], bool] = lambda: True) -> T:
        while not wait([future], 0.1).done:
            if not is_wanted():
                raise ClusterError("was told to drop a step")
            self.heartbeat.check()
        return future.result()

    def workers_of(self, cluster: Cluster) -> dict[str, int]:
        """Another process of the head knows them, and may be stuck behind a port that answers."""
        worker_list = in_background(cluster.workers)
        if not wait([worker_list], min(5 * self.heartbeat.timeout, 30)).done:
            raise ClusterDown("does not list its workers in time", "see what `ray status` says")
        if not worker_list.result():
            raise no_workers()
        return worker_list.result()

    def execute(self, cluster: Cluster, request: Request, is_wanted: Callable[[], bool]) -> Reply:
        workers = self.workers_of(cluster)
        if request.kind is not Kind.STATUS:
            try:
                job = self.job_builder.job_for(request)
            except (OSError, ValueError) as error:
                raise ClusterError(f"cannot be sent a step ({error})") from None
            if request.kind is Kind.RUN:
                return jobs.reply_for(job, cluster.run(job, is_wanted))
            calls = [in_background(partial(cluster.run, job, is_wanted, node)) for node in workers]
            for call in calls:
                jobs.reply_for(job, call.result())
        return Reply(workers=len(workers), cpus=sum(workers.values()))
