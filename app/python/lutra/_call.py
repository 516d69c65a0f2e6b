"""Runs a command on a thread of its own, while the caller's shows its progress and listens for Ctrl-C."""

import json
import logging
import os
import threading
from collections.abc import Collection
from concurrent.futures import Future, wait
from dataclasses import dataclass
from typing import Any

from tqdm import tqdm

import lutra_cli
from lutra import _core
from lutra._request import Request

LOG = logging.getLogger("lutra")
POLL_SECONDS = 0.1
# A call that is over by then shows no progress bar.
QUIET_SECONDS = 1.0


class Interrupted(KeyboardInterrupt):
    """Ctrl-C has stopped a call. For a search or a compression, `result` is the best that it had found by then."""

    def __init__(self, *message: str, result: Any = None) -> None:
        super().__init__(*message)
        self.result = result


@dataclass
class Answer:
    output: str
    notices: list[str]
    handover: _core.Handover
    interrupted: bool

    def json(self) -> Any:
        return json.loads(self.output) if self.output else {}


def run(request: Request, *, progress: bool = True, said: Collection[str] | None = ()) -> Answer:
    """Logs the notices that are not among those `said`, or with None no notices at all.

    After Ctrl-C it raises Interrupted, unless the command could still finish.
    """
    request.require_all()
    lutra_cli.lend_interpreter()
    call = _core.Call(request.command, request.options, request.handover)
    notices: list[str] = []

    def pass_on_messages() -> None:
        for is_notice, line in call.take_messages():
            text = request.with_metric_names(line)
            if not is_notice:
                LOG.info("%s", text)
                continue
            notices.append(text)
            if said is not None and text not in said:
                LOG.warning("%s", text)

    ending: Future[None] = Future()
    bar = _ProgressBar(call, progress)
    interrupted = False
    try:
        threading.Thread(target=_run_to_end, args=(call, ending), name="lutra").start()
        while not wait([ending], POLL_SECONDS).done:
            pass_on_messages()
            bar.show()
    except KeyboardInterrupt:
        interrupted = True
        call.stop()
        wait([ending])
    finally:
        call.stop()
        bar.close()
    pass_on_messages()

    failure = ending.exception()
    if isinstance(failure, _core.Error):
        failure.args = (request.with_metric_names(str(failure)),)
    if failure is not None:
        raise Interrupted(str(failure)) if interrupted else failure
    return Answer(request.with_metric_names(call.output()), notices, request.handover, interrupted)


def _run_to_end(call: _core.Call, ending: Future[None]) -> None:
    try:
        call.run()
    except BaseException as failure:
        ending.set_exception(failure)
    else:
        ending.set_result(None)


class _ProgressBar:
    """It is made only when a call takes a while."""

    def __init__(self, call: _core.Call, wanted: bool) -> None:
        self._call = call
        self._wanted = wanted
        self._polls = 0
        self._activity = ""
        self._bar: tqdm[Any] | None = None

    def show(self) -> None:
        self._polls += 1
        activity, share = self._call.progress()
        if not self._wanted or not activity or self._polls * POLL_SECONDS < QUIET_SECONDS:
            return
        if self._bar is None or activity != self._activity:
            self.close()
            self._activity = activity
            self._bar = tqdm(desc=activity, total=100, leave=False, bar_format="{l_bar}{bar}| {elapsed}")
        self._bar.update(round(100 * share) - self._bar.n)

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()


def task(folder: str | os.PathLike[str], number: int, *, threads: int | None = None) -> None:
    """Does one task of a Slurm job; this is what the nodes run."""
    request = Request("task")
    for keyword, value in {"folder": folder, "number": number, "threads": threads}.items():
        request.add(keyword, value)
    answer = run(request)
    LOG.info("%s", answer.output)
    if answer.interrupted:
        raise Interrupted
