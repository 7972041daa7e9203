"""What the jobs of evaluation.smk are told, and what a run prints when it ends."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from promptsv.evaluation import TEMPLATES
from promptsv.evaluation.summary import ListSummary
from promptsv.evaluation.tables import as_text, figure_table
from promptsv.inputs.dataset import SYNTHETIC_MARKER
from promptsv.pipeline.layout import FILES, log_of
from promptsv.pipeline.plan import Plan
from promptsv.pipeline.stamps import digest
from promptsv.pipeline.view import Told, Wildcards
from promptsv.scoring import methods


@dataclass(frozen=True)
class Reporting:
    plan: Plan

    def speakers(self, w: Wildcards) -> str:
        sources, dataset = self.plan.sources, w["dataset"]
        speakers = [(u.id, u.speaker) for u in sources.eval_utterances(dataset)]
        return digest([speakers, sources.enrollments(dataset)])

    def systems(self, w: Wildcards) -> list[str]:
        """In the config's order, which is that of tables and legends."""
        systems = self.plan.all_systems(w["dataset"])
        return [name for name in systems if self.plan.can_score(w["dataset"], w["list"], name)]

    def skipped(self, w: Wildcards) -> list[tuple[str, str]]:
        return [
            (name, system)
            for name in self.plan.sources.lists(w["dataset"])
            for system in self.plan.all_systems(w["dataset"])
            if not self.plan.can_score(w["dataset"], name, system)
        ]

    def costs(self, _: Wildcards) -> Told:
        return self.plan.config["costs"]

    def plots(self, _: Wildcards) -> Told:
        return self.plan.config["plots"]

    def synthetic(self, w: Wildcards) -> bool:
        return (self.plan.sources.folder(w["dataset"]) / SYNTHETIC_MARKER).exists()

    def templates(self, _: Wildcards) -> str:
        return digest([path.read_text("utf-8") for path in sorted(TEMPLATES.iterdir())])

    def logs(self, w: Wildcards) -> list[str]:
        """The folders with the logs of the dataset's background and of the dataset."""
        folders = [Path(log_of(name).format(**w)).parent for name in ("rate", "report")]
        return [str(self.plan.config["results"] / folder) for folder in folders]

    def config(self, w: Wildcards) -> Told:
        """Without other datasets and their systems, so that adding one leaves this report alone."""
        config, dataset = self.plan.config, w["dataset"]
        own = {"datasets": {dataset: config["datasets"][dataset]}, "systems": self._used(dataset)}
        return config | own

    def _used(self, dataset: str) -> dict[str, methods.System]:
        """The systems that score one of the dataset's lists, and their parts."""
        lists, systems = self.plan.sources.lists(dataset), self.plan.config["systems"]
        used, waiting = {}, list(self.plan.all_systems(dataset))
        while waiting:
            name = waiting.pop(0)
            if name not in used and any(self.plan.can_score(dataset, n, name) for n in lists):
                used[name] = systems[name]
                waiting += methods.parts(systems[name])
        return used

    def hmm_inputs(self, w: Wildcards) -> dict[str, list[str]]:
        """The systems' HMMs and enrollments, and what it takes to align a recording."""
        found: dict[str, list[str]] = {}
        for name, system in self._used(w["dataset"]).items():
            if "model" in system:
                adapted = ["enrollment"] if "adaptation" in system else []
                for file, finder in self.plan.needs("rate", "lexicon", "model", *adapted).items():
                    paths = finder({"dataset": w["dataset"], "system": name})
                    found[file] = list(dict.fromkeys(found.get(file, []) + paths))
        return found

    def gmm_inputs(self, w: Wildcards) -> dict[str, list[str]]:
        names = dict.fromkeys(s["gmm"] for s in self._used(w["dataset"]).values() if "gmm" in s)
        known = [{"dataset": w["dataset"], "gmm": name} for name in names]
        return {"gmm_summary": [path for k in known for path in self.plan.paths("gmm_summary", k)]}

    def closing_words(self, jobs: Iterable[Any]) -> str:
        """The EER table of each dataset whose report was asked for, and so is up to date."""
        datasets = {job.wildcards.dataset for job in jobs if job.name == "write_report"}
        return "".join(self._results({"dataset": dataset}) for dataset in sorted(datasets))

    def _results(self, w: Wildcards) -> str:
        lists = [ListSummary.load(Path(path)) for path in self.plan.paths("summary", w)]
        speech = " (synthetic speech)" if self.synthetic(w) else ""
        table = figure_table(lists, "eer", f"{w['dataset']}{speech}: EER in percent", False)
        no_table = f"{w['dataset']}: no scored list gives trial types, so there are no metrics\n"
        det, report = (
            Path(self.plan.config["results"], FILES[name].format(**w)).absolute()
            for name in ("det", "report")
        )
        figures = f"{as_text(table)}DET plots: {det}\n" if table.rows else no_table
        skipped = "".join(
            f"{system} skipped {name}, which has no prompts\n" for name, system in self.skipped(w)
        )
        verifier = report.with_name("verifier")
        exported = f"Verifier:  {verifier}\n" if verifier.is_dir() else ""
        return f"\n{skipped}{figures}Report:    {report}\n{exported}"
