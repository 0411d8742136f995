"""What a change reaches. `analysis.analyse` is the way in.

versions   which definitions differ between two versions of a file
changes    the definitions that differ from a commit, and the changed files that the graph cannot follow
suite      which definitions and files are tests, and their ids
fixtures   what pytest runs for a test without the test naming it in code
mentions   tests that share words with a definition
users      one step outwards from a definition, with what that step costs in certainty
analysis   the walk from the changes to the tests
parallel   other worktrees that have changed the same definitions
"""
