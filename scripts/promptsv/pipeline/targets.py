"""The inputs of the named targets: one function for each dataset, so that all start at once."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from promptsv.pipeline.exporting import Exporting
from promptsv.pipeline.layout import FILES
from promptsv.pipeline.plan import Plan
from promptsv.pipeline.view import Wildcards
from promptsv.scoring import methods

type Finder = Callable[[Wildcards], list[str]]


@dataclass(frozen=True)
class Targets:
    plan: Plan

    def _of_each_dataset(self, find: Callable[[str], list[str]]) -> list[Finder]:
        def finder(dataset: str) -> Finder:
            return lambda _: self.plan.checked({"dataset": dataset}) + find(dataset)

        return list(map(finder, self.plan.config["datasets"]))

    def _paths(self, names: tuple[str, ...], dataset: str) -> list[str]:
        if not Exporting(self.plan).applies_to(dataset):
            names = tuple(name for name in names if name != "verifier")
        return [path for name in names for path in self.plan.paths(name, {"dataset": dataset})]

    def files(self, *names: str) -> list[Finder]:
        return self._of_each_dataset(lambda dataset: self._paths(names, dataset))

    def dataset(self, dataset: str, *names: str) -> Finder:
        return lambda _: self.plan.checked({"dataset": dataset}) + self._paths(names, dataset)

    def system(self, system: str) -> list[Finder]:
        """Its scores on every list that it can score, whether or not the dataset names it."""

        def scores(dataset: str) -> list[str]:
            return [
                path
                for name in self.plan.sources.lists(dataset)
                if self.plan.can_score(dataset, name, system)
                for path in self.plan.paths(
                    "score_text", {"dataset": dataset, "list": name, "system": system}
                )
            ]

        return self._of_each_dataset(scores)

    def stage(self, *folders: str) -> list[Finder]:
        """The files in folders of these names that the systems, or their parts, score with."""

        def needed(dataset: str) -> Iterator[str]:
            for system in self.plan.systems_and_parts(dataset):
                for name in methods.load(self.plan.config["systems"][system]["scoring"]).needs:
                    if set(folders) & set(FILES[name].split("/")):
                        yield from self.plan.paths(name, {"dataset": dataset, "system": system})

        return self._of_each_dataset(lambda dataset: list(needed(dataset)))
