"""The one IR: cells, bodies, loops, the operator table, evaluators, verifier and printer."""
