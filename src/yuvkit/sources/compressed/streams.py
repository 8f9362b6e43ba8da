"""URLs, cameras and compressed video in a pipe: decoded ahead of the reader, and read once."""

import threading
from collections.abc import Callable, Generator
from contextlib import ExitStack, closing
from http.client import HTTPException
from typing import Any, Self
from urllib.error import HTTPError
from urllib.request import Request, urlopen

from yuvkit.errors import SourceError, failure, stalled_error
from yuvkit.picture.frame import Frame
from yuvkit.sources.compressed.decoder import Decoder, damage_notice, no_frames
from yuvkit.sources.compressed.demuxer import cut_off, load_av
from yuvkit.sources.description import Description
from yuvkit.sources.files import Address, Pipe
from yuvkit.sources.reader import FRAMES_AHEAD, ForwardReader, Reader

_DEFAULT_TIMEOUT_S = 10.0
_FIRST_DELAY_S, _LONGEST_DELAY_S = 0.25, 8.0
_SESSIONS = ("rtmp", "rtp", "rtsp", "srt")  # protocols in which FFmpeg takes a lost sender for the end
_PLAYLISTS = (b"#EXTM3U", b"<", b"v=0", b"\xef\xbb\xbf")  # HLS, DASH, SDP, and any of them after a BOM


class State(str):
    """One of "connecting", "live", "lost" and "ended". For "lost", `error` is the reason."""

    error: SourceError | None

    def __new__(cls, name: str, error: SourceError | None = None) -> Self:
        state = super().__new__(cls, name)
        state.error = error
        return state


def open_pipe(pipe: Pipe, given: dict[str, Any]) -> Reader:
    description = Description(pipe.name, "", dict(given))

    def frames() -> Generator[Frame]:
        with closing(Decoder(pipe, given)) as decoder:
            yield from _frames(decoder, description, 0.0)

    return _described(ForwardReader(description, frames(), pipe.close, FRAMES_AHEAD), None)


def open_address(
    address: Address, given: dict[str, Any], on_state: Callable[[State], object] | None
) -> Reader:
    load_av(address.name)
    link = _Link(address, given, on_state)
    if given.get("reconnect"):  # the sender may well be down now, so do not wait for it
        return ForwardReader(link.description, link.frames(), link.closed.set, FRAMES_AHEAD)
    # FFmpeg times out first where it can: in connecting, probing or reading. Camera drivers it cannot.
    patience = 3 * link.timeout + 2
    reader = ForwardReader(link.description, link.frames(), link.closed.set, FRAMES_AHEAD, patience)
    return _described(reader, patience)


def _described(reader: ForwardReader, patience: float | None) -> Reader:
    with ExitStack() as on_failure:
        on_failure.callback(reader.close)
        reader.wait_until_described(patience)
        on_failure.pop_all()
    return reader


def _frames(decoder: Decoder, description: Description, start: float) -> Generator[Frame]:
    clock, picture = decoder.clock(start), None
    for picture in decoder.decode(decoder.packets()):
        if decoder.damaged:
            description.notice(damage_notice(description.name))
        yield decoder.frame(picture, clock.next(picture.timestamp), description)
    if picture is None:
        raise no_frames(decoder.name)
    if decoder.damaged:
        description.notice(damage_notice(description.name))


