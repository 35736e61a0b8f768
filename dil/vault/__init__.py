"""Finding a vault, identity, access, registries, transactions and the cache."""

from dil.vault.handle import Vault, open_vault

__all__ = ["Vault", "open_vault"]
