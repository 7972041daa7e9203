from kaldi_local.archives import MatrixStore
from kaldi_local.gmm import Gmm
from promptsv.pipeline.job import running
from promptsv.pipeline.snapshot import Snapshot
from promptsv.steps.gmm import enroll_gmm

with running(snakemake) as job:
    gmm, store = Gmm.load(job.input("gmm")), MatrixStore(job.inputs["features"])
    models = Snapshot.load(job.params.snapshot).enrollments(job.params.shard)
    enroll_gmm(gmm, store, models, job.params.tau, job.outputs["speakers"])
