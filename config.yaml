# Every setting, with its default. Edit this file, or put only your changes in another one and
# pass it with `--configfile FILE`. Relative paths start at the working directory.

results: results

# With no dataset listed, the generated dataset demo-digits is run. An entry looks like this:
#
#   NAME:
#     path: FOLDER           a dataset folder, or with `corpus`, your copy of that corpus
#     corpus: rsr2015        optional: the importer to use (docs/corpora.md)
#     options: {part: 3}     optional: the importer's options
#     background: [...]      optional: other folders or corpora to train on, each written as above
#     lexicon: FILE          optional: by default the first background's lexicon.txt, if it has one
#     units: auto            optional: words, phones or auto
#     systems: [...]         optional: instead of default_systems
datasets: {}

default_systems: [recommended, si-alignment, interpolated]
# For a background without transcripts, if all of those need some.
systems_without_text: [speaker, gmm-ubm]

# Whether a line of wav.scp that ends in "|" may be run as a shell command.
allow_commands: false
# Whether English stress marks make separate phones. Tones always do.
keep_stress: false
# A pretrained embedding for `speaker`, in the place of its supervectors: campplus (downloaded once),
# an ONNX file or a Hugging Face id. A system may name its own, or null for none.
embedding_model: null
# Jobs for each divisible stage. `auto` follows the amount of work. Scores do not depend on it.
shards: auto

# A system is a scoring method (a module of promptsv.systems), its models and its options.
# Here and in the next four sections, a list in the place of one value is a sweep (docs/workflow.md).
systems:
  # The verifier's decision. It alone uses other speakers' enrollments, as peers.
  login: {scoring: login, parts: [speaker, text], false_accept_rate: 0.01}
  recommended: {scoring: recommended, parts: [speaker, text]}
  # false_accept_rate sets the threshold at which the report counts errors.
  speaker: {scoring: speaker, front_end: fine, false_accept_rate: 0.01}
  cosine: {scoring: cosine, front_end: fine} # of `embedding_model`, or else of CAM++, untrained
  # With `pitch`, where the phones have tones, it gets pitch features and states for each tone.
  text: {scoring: text, model: words, front_end: fine, pitch: true, false_accept_rate: 0.01}
  # The HMM paper (docs/hmm-paper.md).
  separate: {scoring: separate, model: hmm, adaptation: map}
  si-alignment: {scoring: si-alignment, model: hmm, adaptation: map}
  sd-alignment: {scoring: sd-alignment, model: hmm, adaptation: map}
  interpolated: {scoring: interpolated, model: hmm, adaptation: map, weight: 0.5}
  interpolated-paper: {scoring: interpolated, model: hmm, adaptation: map, same_frames: false}
  interpolated-sd: {scoring: interpolated-sd, model: hmm, adaptation: map, weight: 0.5}
  si-alignment-silence: {scoring: si-alignment, model: hmm, adaptation: map, keep_silence: true}
  # The lattice paper (docs/lattice-paper.md). `decoder` makes the lattices that `model` rescores.
  one-best-ci: {scoring: one-best, model: ci, adaptation: mllr-map}
  lattice-ci: {scoring: lattice, decoder: ci, model: ci, adaptation: mllr-map}
  lattice-cd-ci: {scoring: lattice, decoder: cd, model: ci, adaptation: mllr-map}
  gmm-ubm: {scoring: gmm-ubm, gmm: ubm, top_gaussians: 5}
  one-best: {scoring: one-best, model: cd, adaptation: mllr-map}
  lattice: {scoring: lattice, decoder: cd, model: cd, adaptation: mllr-map, acoustic_scale: 0.1}
  gmm-ubm-mllt: {scoring: gmm-ubm, gmm: ubm-mllt}
  lattice-mllt: {scoring: lattice, decoder: cd-mllt, model: cd-mllt, adaptation: mllr-map}
  lattice-fusion: {scoring: fusion, parts: [gmm-ubm-mllt, lattice-mllt], weights: [0.5, 0.5]}
  # Another program's scores, and trained fusion or calibration (docs/metrics.md):
  #   theirs: {scoring: outside, path: "scores/{list}.txt"}
  #   fused: {scoring: logistic, parts: [theirs, text], development: LIST}

# The model of `speaker` (docs/recommended.md).
speaker_model:
  most_speakers: 400 # of the background. Time and memory grow with this and the next.
  most_recordings: 2500
  embedding_window: auto # povey or hamming. `auto` takes hamming for the names of WeSpeaker's models.
  fetched_embedding: null # campplus leaves that file out of the verifier, which then fetches it

