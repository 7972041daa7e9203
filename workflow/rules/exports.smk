VERIFIER = product("{dataset}/verifier/.made")
KALDI_FOLDER = product("{dataset}/kaldi/{model}/.made")
ALIGNMENT_FILES = product("{dataset}/alignments/{list}/{model}/.made")
DECODING_FILES = product("{dataset}/decodings/{model}/.made")
SCP = product("{dataset}/scp/.made")


rule export_verifier:
    """The folder that enrolls and verifies people, on any machine, and a copy of it to keep."""
    input:
        VERIFIER.reads(
            lexicon=LEXICON,
            voice=of_part("speaker", SPEAKER_MODEL),
            embedding=of_part("speaker", if_embedded(EMBEDDING_MODEL)),
            text=of_part("text", TEXT_MODEL),
        ),
    output:
        made=VERIFIER.path,
    log:
        VERIFIER.log,
    params:
        **VERIFIER.step(
            "verifier.export",
            "verifier",
            front_end=of_part("text", front_end),
            fetched_embedding=settings["speaker_model"]["fetched_embedding"],
        ),
        data_basis=lambda w, output: VERIFIER.basis(dict(w.items()), with_code=False),
    script:
        STEP


rule export_hmm:
    """A model with the tables and lexicon FSTs that Kaldi's programs need, by fstcompile."""
    input:
        KALDI_FOLDER.reads(lexicon=LEXICON, model=MODEL),
    output:
        made=KALDI_FOLDER.path,
    log:
        KALDI_FOLDER.log,
    params:
        **KALDI_FOLDER.step(
            "exports.hmm",
            front_end=front_end,
            lists=lambda w: plan.dataset(w).check["files"],
        ),
    script:
        STEP


rule write_scp:
    """Kaldi's index of the stored features and embeddings, under their utterance ids."""
    input:
        SCP.reads(
            features=needed("eval_features"),
            embeddings=of_systems(if_embedded(EMBEDDINGS), "embedding_model"),
            speaker_embeddings=needed("speaker_embeddings"),
        ),
    output:
        made=SCP.path,
    log:
        SCP.log,
    params:
        **SCP.step(
            "exports.scp",
            numbering=of_dataset("numbering"),
            embedding_models=embedding_models,
            results=lambda w: str(Path.cwd()),
        ),
    script:
        STEP


rule export_alignments:
    """A list's forced alignments as CTM and TextGrid."""
    input:
        ALIGNMENT_FILES.reads(**PROMPTED, alignments=ALIGNMENTS),
    output:
        made=ALIGNMENT_FILES.path,
    log:
        "{dataset}/logs/exported-alignments/{list}/{model}.log",
    params:
        **ALIGNMENT_FILES.step("annotations.alignments", "evaluation.annotation"),
    script:
        STEP


rule export_decodings:
    """Each recording's best path through the loop, as CTM and TextGrid."""
    input:
        DECODING_FILES.reads(lexicon=LEXICON, model=MODEL, decodings=DECODINGS),
    output:
        made=DECODING_FILES.path,
    log:
        "{dataset}/logs/exported-decodings/{model}.log",
    params:
        **DECODING_FILES.step(
            "annotations.decodings",
            "evaluation.annotation",
            numbering=of_dataset("numbering"),
            loop=loop_settings,
        ),
    script:
        STEP
