# The three benchmarks on public speech. Without a path, each corpus is downloaded once.
# ./run snakemake --cores all --configfile configs/real-speech.yaml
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
