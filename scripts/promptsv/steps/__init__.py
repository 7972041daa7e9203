"""The function behind each workflow rule."""

# In a job's log, what follows this at the start of a line is the message for the user.
ERROR_MARK = "error: "
