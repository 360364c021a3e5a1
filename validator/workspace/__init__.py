"""Does all input and output: configuration, discovery, git, the cache, workers and atomic writes."""
