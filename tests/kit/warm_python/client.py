"""The program that stands in for `python`. It has a server fork, and ends when that fork does, with its status."""

# `socket` and `pathlib` would take longer to import than all the rest of this takes.
# ruff: noqa: PTH109, PTH110

import _socket
import marshal
import os
import sys


def main(servers, off):
    arguments = sys.argv[1:]
    for flags, modules, address in [] if os.path.exists(off) else servers:
        start = [*flags, "-m", modules[0]]
        if arguments[: len(start)] == start and set(modules) <= set(arguments):
            os._exit(ask(address, arguments[len(start) :]))
    os.execv(sys.executable, [sys.executable, *arguments])


def ask(address, arguments):
    server = _socket.socket(_socket.AF_UNIX)
    server.connect(address)
    streams = b"".join(number.to_bytes(4, sys.byteorder) for number in (0, 1, 2))
    server.sendmsg([b"!"], [(_socket.SOL_SOCKET, _socket.SCM_RIGHTS, streams)])
    server.sendall(marshal.dumps((arguments, dict(os.environ), os.getcwd(), os.getpgrp())))
    return (server.recv(1) or b"\1")[0]
