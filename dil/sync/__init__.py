"""Several machines, one ledger.

`git_*` exchange files through git. `reconcile` repairs what any engine left: `survey` finds each
file's `versions`; `tasks`, `notes`, `registries` and `indexes` add their repairs to a `plan`, which
is then written in one transaction.

For tasks, `identities` says which files are one task, `renumber` and `references` sort out an id
that two had, `task_merge` and `claim_merge` decide between versions, and `adopt` logs hand edits.
"""
