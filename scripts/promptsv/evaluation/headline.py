"""What a report opens with: one system's result in words, and one plot."""

from collections.abc import Sequence
from dataclasses import dataclass

from markupsafe import Markup

from promptsv.evaluation.comparison import compare_systems
from promptsv.evaluation.plots import file_stem
from promptsv.evaluation.summary import ListSummary, SystemSummary

# It decides as the verifier does, so its rates are those that people would meet.
LOGIN = "login"


@dataclass(frozen=True)
class Headline:
    summary: ListSummary
    system: SystemSummary
    verdict: Markup
    ranking: str
    plot: str  # its file's stem


def choose_headline(lists: Sequence[ListSummary]) -> Headline | None:
    """On `login` where it has run, or else on the first system; on its first list."""
    runs = [(each, system) for each in lists for system in each.systems if system.diagnosis]
    if not runs:
        return None
    summary, system = min(runs, key=lambda run: run[1].name != LOGIN)
    assert system.diagnosis
    others = {each.name: own for each, own in runs if own.name == system.name and own is not system}
    kind = system.diagnosis.type
    verdict = _verdict(summary.name, system) + "." + _elsewhere(others, kind)
    # Where no system errs there is no curve, so another type has more to show.
    erring = [name for each in summary.systems for name, eer in _rates(each, "eer").items() if eer]
    plot = file_stem(summary.name, "systems", erring[0] if erring and kind not in erring else kind)
    return Headline(summary, system, verdict, _ranking(summary, kind), plot)


def _rates(system: SystemSummary, figure: str) -> dict[str, float]:
    return {kind: result.figures[figure].value for kind, result in system.shown().items()}


def _listed(rates: dict[str, float], joint: str) -> Markup:
    *others, last = (f"<b>{rate:.2f}%</b> {joint} {kind}" for kind, rate in rates.items())
    return Markup(" and ".join(filter(None, [", ".join(others), last])) + " trials")


def _verdict(name: str, system: SystemSummary) -> Markup:
    subject = Markup("On <i>{}</i>, <i>{}</i> ").format(name, system.name)
    if system.threshold is None:
        return subject + "has an equal error rate of " + _listed(_rates(system, "eer"), "against")
    rejected = max(_rates(system, "false_reject").values())
    return subject + Markup(
        "at its own threshold rejects <b>{:.2f}%</b> of the trials that should pass, and accepts {}"
    ).format(rejected, _listed(_rates(system, "false_accept"), "of"))


def _elsewhere(runs: dict[str, SystemSummary], kind: str) -> str:
    """The worst on the other lists, so that the easiest does not speak for all."""
    results = {name: run.shown()[kind] for name, run in runs.items() if kind in run.shown()}

    def worst(figure: str) -> str:
        rate, name = max((result.figures[figure].value, name) for name, result in results.items())
        return f"up to {rate:.2f}% (on {name})"

    if not results:
        return ""
    if any(run.threshold is None for run in runs.values()):
        return f" On the other lists it is {worst('eer')} against {kind} trials."
    return (
        f" On the other lists it rejects {worst('false_reject')}, "
        f"and accepts {worst('false_accept')} of {kind} trials."
    )


def _ranking(summary: ListSummary, kind: str) -> str:
    rivals = [system for system in summary.systems if kind in system.shown()]
    if len(rivals) < 2:
        return ""
    best, second, *_ = sorted(rivals, key=lambda system: _rates(system, "eer")[kind])
    p_value = next(each.p_value for each in compare_systems(best, second) if each.type == kind)
    if p_value is None:
        return ""
    finding = "is better than" if p_value < 0.05 else "cannot be told apart from"
    return (
        f"Against {kind} trials, {best.name} {finding} the next best, {second.name} "
        f"(p = {p_value:.3f})."
    )
