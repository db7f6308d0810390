"""Small programs that run beside the program under test, each in a bare interpreter (`python -I -S`).

Every launch waits for them to start, so they import little: `_socket` and `_signal`, for example, because
`socket` and `signal` bring in `enum`, which doubles the interpreter's start-up time.
"""
