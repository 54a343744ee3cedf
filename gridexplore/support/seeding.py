"""The independent random streams of one seed, so that no consumer can shift another's draws."""

from numpy.random import PCG64, Generator, SeedSequence


def level_stream(seed: int) -> Generator:
    return _stream(seed, 0)


def agent_stream(seed: int) -> Generator:
    return _stream(seed, 1)


def label_stream(seed: int) -> Generator:
    return _stream(seed, 2)


def television_stream(seed: int) -> Generator:
    return _stream(seed, 3)


def seed_of(stream: Generator) -> int:
    entropy: int = stream.bit_generator.seed_seq.entropy  # type: ignore[attr-defined]
    return entropy


def _stream(seed: int, branch: int) -> Generator:
    return Generator(PCG64(SeedSequence(seed, spawn_key=(branch,))))
