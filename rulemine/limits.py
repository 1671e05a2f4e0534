"""The largest jobs that are accepted. Each is well above what one machine is normally given."""

MAX_SCORERS = 5_000
MAX_ROWS = 20_000_000
MAX_COLUMNS = 5_000
MAX_NULL_SAMPLES = 10_000

NOTICEABLE_WIDENING = 1.2  # permutations of data without background are widened by less than this
