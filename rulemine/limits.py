"""The largest jobs that are accepted. Each is well above what one machine is normally given."""

MAX_SCORERS = 5_000
MAX_ROWS = 20_000_000
MAX_COLUMNS = 5_000
MAX_FILES = 1_000  # that are stacked: a file a day for two years, or a month for eighty
MAX_LOOKUPS = 20  # in a spec
MAX_NULL_SAMPLES = 10_000
MAX_EMPTY_CELLS = 20_000_000  # of a workbook's sheet, where each takes as much memory as a filled one
MAX_DENSE_CELLS = 200_000_000  # of a sparse matrix, once its zeros are spelled out: 3,000 samples of every human gene
MAX_EXPANSION = 100  # of a gzip file. Tables shrink 3 to 50 times, and one byte repeated 1,000 times
UNPACKED_FREELY = 250_000_000  # bytes, up to which any expansion is harmless

NOTICEABLE_WIDENING = 1.2  # permutations of data without background are widened by less than this

MAX_EXPRESSION_LENGTH = 10_000  # characters, once its placeholders are filled
MAX_EXPRESSIONS = 500  # in a spec, with all variations. Each is a query on every null sample
EXPRESSION_GIGABYTES = 4  # of memory, for one expression
EXPRESSION_SECONDS = 20  # for one expression, and as many again for each million rows
