"""What the workflow needs to plan a run: config, file layout, shards and fingerprints."""
