"""Runs in a fresh network namespace: hands the test a socket on its loopback, and becomes the agent."""

import os
import socket
import struct
import sys

PORT = 8800
SET_INTERFACE_FLAGS, UP = 0x8914, 1

if __name__ == "__main__":
    import fcntl

    with socket.socket() as listener, socket.socket(fileno=int(sys.argv[1])) as to_the_test:
        fcntl.ioctl(listener, SET_INTERFACE_FLAGS, struct.pack("16sH22x", b"lo", UP))
        listener.bind(("127.0.0.1", PORT))
        listener.listen()
        socket.send_fds(to_the_test, [b"."], [listener.fileno()])
    os.execv(sys.argv[2], sys.argv[2:])
