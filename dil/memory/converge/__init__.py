"""Convergence: an agent rewrites scattered notes into profiles, and we check and file the result.

`due` says when, `plan` hands out the material, and `apply` takes the rewritten profiles.
"""
