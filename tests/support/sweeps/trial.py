"""What any input must lead to: a message and no output, or output that is sound."""

import hashlib
import io
import shutil
from contextlib import redirect_stderr, redirect_stdout

import oldbones
from oldbones.api.batch.codes import INTERNAL_FAULT
from oldbones.cli import main
from oldbones.diagnostics.codes import LIMIT_EXCEEDED
from oldbones.files import Source

from support import outside
from support.installs import files_under

_FILES_PER_VALIDATION = 300  # a command line on Windows holds little


class Trial:
    """Puts variants of one sample through the commands. `attempt` raises whatever a user should never see."""

    def __init__(self, sample, folder):
        self.sample, self.folder = sample, folder
        self.tries = self.refused = 0
        self._kept = {}

    def attempt(self, data, change=""):
        self.tries += 1
        given = self.laid_out(data)
        if given is None:
            self.refused += 1
            return
        _check_round_trip(data)
        self.run("info", given)
        self.run("check", given)
        outputs = self._written("convert", given)
        self.refused += not outputs
        models = [content for name, content in outputs.items() if name.endswith(".glb")]
        if [content for content in models if self.keep(content, change)]:  # the same model would fare the same
            self._export(given)

    def validator_findings(self):
        """Return what the Khronos validator has against the GLBs, each after the change that led to it."""
        paths, size = list(self._kept), _FILES_PER_VALIDATION
        batches = (outside.validator_findings(*paths[start : start + size]) for start in range(0, len(paths), size))
        findings = (finding.partition(": ") for batch in batches for finding in batch)
        return [f"{self._kept[path]}: {text}" for path, _, text in findings]

    def laid_out(self, data):
        """Write the sample's files, and return the path to open. None for a dump that does not build."""
        try:
            files = self.sample.files(data)
        except oldbones.Error:
            return None
        for name, content in files.items():
            (path := self.folder / "in" / name).parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)
        return self.folder / "in" / self.sample.opened

    def run(self, *arguments):
        with redirect_stdout(terminal := io.StringIO()), redirect_stderr(terminal):
            status = main([str(argument) for argument in arguments])
        assert terminal.getvalue().replace("\n", "").isprintable(), "a control character reached the terminal"
        assert INTERNAL_FAULT.name not in terminal.getvalue(), terminal.getvalue()  # as a batch puts a traceback
        return status

    def _written(self, command, given, *options, name=""):
        """Run a command, and return the files that it wrote."""
        shutil.rmtree(output := self.folder / "out", ignore_errors=True)
        failed = self.run(command, given, "-o", output / name, *options)
        assert not (failed and given.is_file() and output.exists()), "a failed command left something behind"
        return files_under(output)

    def _export(self, given):
        for target in ("cir", "niff", "obj"):
            for name in self._written("convert", given, "--to", target):
                if name.endswith((".cir", ".niff")):
                    _check_loads(self.folder / "out" / name)
        self._written("render", given, "--size", "24x24", "--skeleton", name="picture.png")

    def keep(self, content, change):
        """Save a GLB for the validator, and return whether it is a new one."""
        path = self.folder / f"{hashlib.sha256(content).hexdigest()[:16]}.glb"
        if str(path) in self._kept:
            return False
        path.write_bytes(content)
        self._kept[str(path)] = change
        return True


def _check_round_trip(data):
    try:
        dump = oldbones.dump(data)
    except oldbones.Error:
        return
    assert oldbones.build(Source("dump.json", dump.encode())) == data, "dump and build changed the bytes"


def _check_loads(path):
    try:
        oldbones.load(path)
    except oldbones.InputError as error:
        if error.diagnostic.code != LIMIT_EXCEEDED.name:  # a model at a limit may well end up past it
            raise
