"""The C++ standard library."""

from bench.compare.peers.native import NativePeer


class Peer(NativePeer):
    def __init__(self, generator: str, threads: int) -> None:
        super().__init__("standard.cpp", threads, [f"-DGENERATOR=std::{generator}"])
