# The four benchmarks on public speech. Without a path, each corpus is downloaded once.
# ./run snakemake --cores all --configfile configs/real-speech.yaml
embedding_model: campplus
datasets:
  digits:
    corpus: arabic-digits
    options: {task: digits}
  passphrases:
    corpus: arabic-digits
    options: {task: passphrases}
    background:
      - corpus: arabic-digits
        options: {task: digits}
  sentences:
    corpus: speechocean762
  chapters:
    corpus: librispeech
    background: # speechocean762 comes second, so that its small lexicon is not used
      - corpus: librispeech
      - corpus: speechocean762
