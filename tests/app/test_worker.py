import threading

import pytest

from yuvkit.app.worker import NewestJobWorker


def test_of_the_jobs_that_wait_only_the_newest_runs():
    worker, started, release = NewestJobWorker("test"), threading.Event(), threading.Event()
    running = worker.submit(lambda: (started.set(), release.wait(60))[1])
    assert started.wait(60)
    replaced, newest = worker.submit(lambda: 1), worker.submit(lambda: 1 / 0)
    release.set()
    with pytest.raises(ZeroDivisionError):
        newest.result(60)
    assert running.result() and replaced.cancelled()
    worker.stop(wait=True)
