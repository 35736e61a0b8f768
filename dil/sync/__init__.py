"""Many machines, one ledger: conflict copies, merging, reconcile and git."""
