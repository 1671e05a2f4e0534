"""Kind `conditions`: objects measured in the samples of an experiment."""
