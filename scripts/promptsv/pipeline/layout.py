"""Every file that the workflow makes, by name, relative to the results folder."""

_BACKGROUND = "_shared/backgrounds/{background}"
_WORK = "{dataset}/work"

FILES = {
    "corpus": "_shared/corpora/{corpus}",
    "check": f"{_WORK}/check.json",
    "rate": f"{_BACKGROUND}/rate.json",
    "lexicon": f"{_BACKGROUND}/lexicon.json",
    "background_features": f"{_BACKGROUND}/features/{{front_end}}/{{background_shard}}.ark",
    "background_unusable": f"{_BACKGROUND}/features/{{front_end}}/{{background_shard}}.json",
    "model": f"{_BACKGROUND}/models/{{model}}",
    "loop": f"{_BACKGROUND}/loops/{{model}}.fst",
    "lattice_loop": f"{_BACKGROUND}/lattice-loops/{{model}}.fst",
    "loop_units": f"{_BACKGROUND}/lattice-loops/{{model}}.json",
    "gmm": f"{_BACKGROUND}/gmms/{{gmm}}.npz",
    "gmm_summary": f"{_BACKGROUND}/gmms/{{gmm}}.json",
    "eval_features": f"{_WORK}/features/{{front_end}}/{{eval_shard}}.ark",
    "eval_unusable": f"{_WORK}/features/{{front_end}}/{{eval_shard}}.json",
    "speakers": f"{_WORK}/speakers/{{model}}/{{adaptation}}/{{speaker_shard}}.npy",
    "enrollment": f"{_WORK}/speakers/{{model}}/{{adaptation}}/{{speaker_shard}}.json",
    "decodings": f"{_WORK}/decodings/{{model}}/{{eval_shard}}.ark.gz",
    "gmm_speakers": f"{_WORK}/gmm-speakers/{{gmm}}/{{speaker_shard}}.npy",
    "lattices": f"{_WORK}/lattices/{{model}}/{{eval_shard}}.ark",
    "best_paths": f"{_WORK}/lattices/{{model}}/{{eval_shard}}.paths.ark.gz",
    "best_units": f"{_WORK}/lattices/{{model}}/{{eval_shard}}.units.ark.gz",
    "degraded_features": f"{_BACKGROUND}/degraded/{{front_end}}/{{background_shard}}.ark",
    "embedding_model": "_shared/embedding.onnx",
    "background_embeddings": f"{_BACKGROUND}/embeddings/{{front_end}}/{{background_shard}}.ark",
    "eval_embeddings": f"{_WORK}/embeddings/{{eval_shard}}.ark",
    "voice_model": f"{_BACKGROUND}/voice/{{front_end}}",
    "text_model": f"{_BACKGROUND}/text/{{model}}/{{front_end}}",
    "representations": f"{_WORK}/representations/{{front_end}}/{{eval_shard}}.ark",
    "voiceprints": f"{_WORK}/voiceprints/{{front_end}}/{{speaker_shard}}.ark",
    "trials": f"{_WORK}/trials/{{list}}",
    # Each search has its own graphs: making a deleted file again reruns all of its readers.
    "graphs": f"{_WORK}/graphs/{{list}}/{{model}}/{{search}}.fsts",
    "alignments": f"{_WORK}/alignments/{{list}}/{{model}}/{{trial_shard}}.ark.gz",
    "sd_paths": f"{_WORK}/sd-paths/{{list}}/{{model}}/{{adaptation}}/{{trial_shard}}.npy",
    "shard_scores": f"{_WORK}/shard-scores/{{list}}/{{system}}/{{trial_shard}}.npz",
    "part_scores": f"{_WORK}/shard-scores/{{list}}/{{part}}/{{trial_shard}}.npz",
    "scores": f"{_WORK}/scores/{{list}}/{{system}}.npz",
    "score_text": "{dataset}/scores/{list}/{system}.txt",
    "summary": f"{_WORK}/summaries/{{list}}.json",
    "metrics": "{dataset}/metrics.tsv",
    "tables": "{dataset}/tables",
    "det": "{dataset}/det",
    "report": "{dataset}/report.html",
    "verifier": "{dataset}/verifier",
}
# The model that decodes need not be the one that scores.
FILES |= {
    alias: FILES[name].replace("{model}", "{decoder}")
    for alias, name in [
        ("decoder", "model"),
        ("decoder_lattices", "lattices"),
        ("decoder_paths", "best_paths"),
    ]
}
FOLDERS = {"corpus", "model", "voice_model", "text_model", "trials", "tables", "det", "verifier"}
TEMPORARY = {"graphs"}

WILDCARDS = {
    "dataset": r"[^/._][^/]*",
    **dict.fromkeys(["background", "corpus", "front_end", "model", "adaptation"], r"[^/]+"),
    **dict.fromkeys(["list", "system", "search", "gmm"], r"[^/]+"),
    **dict.fromkeys(["background_shard", "eval_shard", "speaker_shard", "trial_shard"], r"\d+"),
}


def log_of(name: str) -> str:
    """The log of the job that makes a file. The job's time and memory are beside it, as JSON."""
    pattern = FILES[name]
    owner = next((o for o in (_BACKGROUND, "{dataset}") if pattern.startswith(o)), "_shared")
    return f"{owner}/logs/{pattern.removeprefix(owner).removeprefix('/work')[1:]}.log"
