"""What the rules need around Snakemake: the config, the users' data, the lock and whole outputs."""

# In a job's log, what follows this at the start of a line is the message for the user.
ERROR_MARK = "error: "