# Kaldi's MFCC extraction. The first cepstrum is replaced by the frame's log energy.
front_ends:
  fine: {mel_bins: 80, cepstra: 60} # resolves the harmonics of the pitch
  paper: {mel_bins: 40, cepstra: 20}

# Background models. A key that a model leaves out comes from `hmm`. One that has
# `kaldi: {exp: FOLDER, lang: FOLDER, mfcc_conf: FILE}` is read and not trained (docs/kaldi.md).
models:
  hmm:
    front_end: paper
    cepstra: 20 # how many of the front end's, each with two derivatives
    states: 3 # for a phone
    word_states: 3 # for a whole word
    tonemes: false # true cuts each final of the built-in Mandarin lexicon into two phones
    gaussians: 512
    state_gaussians: 0 # if not 0, this many in each state instead; `auto` follows the speech, up to 16
    senones: 427 # tied triphone states; 0 for context-independent phones; `auto` follows the speech
    monophone_iterations: 10
    triphone_iterations: 5
    realign_every: 3 # iterations; a small monophone model is realigned in each
    loop: words # the units of free decoding: words, syllables or phones
  words: {word_states: 10} # labels the frames that `text` learns from; with phones, it is `hmm`
  ci:
    {cepstra: 13, tonemes: true, state_gaussians: auto, senones: 0, monophone_iterations: 14,
     loop: syllables}
  cd:
    {cepstra: 13, tonemes: true, state_gaussians: auto, senones: auto, triphone_iterations: 8,
     loop: syllables}
  cd-mllt: {mllt_of: cd} # goes on training that model, with a transform of its features

# Background models of GMM-UBM. A key that one leaves out comes from `ubm`.
gmms:
  ubm:
    front_end: paper
    cepstra: 13
    gaussians: auto # follows the amount of speech, up to 2048
    tau: 10 # of the speakers' MAP adaptation
  ubm-mllt: {mllt_of: ubm}

# Speaker models. A key that an entry leaves out comes from `map`.
adaptations:
  map:
    tau: 10
    supervised: true # false decodes every enrollment recording, even one that has a transcript
    mllr_classes: 0 # if not 0, MLLR comes first, with this many leaves in its regression tree
  mllr-map: {supervised: false, mllr_classes: 32}

# The frame classifier of `text`. A larger background needs both raised to be of use.
text_training:
  hours: 10 # it learns from a sample of at most this much speech; an hour takes 70 MB
  batches: 1500 # at most, of 35 s each; fewer once each frame has been seen eight times

search:
  align_beam: 40 # for prompts; a failed alignment is tried again at a wider one
  decode_beam: 10
  decode_max_active: 200
  lattice_max_active: 120
  lattice_beam: 3 # a lattice keeps the paths that come this close to the best one
  loop_words: 20000 # a word loop holds at most this many of the background's commonest words

# The detection cost function of minDCF and actual DCF. Kaldi's recipes use c_miss: 1.
costs: {p_target: 0.01, c_miss: 10, c_fa: 1}

# What follows changes only plots, tables and the report (docs/report.md).

# The text to show for a system, list, group, trial type or axis, such as {gmm-ubm: GMM-UBM}.
labels: {}

plots:
  all: false # true adds plots of each group and each system, and every table of the papers
  title: null # any text, in which {subject} stands for the default; "" for none
  min_percent: null # where both axes begin and end; null follows the results
  max_percent: null
  columns: 1 # of a paper: 1 is 80 mm wide, and 2 is 170 mm
  pale_errors: 0 # a curve is pale where it rests on fewer errors
  marks: [eer, min_dcf, threshold]
  dpi: 200 # of the PNG files
  # Sets of systems with a plot of their own, drawn where all of them have run.
  comparisons:
    lattice-figure-3: [one-best-ci, lattice-ci, lattice-cd-ci]
    lattice-figure-4: [gmm-ubm, one-best, lattice]
    lattice-figure-5: [gmm-ubm-mllt, lattice-mllt, lattice-fusion]

# Tables with a row for each group, written where all their systems have run. These three are left
# out where their systems run only as the defaults. An entry may also set `figure: min_dcf`.
# Without `types` it has them all.
tables:
  hmm-table-1:
    systems: [separate, si-alignment, sd-alignment]
    types: [imposter-correct]
    labels: {separate: Separate, si-alignment: SI alignment, sd-alignment: SD alignment}
  hmm-table-3:
    systems: [interpolated, si-alignment]
    types: [imposter-correct, target-wrong, imposter-wrong]
    labels:
      {interpolated: With decoding score, si-alignment: Without decoding score,
       imposter-correct: IC, target-wrong: TW, imposter-wrong: IW}
  hmm-table-4:
    systems: [interpolated]
    types: [imposter-correct, target-wrong, imposter-wrong]
