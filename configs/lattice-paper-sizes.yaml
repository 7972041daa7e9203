# The model sizes of the lattice paper, which had 90 hours of background speech. The paper gives
# no number of tied states, so that still follows the amount of speech.
# ./run snakemake --cores all --configfile configs/aishell1.yaml configs/lattice-paper-sizes.yaml
models:
  ci: {state_gaussians: 16}
  cd: {state_gaussians: 16}
gmms:
  ubm: {gaussians: 2048}
