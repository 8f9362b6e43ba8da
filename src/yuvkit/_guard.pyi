"""Built from guard.c, except on Windows. Calls take up to six integers or pointers, without the GIL."""

def call_past_abort(address: int, /, *arguments: int) -> int | None:
    """The function's result, or None if it called `abort`."""

def call_past_io_error(address: int, /, *arguments: int) -> int | None:
    """The function's result, or None if it came to the handler below."""

def io_error_handler(next: int, /) -> int:
    """The address of a handler for `XSetIOErrorHandler`. Outside `call_past_io_error` it calls `next`."""
