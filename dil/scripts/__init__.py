"""The command lines of the original DIL scripts, over the same operations as `dil`."""
