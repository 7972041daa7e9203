"""Where a system's scores come from, if not from its own list: a user's file, or another list."""

from pathlib import Path
from typing import Any

from promptsv.errors import PromptsvError
from promptsv.pipeline.plan import Plan, Wildcards
from promptsv.pipeline.session import without_traceback
from promptsv.pipeline.stamps import file_stamp
from promptsv.systems import methods


def outside_file(plan: Plan, w: Wildcards) -> dict[str, str]:
    """The score file of an `outside` system, with its stamp."""
    path = plan.config["systems"][w["system"]]["path"]
    path = path.replace("{dataset}", w["dataset"]).replace("{list}", w["list"])
    with without_traceback():
        if not Path(path).is_file():
            raise PromptsvError(
                f"{path} is missing, so {w['system']} has no scores for the list {w['list']}. "
                f"Make the file, or correct systems.{w['system']}.path."
            )
    return {path: file_stamp(path)}


def development(plan: Plan, w: Wildcards) -> dict[str, str]:
    """The wildcards of the list that a `logistic` system is fitted on."""
    system = w["system"]
    dataset, _, name = plan.config["systems"][system]["development"].rpartition("/")
    found = {"dataset": dataset or w["dataset"], "list": name, "system": system}
    with without_traceback():
        if found["dataset"] not in plan.config["datasets"]:
            fault = f"the dataset {dataset!r} is unknown. Add it under `datasets`"
        elif name not in (lists := plan.dataset(found).lists):
            fault = f"{found['dataset']} has no list {name!r}. Use one of {', '.join(lists)}"
        elif not plan.can_score(found["dataset"], name, system):
            fault = f"a part needs prompts, and {name} has none. Name another list"
        else:
            return found
        raise PromptsvError(f"systems.{system}.development: {fault}.")


def other_stamps(plan: Plan, w: Wildcards) -> list[Any]:
    """Of those files and lists, for a system and its parts. They need not exist."""
    systems, stamps = plan.config["systems"], []
    used = [
        systems[name] for name in sorted({w["system"], *methods.all_parts(systems, w["system"])})
    ]
    names = {system["development"].rpartition("/")[0] for system in used if "development" in system}
    for name in sorted({w["dataset"], *names} & plan.config["datasets"].keys()):
        dataset = plan.dataset({"dataset": name})
        paths = [system["path"].replace("{dataset}", name) for system in used if "path" in system]
        stamps += [file_stamp(p.replace("{list}", each)) for p in paths for each in dataset.lists]
        stamps += [dataset.stamp, *plan.config["costs"].values()] if names else []
    return stamps
