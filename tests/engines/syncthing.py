"""Two real Syncthing instances that share a folder, and reach nothing but each other."""

import subprocess
from contextlib import ExitStack, contextmanager
from xml.etree import ElementTree

from tests.sshd import free_port, running, wait_until

CONFIG = """\
<configuration version="{version}">
  <folder id="vault" path="{folder}" type="sendreceive"
      rescanIntervalS="1" fsWatcherEnabled="false">
    <device id="{own_id}"/><device id="{peer_id}"/>
    <maxConflicts>-1</maxConflicts>
    <minDiskFree unit="%">0</minDiskFree>
    <pullerPauseS>1</pullerPauseS>
  </folder>
  <device id="{own_id}"><address>tcp://127.0.0.1:{own_port}</address></device>
  <device id="{peer_id}"><address>tcp://127.0.0.1:{peer_port}</address></device>
  <gui enabled="false"/>
  <options>
    <listenAddress>tcp://127.0.0.1:{own_port}</listenAddress>
    <globalAnnounceEnabled>false</globalAnnounceEnabled>
    <localAnnounceEnabled>false</localAnnounceEnabled>
    <announceLANAddresses>false</announceLANAddresses>
    <relaysEnabled>false</relaysEnabled>
    <natEnabled>false</natEnabled>
    <crashReportingEnabled>false</crashReportingEnabled>
    <startBrowser>false</startBrowser>
    <urAccepted>-1</urAccepted>
    <autoUpgradeIntervalH>0</autoUpgradeIntervalH>
    <stunKeepaliveStartS>0</stunKeepaliveStartS>
    <reconnectionIntervalS>5</reconnectionIntervalS>
    <minHomeDiskFree unit="%">0</minHomeDiskFree>
  </options>
</configuration>
"""


def pair(place, program, *folders):
    """Configure an instance for each of two folders. Returns a context in which both run."""
    syncthing = program("syncthing")
    homes, ports = [place / "one", place / "two"], [free_port(), free_port()]
    generated = []
    for home in homes:
        generate = ["generate", f"--home={home}", "--no-default-folder", "--skip-port-probing"]
        subprocess.run([syncthing, *generate], check=True, capture_output=True)
        generated.append(ElementTree.parse(home / "config.xml").getroot())
    ids = [config.find("device").get("id") for config in generated]
    for own, peer in ((0, 1), (1, 0)):
        config = CONFIG.format(
            version=generated[own].get("version"),
            folder=folders[own],
            own_id=ids[own],
            own_port=ports[own],
            peer_id=ids[peer],
            peer_port=ports[peer],
        )
        (homes[own] / "config.xml").write_text(config)

    @contextmanager
    def connected():
        with ExitStack() as servers:
            for home in homes:
                serve = ["serve", f"--home={home}", "--no-browser", "--no-restart", "--no-upgrade"]
                log = home / "log"
                log.write_text("")
                servers.enter_context(running([syncthing, *serve], log))
                # Two that dial each other at once both hang up, and wait before they try again.
                wait_until(lambda log=log: "listener" in log.read_text(), "Syncthing")
            yield

    return connected
