"""Gather all that enrolling and verifying need into one folder."""

from kaldi_local.features import FrontEnd
from promptsv.inputs.lexicon import Lexicon
from promptsv.steps.job import Job, read_json
from promptsv.steps.recordings import background_utterances
from promptsv.verifier.folder import Trained, write_folder
from promptsv.verifier.prompts import choose_words


def export_verifier(job: Job) -> None:
    rate, front_ends = read_json(job.input("rate")), job.settings["front_ends"]
    trained = Trained(
        voice=job.input("voice_model"),
        text=job.input("text_model"),
        lexicon=job.input("lexicon"),
        embedding=job.input("embedding_model") if "embedding_model" in job.inputs else None,
        voice_front_end=FrontEnd(rate, **front_ends["speaker"]),
        text_front_end=FrontEnd(rate, **front_ends["text"]),
    )
    transcripts = [(str(u.speaker), u.text) for u in background_utterances(job) if u.text]
    words = choose_words(Lexicon.load(trained.lexicon), transcripts)
    write_folder(job.outputs["verifier"], trained, words)
