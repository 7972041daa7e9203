from kaldi_local.archives import MatrixStore
from kaldi_local.features import FRAMES_PER_SECOND
from kaldi_local.gmm import Gmm
from promptsv.job_files import write_json
from promptsv.pipeline.job import running
from promptsv.steps.gmm import train_gmm

with running(snakemake) as job:
    store = MatrixStore(job.inputs["features"])
    base = Gmm.load(job.input("base")) if job.inputs["base"] else None
    gmm, frames = train_gmm(store, job.params.gmm, base)
    gmm.save(job.outputs["gmm"])
    sizes = {"gaussians": len(gmm.gaussians.weights), "recordings": len(store.frames)}
    write_json(job.outputs["summary"], sizes | {"minutes": frames / FRAMES_PER_SECOND / 60})
