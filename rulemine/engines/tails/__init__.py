"""For a class that shows in each good scorer's own tail, as it does against permutations."""
