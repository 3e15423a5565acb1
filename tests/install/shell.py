"""Runs commands as a user would type them."""

import json
import os
import subprocess
from dataclasses import dataclass, field
from pathlib import Path

import pytest

# A small one, since some of the builds are not optimised.
SCAN = Path(__file__).resolve().parents[2] / "data" / "sphere"


@dataclass
class Shell:
    folder: Path
    variables: dict = field(default_factory=dict)  # None unsets one

    def attempt(self, command, *arguments):
        """The arguments are $1 and up."""
        variables = dict(os.environ) | self.variables
        return subprocess.run(
            ["bash", "-eu", "-o", "pipefail", "-c", command, "bash", *map(str, arguments)],
            cwd=self.folder,
            env={name: str(value) for name, value in variables.items() if value is not None},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=1200,
        )

    def run(self, command, *arguments):
        done = self.attempt(command, *arguments)
        if done.returncode != 0:
            pytest.fail(
                f"{command.strip()}\nended with {done.returncode} in {self.folder}:\n"
                f"{done.stdout[-4000:]}\n{done.stderr[-4000:]}",
                pytrace=False,
            )
        return done.stdout.strip()

    def digest_by(self, command):
        return json.loads(self.run('"$1" fuse "$2" --json', command, SCAN))["digest"]
