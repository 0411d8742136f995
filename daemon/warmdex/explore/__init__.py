"""Answers a question with the few definitions that matter, packed to a budget. The entry point is `answer.explore`.

units       the pieces of code that can be shown: a definition's own lines, or a stretch between definitions
question    what a question names
pool        the candidates: found by words and meaning, then along the graph
routes      the call path between two named functions
relevance   the probability that a candidate is part of the answer
statements  a unit's code as statements, with their nesting
folding     which of a unit's statements to show
answer      chooses and orders what is shown, and what is only listed

The weights in `weights.json` are fitted by `tests/benchmarks/fit_explore.py`.
"""
