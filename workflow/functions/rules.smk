# The inputs and params that take more than a line. `w` holds a job's wildcards.

import re
from itertools import chain

from promptsv.errors import PromptsvError
from promptsv.base.limits import MIN_BACKGROUND_SPEAKERS
from promptsv.learning.augment import COPIES
from promptsv.pipeline.config import wanted_tables
from promptsv.pipeline.stamps import corpus_stamp, digest, file_stamp
from promptsv.speaker.embedding_files import window_of


def background_product(path):
    return product(f"_shared/backgrounds/{{background}}/{path}")


def entry(kind, without=""):
    """The settings of the job's model, front end and so on. Snakemake minds their order."""
    return lambda w: {
        k: v for k, v in sorted(settings[f"{kind}s"][w[kind]].items()) if k != without
    }


def front_end(w):
    """A model from Kaldi's recipes has a rate of its own."""
    return {"rate": plan.background(w).rate} | entry("front_end")(w)


def of_dataset(stamp):
    return lambda w: getattr(plan.dataset(w), stamp)


def of_background(stamp):
    return lambda w: getattr(plan.background(w), stamp)


def audio_shard(w):
    if "eval_shard" in w:
        return plan.dataset(w).shards[int(w["eval_shard"])]
    return plan.background(w).shards[int(w["background_shard"])]


def speaker_shard(w):
    return plan.dataset(w).speaker_shards[int(w["speaker_shard"])]


def training_threads(most):
    return resources.training_threads(plan, most, lambda: workflow.cores)


def corpus_files(w):
    path = plan.corpora[w["corpus"]]["path"]
    return path and corpus_stamp(Path(path))


def least_speakers(w):
    """Calibrated systems hold out background speakers."""
    used = plan.used_systems(w["dataset"]).values()
    return MIN_BACKGROUND_SPEAKERS * any(methods.load(s["scoring"]).is_calibrated for s in used)


def lacking_transcripts(w):
    """The systems that cannot be trained, if the background has no text."""
    used = {} if plan.background(w).has_text else plan.used_systems(w["dataset"])
    return [name for name, system in used.items() if methods.needs_transcripts(system)]


def mllt_base(kind, source):
    """The `model` or `gmm` that a job goes on training, if there is one."""
    return lambda w: source(w | {kind: name}) if (name := entry(kind)(w).get("mllt_of")) else []


def training_features(w):
    return [] if "kaldi" in entry("model")(w) else BACKGROUND_FEATURES(w)


def training_minutes(wildcards, input, attempt):
    """Models that grow with the background take longer for each hour of it."""
    grows = settings["models"][wildcards.model]["state_gaussians"]
    return request(10, input_mb=0.04 if grows else 0.006)(wildcards, input, attempt)


def loop_settings(w):
    return {"kind": entry("model")(w)["loop"], "most_words": SEARCH["loop_words"]}


def frame_labels(w):
    """Unsupervised enrollment shares its decodings with the lattices."""
    is_supervised = entry("adaptation")(w)["supervised"]
    return {} if is_supervised else {"best_paths": BEST_PATHS(w), "best_units": BEST_UNITS(w)}


def copies(w):
    """Of each background recording. Many recordings meet enough channels with one each."""
    return 1 if len(plan.background(w).utterances) >= 2000 else COPIES


def if_embedded(source):
    """An input only of a speaker system that has an `embedding_model`."""
    return lambda w: [] if w["embedding"] == NO_EMBEDDING else source(w)


def unless_embedded(source):
    return lambda w: source(w) if w["embedding"] == NO_EMBEDDING else []


def embedding_window(w):
    window = settings["speaker_model"]["embedding_window"]
    return window_of(plan.embedding_model(w)) if window == "auto" else window


def method_of(w):
    return methods.load(settings["systems"][w["system"]]["scoring"])


def system_settings(w):
    """With their defaults. The embedding counts by its content, through the inputs."""
    own = method_of(w).options | settings["systems"][w["system"]]
    return {key: own[key] for key in sorted(own) if key != "embedding_model"}


