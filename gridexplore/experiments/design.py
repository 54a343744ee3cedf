"""From a suite to an experiment, with every level and agent loaded and checked before anything runs."""

import functools
from collections.abc import Callable, Iterator
from pathlib import Path

from gridexplore.agents.deep.devices import Device
from gridexplore.agents.registry import AgentChoice, choose_agent, usual_agents
from gridexplore.agents.user.code import Objects
from gridexplore.errors import InputError
from gridexplore.experiments.experiment import Entry, Experiment, Settings, gated_entries
from gridexplore.experiments.hardware import Hardware, find_hardware
from gridexplore.experiments.suite import Group, Suite, expand
from gridexplore.levels.level import Level
from gridexplore.levels.load import load_level
from gridexplore.support import limits
from gridexplore.support.device_choice import DEVICES

USUAL_EPISODES = 1000
USUAL_TOLERANCE = 0.05
_USUAL_LEVELS = ("four-rooms", "two-arms", "linear-arms", "dial")


def design(
    suite: Suite,
    level_folder: Path,
    agent_folder: Path,
    device: str,
    objects: Objects,
    *,
    on_cluster: bool = False,
) -> Experiment:
    """Relative paths of levels and of agents start in the given folders.

    Each level is released as soon as it has been checked, so that a sweep never holds many large ones.
    """

    @functools.cache
    def level_named(label: str) -> Level:
        level = load_level(label, level_folder)
        level = level.shuffling() if suite.shuffle else level
        level.release()
        return level

    files = {label.partition("::")[0] for label in suite.labels("agents") if "::" in label}
    agent_named = functools.cache(
        lambda label: choose_agent(label, agent_folder, objects, one_of_many=len(files) > 1)
    )
    entries: dict[tuple[str, str, int], Entry] = {}

    def add(entry: Entry) -> None:
        entry.agent.require_fit(entry.problem, entry.level.label)
        entries.setdefault((entry.level.label, entry.agent.label, entry.episodes), entry)
        limits.refuse_above(limits.ENTRIES, len(entries), "rows of results")

    for group in suite.all_groups():
        for entry in _entries(group, level_named, agent_named):
            add(entry)
    limits.refuse_above(limits.RUNS, len(entries) * suite.seeds, "runs")

    asked_for = list(entries.values())
    for gate in suite.gates:
        if not (covered := gated_entries(gate, asked_for)):
            raise InputError(f"the gate for {gate.subject} meets no run, so it would pass unchecked")
        for entry in covered if gate.beats else ():
            add(Entry(entry.level, agent_named(gate.beats), entry.episodes, is_yardstick=True))

    levels = list(dict.fromkeys(entry.level for entry in entries.values()))
    notes = []
    for level in levels:
        notes += level.warnings()
        level.release()
    is_neural = any(entry.agent.config.neural for entry in entries.values())
    if on_cluster and device in DEVICES:
        hardware = Hardware(Device(device, "each worker chooses" if device == "auto" else ""))
    else:
        hardware = find_hardware(device if is_neural or device != "auto" else "cpu")
    notes += [f"neural agents run on {hardware.device.description}"] * is_neural
    tolerance = (
        USUAL_TOLERANCE if suite.policy_regret and suite.epsilon_optimal is None else suite.epsilon_optimal
    )
    seeds = range(suite.seed, suite.seed + suite.seeds)
    device = hardware.device.name if is_neural else "cpu"
    settings = Settings(seeds, device, suite.policy_regret, tolerance, suite.time_limit, hardware.gpus)
    by_level = sorted(entries.values(), key=lambda entry: levels.index(entry.level))
    return Experiment(by_level, settings, suite.gates, notes)


def _entries(
    group: Group, level_named: Callable[[str], Level], agent_named: Callable[[str], AgentChoice]
) -> Iterator[Entry]:
    """Every pairing of a group's levels, agents and numbers of episodes.

    If the group names no agents, each level gets the usual ones for its kind. If it names no levels, each agent
    gets the first of `_USUAL_LEVELS` that it can run on.
    """
    lengths = (group.episodes,) if isinstance(group.episodes, int) else group.episodes or (USUAL_EPISODES,)
    levels = [level_named(label) for label in expand(group.levels, "levels")]
    agents = [agent_named(label) for label in expand(group.agents, "agents")]
    if not levels and not agents:
        raise InputError("the suite has neither levels nor agents")
    pairs = [
        (level, agent)
        for level in levels
        for agent in agents or map(agent_named, usual_agents(level.problem(lengths[0])))
    ]
    for agent in () if levels else agents:
        suited = (
            each for each in map(level_named, _USUAL_LEVELS) if not agent.unsupported_reason(each.problem(1))
        )
        pairs.append((next(suited, level_named(_USUAL_LEVELS[0])), agent))
    return (Entry(level, agent, episodes) for level, agent in pairs for episodes in lengths)
