# Lattice paper, Figures 3 to 5, on AISHELL-1. Without a path, it is downloaded once.
# ./run snakemake --cores all --configfile configs/aishell1.yaml
# Name configs/lattice-paper-sizes.yaml after this file for the paper's model sizes.
datasets:
  aishell1:
    corpus: aishell1
    systems:
      - one-best-ci
      - lattice-ci
      - lattice-cd-ci
      - gmm-ubm
      - one-best
      - lattice
      - gmm-ubm-mllt
      - lattice-mllt
      - lattice-fusion
