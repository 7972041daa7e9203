"""The typed functions behind those scripts of the workflow that are more than a few calls."""
