"""DIL, the Distributed Intent Ledger: memory and tasks for agents, in a folder of Markdown.

    vault = dil.open_vault(assistant="me")
    dil.remember(vault, dil.Draft("Deploy day", "We deploy on Tuesdays."))
    dil.recall(vault, "when do we deploy?").results[0].excerpt

Operations take the vault first, return named tuples, and raise `DilError`.
"""

import os

__version__ = "0.1.0"

TYPE_CHECKING = False
if TYPE_CHECKING:
    from dil.api import *  # noqa: F403
else:

    def __getattr__(name):
        """Load the API on first use, so that a command imports only what it runs."""
        path = os.path.join(os.path.dirname(__file__), name)
        if os.path.isdir(path) or os.path.isfile(f"{path}.py"):
            raise AttributeError(name)
        from dil import api

        return getattr(api, name)
