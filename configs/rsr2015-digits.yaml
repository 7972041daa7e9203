# HMM paper, section 4 and Table 1: RSR2015 Part III with whole-word models. Set the path.
# ./run snakemake --cores all --configfile configs/rsr2015-digits.yaml
datasets:
  rsr2015-part3:
    corpus: rsr2015
    path: corpora/RSR2015
    options: {part: 3}
    units: words
    systems: [separate, si-alignment, sd-alignment, si-alignment-silence]
