"""Random123's ciphers, in loops that the C++ compiler vectorises."""

from bench.compare.peers.native import NativePeer


class Peer(NativePeer):
    def __init__(self, generator: str, threads: int) -> None:
        super().__init__("random123.cpp", threads, [f"-DGENERATOR=r123::{generator}"])
