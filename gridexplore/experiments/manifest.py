"""manifest.json, which says what experiment a results folder holds. See docs/formats.md."""

import contextlib
import hashlib
import json
import platform
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from typing import Annotated, Any

import msgspec
from msgspec import Meta

from gridexplore.errors import InputError, encodable, printable
from gridexplore.experiments.experiment import Entry, Experiment
from gridexplore.support import limits
from gridexplore.support.files import atomic_write
from gridexplore.support.fingerprint import package_digest

MANIFEST = "manifest.json"
_FORMAT, _VERSION = "gridexplore results", 2
_LIBRARIES = ("gridexplore", "numpy", "numba", "scipy", "torch")


class Row(msgspec.Struct):
    """One agent on one level, for one length of run."""

    level: str
    level_sha256: str
    pairs: Annotated[int, Meta(ge=1)]  # of reachable states and actions
    shuffled: bool
    agent: str
    agent_sha256: str | None  # of the user's code, if it runs any
    options: dict[str, Any]
    episodes: Annotated[int, Meta(ge=1, le=limits.EPISODES)]


class Identity(msgspec.Struct):
    """Everything that the results are known to depend on."""

    gridexplore: str
    first_seed: int
    seeds: int
    device: str
    policy_regret: bool
    epsilon_optimal: float | None
    rows: list[Row]
    package_digest: str | None = None  # version 1 did not record it


class PendingMove(msgspec.Struct):
    """Rows whose old runs are on their way to earlier/NUMBER. They already count as gone."""

    number: int
    rows: list[int]


class Manifest(msgspec.Struct, omit_defaults=True):
    format: str
    version: int
    experiment: Identity
    versions: dict[str, str]
    pending_move: PendingMove | None = None


def read_manifest(folder: Path) -> Manifest:
    path = folder / MANIFEST
    try:
        table = json.loads(path.read_bytes())
        if table["format"] == _FORMAT and table["version"] > _VERSION:
            raise InputError(f"{path}: its format is newer than this release reads; upgrade gridexplore")
        return msgspec.convert(table, Manifest)
    except OSError as error:
        raise InputError(f"{folder}: not a folder of results ({MANIFEST}: {error.strerror})") from None
    except InputError:
        raise
    except (ValueError, KeyError, TypeError) as error:
        raise InputError(f"{path}: not a manifest of results, or damaged ({error})") from None


def write_manifest(folder: Path, manifest: Manifest) -> None:
    with atomic_write(folder / MANIFEST, overwrite=True) as file:
        file.write(msgspec.json.format(msgspec.json.encode(manifest)) + b"\n")


def manifest_of(experiment: Experiment) -> Manifest:
    settings = experiment.settings
    identity = Identity(
        gridexplore=version("gridexplore"),
        first_seed=settings.seeds.start,
        seeds=len(settings.seeds),
        device=settings.device,
        policy_regret=settings.policy_regret,
        epsilon_optimal=settings.tolerance,
        rows=[_row(entry) for entry in experiment.entries],
        package_digest=package_digest(),
    )
    versions = {"python": platform.python_version()}
    for name in _LIBRARIES:
        with contextlib.suppress(PackageNotFoundError):  # PyTorch may be absent
            versions[name] = version(name)
    return Manifest(_FORMAT, _VERSION, identity, versions)


def first_difference(stored: Identity, wanted: Identity) -> str | None:
    """How two experiments differ, if they do. A change to the code alone does not make a new experiment."""
    if len(stored.rows) != len(wanted.rows):
        return f"it has {len(stored.rows)} rows, and this has {len(wanted.rows)}"
    row_fields = ["level", "shuffled", "agent", "episodes"]
    if stored.package_digest == wanted.package_digest:
        row_fields += ["level_sha256", "options"]  # another gridexplore may write the same ones differently
    fields = ["first_seed", "seeds", "policy_regret", "epsilon_optimal"]
    if "auto" not in (stored.device, wanted.device):  # on a cluster, each worker chooses its own
        fields.append("device")
    checks: list[tuple[Any, Any, list[str]]] = [
        (stored, wanted, fields),
        *((old, new, row_fields) for old, new in zip(stored.rows, wanted.rows, strict=True)),
    ]
    for old, new, fields in checks:
        for name in fields:
            if (before := getattr(old, name)) != (now := getattr(new, name)):
                edited = name == "level_sha256"
                return (
                    f"{old.level} has changed since" if edited else f"{name} was {before}, and is now {now}"
                )
    return None


def code_change(stored: Identity, wanted: Identity, row: int) -> str | None:
    """What is known to have changed in the code that a row runs."""
    if stored.package_digest != wanted.package_digest:
        return "gridexplore has changed"
    if stored.rows[row].agent_sha256 != wanted.rows[row].agent_sha256:
        return f"{wanted.rows[row].agent} has changed"
    return None


def _row(entry: Entry) -> Row:
    level, agent = entry.level, entry.agent
    rules = {key: value for key, value in level.table().items() if key not in ("name", "description")}
    return Row(
        printable(level.label),
        _sha256(json.dumps([rules, getattr(level.keys, "seed", 0)], sort_keys=True).encode()),
        entry.level.reachable_states * entry.problem.actions,
        level.shuffles,
        printable(agent.label),
        _sha256(agent.user_code.sources()) if agent.user_code else None,
        msgspec.json.decode(msgspec.json.encode(encodable(agent.options), enc_hook=repr)),
        entry.episodes,
    )


def _sha256(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()
