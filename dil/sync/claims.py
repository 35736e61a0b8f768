"""Tell an agent of the claims that it lost when two machines' work was merged."""

import time

from dil import clock
from dil.markdown.values import as_list
from dil.tasks.lease import machine_and_assistant
from dil.vault import Vault, cache

LOST_KEY = "claim_lost_by"
# Reads record nothing, so the notice stands while the claim does, and this long after any change.
_NOTICE_SECONDS = 7 * 86400


def lost_claims(vault: Vault, db: cache.Database) -> list[str]:
    """A line for each claim of the caller's that another beat. Needs the view TASKS."""
    sql = """SELECT id, title, status, claimed_by, claim_lost_by FROM tasks
        WHERE claim_lost_by != '' AND (claimed_by != '' OR updated >= ?) ORDER BY name_order"""
    since = clock.timestamp(time.time() - _NOTICE_SECONDS)[:10]
    lines = []
    for task_id, title, status, holder, losers in db.execute(sql, (since,)):
        if vault.scope in as_list(losers) and machine_and_assistant(holder) != vault.scope:
            now = f"{holder} holds it" if holder else f"it is {status}"
            lines.append(f"You lost your claim on {task_id} ({title}) in a merge: {now}. Stop.")
    return lines
