# What a scoring method can name among its `needs`.
SCORING_INPUTS = {
    "eval_features": WORK + "/features/{front_end}/{eval_shard}.ark",
    "eval_unusable": WORK + "/features/{front_end}/{eval_shard}.json",
    "lexicon": BACKGROUND + "/lexicon.json",
    "model": BACKGROUND + "/models/{model}",
    "speakers": WORK + "/speakers/{model}/{adaptation}/{speaker_shard}.npy",
    "graphs": WORK + "/graphs/{list}/{model}/system-{system}.fsts",
    "alignments": WORK + "/alignments/{list}/{model}/{trial_shard}.ark.gz",
    "sd_paths": WORK + "/sd-paths/{list}/{model}/{adaptation}/{trial_shard}.npy",
    "decodings": WORK + "/decodings/{model}/{eval_shard}.ark.gz",
    "best_paths": WORK + "/lattices/{model}/{eval_shard}.paths.ark.gz",
    "decoder": BACKGROUND + "/models/{decoder}",
    "decoder_lattices": WORK + "/lattices/{decoder}/{eval_shard}.ark",
    "decoder_paths": WORK + "/lattices/{decoder}/{eval_shard}.paths.ark.gz",
    "gmm": BACKGROUND + "/gmms/{gmm}.npz",
    "gmm_speakers": WORK + "/gmm-speakers/{gmm}/{speaker_shard}.npy",
    "voice_model": BACKGROUND + "/voice/{front_end}/{embedding}",
    "representations": WORK + "/representations/{front_end}/{embedding}/{eval_shard}.ark",
    "voiceprints": WORK + "/voiceprints/{front_end}/{embedding}/{speaker_shard}.ark",
    "narrowed": WORK + "/narrowed/{front_end}/{embedding}/{eval_shard}.ark",
    "people": WORK + "/people.npz",
    "text_model": BACKGROUND + "/text/{model}/{front_end}",
    "outside": WORK + "/outside/{list}/{system}.npz",
    "fitted": WORK + "/fitted/{list}/{system}.npz",
    "part_scores": WORK + "/shard-scores/{list}/{part}/{trial_shard}.npz",
}


def scoring_inputs(wildcards):
    needs = methods.load(config["systems"][wildcards.system]["scoring"]).needs
    return {name: plan.paths(SCORING_INPUTS[name], wildcards) for name in needs}


def system_settings(wildcards):
    """The embedding counts by its content, through the inputs."""
    system = config["systems"][wildcards.system]
    return without(methods.load(system["scoring"]).options | system, "embedding_model")


rule score:
    """One system's scores for one shard of a list. Its method names its inputs."""
    input:
        unpack(scoring_inputs),
        trials=files(WORK + "/trials/{list}"),
    output:
        scores=WORK + "/shard-scores/{list}/{system}/{trial_shard}.npz",
    log:
        DATASET + "/logs/shard-scores/{list}/{system}/{trial_shard}.log",
    benchmark:
        DATASET + "/logs/shard-scores/{list}/{system}/{trial_shard}.tsv"
    resources:
        mem_mb=request(1000, trials=1500),
        runtime=request(10),
    params:
        system=system_settings,
        code=lambda w: plan.version("score", methods.module_name(system_settings(w)["scoring"])),
    script:
        "../scripts/score.py"


rule gather_scores:
    """Put the shards' scores in the order of the list."""
    input:
        trials=files(WORK + "/trials/{list}"),
        shards=files(WORK + "/shard-scores/{list}/{system}/{trial_shard}.npz"),
    output:
        text=DATASET + "/scores/{list}/{system}.txt",
        scores=WORK + "/scores/{list}/{system}.npz",
        basis=WORK + "/scores/{list}/{system}.basis",
    log:
        DATASET + "/logs/scores/{list}/{system}.log",
    benchmark:
        DATASET + "/logs/scores/{list}/{system}.tsv"
    resources:
        mem_mb=request(1000, trials=300),
        runtime=request(10),
    params:
        # A param that takes `output` is only passed on, and causes no rerun.
        basis=lambda w, output: outcome.score_basis(plan, w),
        code=plan.version("gather_scores"),
    script:
        "../scripts/gather_scores.py"