class _Link:
    """The connections to one address, each after the last is lost."""

    def __init__(
        self, address: Address, given: dict[str, Any], on_state: Callable[[State], object] | None
    ) -> None:
        self.description = Description(address.name, "", dict(given))
        self.timeout: float = given.get("timeout", _DEFAULT_TIMEOUT_S)
        self.closed = threading.Event()
        self._address, self._given, self._on_state = address, given, on_state
        self._elapsed = 0.0  # the time of the next frame, which runs on through a break
        self._delay = _FIRST_DELAY_S

    def frames(self) -> Generator[Frame]:
        while not self.closed.is_set():
            self._report(State("connecting"))
            try:
                yield from self._connection()
            except SourceError as error:
                self._report(State("lost", error))
                if not self._given.get("reconnect"):
                    raise
                self.closed.wait(self._delay)
                self._delay = min(2 * self._delay, _LONGEST_DELAY_S)
            else:
                self._report(State("ended"))
                return

    def _report(self, state: State) -> None:
        if self._on_state is not None and not self.closed.is_set():
            self._on_state(state)

    def _connection(self) -> Generator[Frame]:
        with ExitStack() as stack:
            source = _request(self._address, self._given, self.timeout, stack) or self._address
            decoder = stack.enter_context(closing(Decoder(source, self._given, self.timeout)))
            start = self._elapsed
            for count, frame in enumerate(_frames(decoder, self.description, start)):
                if not count:
                    self._delay = _FIRST_DELAY_S
                    self._report(State("live"))
                self._elapsed = (frame.time or 0) - self.description.time_of(0) + 1 / self.description.fps
                yield frame
            if not self._is_whole(decoder, source, self._elapsed - start):
                raise SourceError(f"{self._address.name!r} was ended by its sender; check the sender")

    def _is_whole(self, decoder: Decoder, source: Pipe | Address, seconds: float) -> bool:
        """Whether an end that FFmpeg took as clean is the end of the video."""
        duration = (decoder.container.duration or 0) / 1e6
        if self._address.url.lower().startswith(_SESSIONS):
            return 0 < duration <= seconds + max(2, duration / 10)  # the sound may be a little longer
        # A sender that stated no length may be restarting.
        has_length = source.has_length if isinstance(source, _Body) else duration or decoder.container.size
        return bool(has_length or self._address.device == "lavfi" or not self._given.get("reconnect"))


def _request(address: Address, given: dict[str, Any], timeout: float, stack: ExitStack) -> Pipe | None:
    """The body of a plain HTTP stream, or None where only FFmpeg will do: for a login, its own options, a
    playlist, or a file to seek in.

    FFmpeg cannot tell a chunked body that is cut off from a body of no stated length that ends properly.
    """
    scheme, _, rest = address.url.partition("://")
    options = [name for name in given.get("demuxer_options", {}) if not str(name).startswith("rtsp_")]
    if scheme.lower() != "http" or "@" in rest.partition("/")[0] or options:
        return None
    try:
        response = stack.enter_context(
            urlopen(Request(address.url, headers={"Range": "bytes=0-"}), None, timeout)
        )
    except HTTPError as why:
        why.close()
        raise SourceError(
            f"cannot open {address.name!r}: the server answered {why.code} {why.reason}"
        ) from None
    except (OSError, HTTPException, ValueError) as why:
        if isinstance(getattr(why, "reason", why), TimeoutError):
            raise stalled_error(address.name, timeout) from None
        return None  # FFmpeg is more forgiving, or else gives the reason
    body = _Body(response, address.name, timeout)
    can_seek = body.has_length and (
        response.status == 206 or response.headers.get("Accept-Ranges") == "bytes"
    )
    if can_seek or "Content-Encoding" in response.headers or body.peek(7).startswith(_PLAYLISTS):
        response.close()
        return None
    return body


class _Body(Pipe):
    def __init__(self, response: Any, name: str, timeout: float) -> None:
        super().__init__(response, name, ours=False)
        self.has_length = response.length is not None
        self._response, self._timeout = response, timeout

    def _read_once(self, target: memoryview) -> int:
        try:
            data = self._response.read1(len(target))
            if not data and self._response.length:
                raise HTTPException
        except TimeoutError:
            raise stalled_error(self.name, self._timeout) from None
        except (HTTPException, ValueError):
            raise cut_off(self.name) from None
        except OSError as why:
            raise failure("read", self.name, why) from None
        target[: len(data)] = data
        return len(data)
