# HMM paper, section 5, Tables 3 and 4: RedDots part 4 with triphones. Set the three paths.
# ./run snakemake --cores all --configfile configs/reddots.yaml
datasets:
  reddots-text-dependent:
    corpus: reddots
    path: &reddots corpora/r2015q4_v1
    options: {part: 4, enrollment: text-dependent}
    background: &background
      - corpus: wsj0
        path: corpora/wsj0
      - corpus: rsr2015
        path: corpora/RSR2015
        options: {part: all, subset: background}
    units: phones
    systems: [interpolated-paper, si-alignment] # with and without the decoding score
  reddots-text-independent:
    corpus: reddots
    path: *reddots
    options: {part: 4, enrollment: text-independent}
    background: *background
    units: phones
    systems: [interpolated-paper]
tables:
  hmm-table-3:
    systems: [interpolated-paper, si-alignment]
    labels: {interpolated-paper: With decoding score}
  hmm-table-4:
    systems: [interpolated-paper]
