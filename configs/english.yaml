# The English verifier that comes with the package, in results/english/verifier.
# ./run snakemake --cores all --configfile configs/english.yaml verifiers
# It learns from LibriSpeech's train-clean-5 and speechocean762's training speakers (both CC BY 4.0),
# none of whom is in any of our trial lists.
embedding_model: campplus
speaker_model: {supervectors: false, fetched_embedding: campplus}
datasets:
  english:
    corpus: librispeech
    background: # speechocean762 comes second, so that its small lexicon is not used
      - corpus: librispeech
        options: {subset: background}
      - corpus: speechocean762
    systems: [recommended]
