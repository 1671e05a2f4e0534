def expected_seconds(job, jobs):
    return 0


def memory_needed(a, b, c):
    return 0
