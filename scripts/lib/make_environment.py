"""Make a virtual environment from a pins file. Of several who start at once, one does the work."""

import fcntl
import subprocess
import sys
from pathlib import Path


def make(folder: Path, pins: Path) -> None:
    folder.parent.mkdir(parents=True, exist_ok=True)
    python = folder / "bin" / "python"
    with open(f"{folder}.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if (folder / "ready").exists() and python.exists():
            return
        print(f"dil: setting up {folder}. This happens once.", flush=True)
        install = [python, "-I", "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
        for command in ([sys.executable, "-m", "venv", "--clear", folder], [*install, "-r", pins]):
            # The children inherit the lock, so that it lasts until they end even if we are killed.
            subprocess.run(
                command,
                check=True,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                pass_fds=[lock.fileno()],
            )
        (folder / "ready").touch()


try:
    make(Path(sys.argv[1]), Path(sys.argv[2]))
except (OSError, subprocess.CalledProcessError) as error:
    print(getattr(error, "output", b"").decode(errors="replace").strip() or error)
    print(
        "dil: the set-up failed. It needs Python's venv module, a writable cache folder and PyPI."
    )
    print("Mend that and try again, or set DIL_PYTHON to a Python that has the dependencies.")
    sys.exit(4)
