# RSR2015 Parts I and II, which the HMM paper does not report. Set the path.
# ./run snakemake --cores all --configfile configs/rsr2015-phrases.yaml
datasets:
  rsr2015-part1:
    corpus: rsr2015
    path: &rsr2015 corpora/RSR2015
    options: {part: 1}
    background: &background
      - corpus: rsr2015
        path: *rsr2015
        options: {part: all, subset: background}
    units: phones
  rsr2015-part2:
    corpus: rsr2015
    path: *rsr2015
    options: {part: 2}
    background: *background
    units: phones