def scoring_inputs(w, only=None):
    """A method names each product that it needs, in lower case."""
    names = (name for name in method_of(w).needs if only is None or name in only)
    return {name: globals()[name.upper()](w) for name in names}


def of_parts(source):
    def files(w):
        parts = methods.parts(settings["systems"][w["system"]])
        own = {key: w[key] for key in ("dataset", "list", "trial_shard") if key in w}
        able = [part for part in parts if plan.can_score(w["dataset"], w["list"], part)]
        return [file for part in able for file in source(own, system=part)]

    return files


def outside_file(w):
    """The score file of an `outside` system, with its stamp."""
    path = re.sub(r"{(dataset|list)}", lambda field: w[field[1]], entry("system")(w)["path"])
    if not Path(path).is_file():
        raise PromptsvError(
            f"{path} is missing, so {w['system']} has no scores for the list {w['list']}. "
            f"Make the file, or correct systems.{w['system']}.path."
        )
    return {path: file_stamp(path)}


def development(w):
    """The wildcards of the list that a `logistic` system is fitted on."""
    dataset, _, name = entry("system")(w)["development"].rpartition("/")
    found = {"dataset": dataset or w["dataset"], "list": name, "system": w["system"]}
    if found["dataset"] not in settings["datasets"]:
        fault = f"the dataset {dataset!r} is unknown. Add it under `datasets`"
    elif name not in (lists := plan.dataset(found).lists):
        fault = f"{found['dataset']} has no list {name!r}. Use one of {', '.join(lists)}"
    elif not plan.can_score(found["dataset"], name, w["system"]):
        fault = f"a part needs prompts, and {name} has none. Name another list"
    else:
        return found
    raise PromptsvError(f"systems.{w['system']}.development: {fault}.")


def own_tables(w):
    return wanted_tables(settings, plan.systems(w["dataset"]))


def own_sweeps(w):
    """So that a sweep of another dataset redraws nothing here."""
    systems, sweeps = set(plan.systems(w["dataset"])), settings["sweeps"].items()
    return {name: sweep for name, sweep in sweeps if systems >= sweep["systems"].keys()}


def of_systems(source, key="scoring"):
    """The files of each of a dataset's systems, and of their parts, that has this setting."""

    def files(w):
        for name, system in plan.used_systems(w["dataset"]).items():
            if key in methods.load(system["scoring"]).options | system:
                yield from source(plan.implied(w | {"system": name}))

    return files


def needed(*names):
    """Those of these products that a dataset's systems score with."""
    return of_systems(lambda w: chain(*scoring_inputs(w, names).values()))


def word_model(w):
    """The model of a `text` system, the verifier's before any other, or else the first HMM."""
    used = plan.used_systems(w["dataset"])
    for name in [outcome.verifier_parts(plan).get("text"), *used]:
        if name in used and used[name]["scoring"] == "text":
            return TEXT_MODEL(plan.implied(w | {"system": name}))
    return list(of_systems(MODEL, "model")(w))[:1]


def data_digests(w):
    background = digest([plan.background(w).stamp, w["lexicon"]])
    found = {"dataset": plan.dataset(w).stamp, "background": background}
    for file in of_systems(OUTSIDE, "path")(w):
        found |= outside_file(file.wildcards)
    return found


def of_part(scoring, source):
    """Of the verifier's `speaker` or `text` system."""
    return lambda w: source(plan.implied(w | {"system": outcome.verifier_parts(plan).get(scoring)}))


def embedding_models(w):
    """The names of a dataset's pretrained embeddings, by the wildcard `embedding`."""
    files = of_systems(if_embedded(EMBEDDING_MODEL), "embedding_model")(w)
    return {f.wildcards["embedding"]: plan.embedding_model(f.wildcards) for f in files}


def all_datasets():
    for name in settings["datasets"]:
        plan.wait_for_data(w := {"dataset": name})
        yield w


def synthetic(_):
    return [w["dataset"] for w in all_datasets() if plan.dataset(w).synthetic]
